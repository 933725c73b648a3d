"""Whose voice a clip is in."""

from msgspec import Struct

from sebench.measures.question import AudioId, Question


class Voiceprint(Struct, frozen=True):
    """A speaker embedding of unit length; empty for a clip that is too short, or holds no sound."""

    vector: tuple[float, ...]


class Likeness(Struct, frozen=True):
    cosine: float | None  # null if either clip has no voiceprint
    threshold: float  # from here up, the judge's card takes two voices for one


class EmbedVoice(Question[Voiceprint], frozen=True):
    kind = "voiceprint"
    answer_type = Voiceprint

    audio: AudioId

    @property
    def role(self) -> str:
        return "speaker"


class CompareVoices(Question[Likeness], frozen=True):
    kind = "likeness"
    answer_type = Likeness

    audio: AudioId
    other: AudioId

    @property
    def role(self) -> str:
        return "speaker"
