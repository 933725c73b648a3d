"""Whether a clip holds anything that could be speech."""

from msgspec import Struct

from sebench.measures.question import AudioId, Question


class Activity(Struct, frozen=True):
    seconds: float  # of sound that stands out from the clip's own background


class FindActivity(Question[Activity], frozen=True):
    kind = "activity"
    answer_type = Activity

    audio: AudioId

    @property
    def role(self) -> str:
        return "activity"
