"""The kinds of edit that a row can ask for."""

from typing import ClassVar, Literal, get_args

from msgspec import Struct

from sebench.questions.acoustics import Background
from sebench.questions.ratings import Taxonomy

Aspect = Literal["voice", "pace", "pitch", "sound"]
ASPECTS: tuple[Aspect, ...] = get_args(Aspect)


class Edit(Struct, frozen=True):
    task: ClassVar[str]  # the short name of the task that holds such edits
    changes: ClassVar[tuple[Aspect, ...]] = ()  # every other aspect must be kept


class ContentEdit(Edit, frozen=True):
    task = "content"

    transcript_original: str
    transcript_target: str
    edit_type: Literal["replace", "insert", "delete"]
    # Only the official rules read these; the corrected ones compare the two transcripts.
    edit_original: str | None = None
    edit_target: str | None = None
    insert_after: str | None = None


class SpeakerEdit(Edit, frozen=True):
    task = "speaker"
    changes = ("voice", "pace", "pitch")

    reference_path: str


class EmotionEdit(Edit, frozen=True):
    task = "emotion"
    changes = ("pace", "pitch")

    emotion: str
    taxonomy: Taxonomy
    labels: tuple[str, ...] = ()  # what the judge chooses among, if not the taxonomy's
    descriptions: tuple[str, ...] = ()  # of those labels, in their order


class StyleEdit(Edit, frozen=True):
    task = "style"
    changes = ("pace", "pitch")

    style: str
    description: str = ""


class SpeedEdit(Edit, frozen=True):
    task = "prosody"
    changes = ("pace",)

    direction: Literal["faster", "slower"]
    factor: float | None = None  # of the speaking rate


class PitchEdit(Edit, frozen=True):
    task = "prosody"
    changes = ("pitch",)

    direction: Literal["higher", "lower"]
    semitones: float | None = None


class VolumeEdit(Edit, frozen=True):
    task = "prosody"

    direction: Literal["louder", "quieter"]
    decibels: float | None = None


class StressEdit(Edit, frozen=True):
    task = "prosody"

    words: tuple[str, ...]


class EventEdit(Edit, frozen=True):
    task = "paralinguistic"

    operation: Literal["add", "remove"]
    event: Literal["breath", "laugh", "cough", "sigh"]


class EnhancementEdit(Edit, frozen=True):
    task = "acoustic"
    changes = ("sound",)

    clean_path: str | None = None  # the recording before it was degraded; only diagnostics read it


class RoomEdit(Edit, frozen=True):
    task = "acoustic"
    changes = ("sound",)

    rt60_range: tuple[float, float]
    room: str | None = None


class BackgroundEdit(Edit, frozen=True):
    task = "acoustic"
    changes = ("sound",)

    background: Background
