"""What a recogniser is asked, and what it heard."""

from msgspec import Struct

from sebench.measures.question import AudioId, Language, Question


class Word(Struct, frozen=True, array_like=True):
    """A word, or a character in Mandarin. Times are in seconds, and null where the recogniser gives none."""

    text: str
    start: float | None
    end: float | None


class Reading(Struct, frozen=True, omit_defaults=True):
    text: str
    words: tuple[Word, ...]


class Listen(Question[Reading], frozen=True):
    kind = "reading"
    answer_type = Reading

    audio: AudioId
    language: Language
    expected: str = ""  # what should be said, which a recogniser may use as a draft

    @property
    def role(self) -> str:
        return f"asr-{self.language}"
