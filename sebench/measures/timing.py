"""How long an output takes over the speech of its source."""

from msgspec import Struct

from sebench.measures.question import AudioId, Question


class Timing(Struct, frozen=True):
    source_seconds: float  # of the whole file
    output_seconds: float
    speech_ratio: float | None  # output time over source time, on the speech they share; null if they share too little


class CompareTiming(Question[Timing], frozen=True):
    kind = "timing"
    answer_type = Timing

    source: AudioId
    output: AudioId

    @property
    def role(self) -> str:
        return "timing"
