"""The kinds of edit that a row can ask for."""

from typing import ClassVar, Literal

from msgspec import Struct

from sebench.questions.acoustics import Background
from sebench.questions.ratings import Taxonomy


class Edit(Struct, frozen=True):
    task: ClassVar[str]  # the short name of the task that holds such edits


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

    reference_path: str


class EmotionEdit(Edit, frozen=True):
    task = "emotion"

    emotion: str
    taxonomy: Taxonomy


class StyleEdit(Edit, frozen=True):
    task = "style"

    style: str


class SpeedEdit(Edit, frozen=True):
    task = "prosody"

    direction: Literal["faster", "slower"]


class PitchEdit(Edit, frozen=True):
    task = "prosody"

    direction: Literal["higher", "lower"]


class StressEdit(Edit, frozen=True):
    task = "prosody"

    words: tuple[str, ...]


class EventEdit(Edit, frozen=True):
    task = "paralinguistic"

    operation: Literal["add", "remove"]
    event: Literal["breath", "laugh", "cough", "sigh"]


class EnhancementEdit(Edit, frozen=True):
    task = "acoustic"

    clean_path: str | None = None  # the recording before it was degraded; only diagnostics read it


class RoomEdit(Edit, frozen=True):
    task = "acoustic"

    rt60_range: tuple[float, float]
    room: str | None = None


class BackgroundEdit(Edit, frozen=True):
    task = "acoustic"

    background: Background
