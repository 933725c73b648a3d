"""Whether a clip holds speech, and which words."""

from msgspec import Struct

from sebench.questions.question import AudioId, Language, Question


class Word(Struct, frozen=True, array_like=True):
    """A word, or a character in Mandarin. Times are in seconds, and null where the recogniser gives none."""

    text: str
    start: float | None
    end: float | None


class Doubt(Struct, frozen=True, array_like=True):
    """A word of which the recogniser is not sure."""

    word: int  # its index
    bias: float  # how far it lay behind the recogniser's own choice, in logits; 0 if it is that choice
    fit: float  # its log-probability


class Reading(Struct, frozen=True, omit_defaults=True):
    """`text` and `words` are the recogniser's own. The other fields are checks on it, which not every one makes."""

    text: str
    words: tuple[Word, ...]
    skipped: tuple[Word, ...] = ()  # speech that `words` passes over, found by transcribing that stretch alone
    unfounded: tuple[int, ...] = ()  # indices of the `words` that the sound does not bear out
    edit_odds: float | None = None  # natural log of how much likelier `expected` is than `rival`
    doubts: tuple[Doubt, ...] = ()
    unbiased: tuple[Word, ...] | None = None  # the words with no draft to lean on, where they differ
    unspoken: tuple[int, ...] = ()  # those of the `unfounded` words under which there is no speech at all
    wordless_seconds: float = 0.0  # of sound beside the words that was transcribed alone, and held no speech
    recogniser: str = ""  # which of a chain this is from
    edit_heard_by: str = ""  # an earlier one of the chain that was sure of the edit site, though not of the rest


class Transcribe(Question[Reading], frozen=True):
    kind = "reading"

    audio: AudioId
    language: Language
    expected: str = ""  # what should be said, which a recogniser may use as a draft
    rival: str = ""  # what was said before a content edit; the draft must not favour `expected` over it
    # The one of a chain whose slips or odds are to be compared with those in its reading of another clip. The answer
    # has no `unbiased` words, and may come from an earlier one that finds no slip.
    recogniser: str = ""

    @property
    def role(self) -> str:
        return f"asr-{self.language}"


class SpokenLanguage(Struct, frozen=True):
    language: Language


class DetectLanguage(Question[SpokenLanguage], frozen=True):
    """Whichever of English and Mandarin the first 30 s of speech are nearer to."""

    kind = "language"
    role = "asr-first"

    audio: AudioId


class Activity(Struct, frozen=True):
    seconds: float  # of sound that stands out from the clip's own background


class FindActivity(Question[Activity], frozen=True):
    kind = "activity"

    audio: AudioId
