"""How natural and how intelligible a clip is. Only diagnostics ask."""

from msgspec import Struct

from sebench.measures.question import AudioId, Question


class Score(Struct, frozen=True):
    value: float | None  # null if the clip holds too little speech to be scored


class Utmos(Question[Score], frozen=True):
    kind = "utmos"
    answer_type = Score

    audio: AudioId

    @property
    def role(self) -> str:
        return "utmos"


class Stoi(Question[Score], frozen=True):
    kind = "stoi"
    answer_type = Score

    audio: AudioId
    clean: AudioId

    @property
    def role(self) -> str:
        return "stoi"


class Pesq(Question[Score], frozen=True):
    kind = "pesq"
    answer_type = Score

    audio: AudioId
    clean: AudioId

    @property
    def role(self) -> str:
        return "pesq"
