"""Whose voice a clip is in."""

from msgspec import Struct

from sebench.questions.question import AudioId, Question


class Embedding(Struct, frozen=True):
    """A speaker embedding of unit length; empty for a clip that is too short, or holds no sound."""

    vector: tuple[float, ...]


class Similarity(Struct, frozen=True):
    cosine: float | None  # null if either clip has no voiceprint
    threshold: float  # from here up, the judge's card takes two voices for one


class EmbedVoice(Question[Embedding], frozen=True):
    kind = "voiceprint"
    role = "speaker"

    audio: AudioId


class CompareVoices(Question[Similarity], frozen=True):
    kind = "likeness"
    role = "speaker"

    audio: AudioId
    other: AudioId


class CompareSpokenVoice(Question[Similarity], frozen=True):
    """The voice in which the output says the source's words, against a reference. Other sound in it is left out."""

    kind = "spoken-voice"
    role = "speaker"

    source: AudioId
    output: AudioId
    reference: AudioId


class EmbedExcerpt(Question[Embedding], frozen=True):
    """Short stretches that are spread evenly over the clip's speech."""

    kind = "excerpt-voiceprint"
    role = "speaker"

    audio: AudioId
    stretches: int


class EmbedSameWords(Question[Embedding], frozen=True):
    """The moments of the output that match an excerpt of the source."""

    kind = "matching-voiceprint"
    role = "speaker"

    source: AudioId
    output: AudioId
    stretches: int


class CompareVoiceWithSource(Question[Similarity], frozen=True):
    """On an excerpt of the source, and the same words in the output."""

    kind = "kept-voice"
    role = "speaker"

    source: AudioId
    output: AudioId
