"""Typed samples and anchors. Only what scoring reads is required."""

from typing import Any, Literal, get_args

from msgspec import Struct

from sebench.measures.question import Language

Task = Literal[
    "content_editing",
    "speaker_editing",
    "emotion_editing",
    "style_editing",
    "prosody_editing",
    "paralinguistic_editing",
    "acoustic_editing",
    "compositional_editing",
]
TASKS: tuple[Task, ...] = get_args(Task)

Taxonomy = Literal["iemocap_en", "csemotions_zh"]
Style = Literal["public-broadcast", "intimate", "dramatic", "restrained-flat", "storytelling", "conversational"]


class _Anchor(Struct, frozen=True, tag_field="type"):
    @property
    def kind(self) -> str:
        """The task's name without `_editing`."""
        return str(self.__struct_config__.tag)


class ContentAnchor(_Anchor, frozen=True, tag="content"):
    edit_type: Literal["replace", "insert", "delete"]
    transcript_original: str
    transcript_target: str
    edit_original: str | None = None
    edit_target: str | None = None
    insert_after: str | None = None


class SpeakerAnchor(_Anchor, frozen=True, tag="speaker"):
    reference_wav: str


class EmotionAnchor(_Anchor, frozen=True, tag="emotion"):
    target_emotion: str
    emotion_taxonomy: Taxonomy


class StyleAnchor(_Anchor, frozen=True, tag="style"):
    target_style: Style


class ProsodyAnchor(_Anchor, frozen=True, tag="prosody"):
    prosody_type: Literal["speed", "pitch", "stress"]
    direction: Literal["faster", "slower", "higher", "lower"] | None = None
    stress_words: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        directions = {"speed": ("faster", "slower"), "pitch": ("higher", "lower")}.get(self.prosody_type)
        if directions and self.direction not in directions:
            raise ValueError(f"`direction` of a {self.prosody_type} edit must be {' or '.join(directions)}")
        if not directions and not self.stress_words:
            raise ValueError("`stress_words` of a stress edit must name a word")


class ParalinguisticAnchor(_Anchor, frozen=True, tag="paralinguistic"):
    operation: Literal["add", "remove"]
    event: Literal["breath", "laugh", "cough", "sigh"]


class AcousticAnchor(_Anchor, frozen=True, tag="acoustic"):
    subtask: Literal["enhancement", "env_transfer"]
    env_type: Literal["noise", "reverb"] | None = None
    env_subtype: str | None = None
    rt60_target_range: tuple[float, float] | None = None
    target_reference_path: str | None = None

    def __post_init__(self) -> None:
        if self.subtask == "enhancement":
            return
        if self.env_type is None:
            raise ValueError("`env_type` of an env_transfer edit must be noise or reverb")
        if self.env_type == "reverb" and self.rt60_target_range is None:
            raise ValueError("`rt60_target_range` is needed for a reverb edit")
        if self.env_type == "noise" and self.env_subtype not in ("outdoor", "crowd", "music"):
            raise ValueError("`env_subtype` of a noise edit must be outdoor, crowd or music")


Anchor = (
    ContentAnchor | SpeakerAnchor | EmotionAnchor | StyleAnchor | ProsodyAnchor | ParalinguisticAnchor | AcousticAnchor
)


class Sample(Struct, frozen=True):
    sample_id: str
    task: Task
    language: Language
    audio_path: str
    transcript: str
    anchors: tuple[Anchor, ...]  # one, or one for each component of a compositional row
    instruction: str
    row: dict[str, Any]  # as the samples file has it, for breakdowns by any field

    @property
    def key(self) -> str:
        return f"{self.task}/{self.sample_id}"

    @property
    def content(self) -> ContentAnchor | None:
        return next((anchor for anchor in self.anchors if isinstance(anchor, ContentAnchor)), None)

    @property
    def expected_text(self) -> str:
        """What a right output says, as raw corpus text."""
        return self.content.transcript_target if self.content else self.transcript

    @property
    def reference_path(self) -> str | None:
        """The voice to convert to."""
        return next((anchor.reference_wav for anchor in self.anchors if isinstance(anchor, SpeakerAnchor)), None)

    @property
    def clean_path(self) -> str | None:
        """The clean recording behind an enhancement row; only diagnostics read it."""
        acoustic = (anchor for anchor in self.anchors if isinstance(anchor, AcousticAnchor))
        return next((anchor.target_reference_path for anchor in acoustic if anchor.subtask == "enhancement"), None)
