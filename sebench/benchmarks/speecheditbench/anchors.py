"""An anchor is how a row of the release describes an edit. Only what scoring reads is required."""

from typing import Annotated, Literal, cast, get_args

from msgspec import Meta, Struct

from sebench.benchmarks import edits
from sebench.questions.acoustics import Background
from sebench.questions.emotion_labels import emotion_choices
from sebench.questions.ratings import EMOTIONS, STYLES, Taxonomy, canonical_emotion

_Label = Annotated[str, Meta(max_length=100, pattern=r"\S")]
_Description = Annotated[str, Meta(max_length=1_000)]


class _Anchor(Struct, frozen=True, tag_field="type"):
    pass


class _Content(_Anchor, frozen=True, tag="content"):
    edit_type: Literal["replace", "insert", "delete"]
    transcript_original: str
    transcript_target: str
    edit_original: str | None = None
    edit_target: str | None = None
    insert_after: str | None = None

    def edit(self) -> edits.Edit:
        texts = self.transcript_original, self.transcript_target
        return edits.ContentEdit(*texts, self.edit_type, self.edit_original, self.edit_target, self.insert_after)


class _Speaker(_Anchor, frozen=True, tag="speaker"):
    reference_wav: str

    def edit(self) -> edits.Edit:
        return edits.SpeakerEdit(self.reference_wav)


class _Emotion(_Anchor, frozen=True, tag="emotion"):
    target_emotion: _Label
    emotion_taxonomy: Taxonomy
    emotion_labels: Annotated[tuple[_Label, ...], Meta(max_length=100)] = ()  # a table's own
    emotion_descriptions: dict[str, _Description] = {}

    def edit(self) -> edits.Edit:
        target, taxonomy = canonical_emotion(self.target_emotion), self.emotion_taxonomy
        labels = sorted({canonical_emotion(label) for label in self.emotion_labels}) or EMOTIONS[taxonomy]
        if target not in labels:
            raise ValueError(f"`anchor.target_emotion` must be one of {', '.join(labels)}")
        texts = {canonical_emotion(label): " ".join(text.split()) for label, text in self.emotion_descriptions.items()}
        choices = emotion_choices(taxonomy, labels, {label: text for label, text in texts.items() if text})
        return edits.EmotionEdit(target, taxonomy, tuple(choices), tuple(choices.values()))


class _Style(_Anchor, frozen=True, tag="style"):
    target_style: _Label
    style_description: _Description | None = None

    def edit(self) -> edits.Edit:
        description = " ".join((self.style_description or "").split())
        if self.target_style not in STYLES and not description:
            raise ValueError(f"`anchor.target_style` must be one of {', '.join(STYLES)}, or have a `style_description`")
        return edits.StyleEdit(self.target_style, description)


class _Prosody(_Anchor, frozen=True, tag="prosody"):
    prosody_type: Literal["speed", "pitch", "stress", "volume"]
    direction: Literal["faster", "slower", "higher", "lower", "louder", "quieter"] | None = None
    amount: float | None = None  # only a table's row has one
    stress_words: tuple[str, ...] = ()

    def edit(self) -> edits.Edit:
        if self.prosody_type == "stress":
            if not self.stress_words:
                raise ValueError("`stress_words` of a stress edit must name a word")
            return edits.StressEdit(self.stress_words)
        if self.prosody_type == "speed" and self.direction in ("faster", "slower"):
            if self.amount is not None and self.amount <= 0:
                raise ValueError("`amount` of a speed edit must be over 0")
            return edits.SpeedEdit(self.direction, self.amount)
        if self.prosody_type == "pitch" and self.direction in ("higher", "lower"):
            return edits.PitchEdit(self.direction, self.amount)
        if self.prosody_type == "volume" and self.direction in ("louder", "quieter"):
            return edits.VolumeEdit(self.direction, self.amount)
        choices = {"speed": "faster or slower", "pitch": "higher or lower", "volume": "louder or quieter"}
        raise ValueError(f"`direction` of a {self.prosody_type} edit must be {choices[self.prosody_type]}")


class _Paralinguistic(_Anchor, frozen=True, tag="paralinguistic"):
    operation: Literal["add", "remove"]
    event: Literal["breath", "laugh", "cough", "sigh"]

    def edit(self) -> edits.Edit:
        return edits.EventEdit(self.operation, self.event)


class _Acoustic(_Anchor, frozen=True, tag="acoustic"):
    subtask: Literal["enhancement", "env_transfer"]
    env_type: Literal["noise", "reverb"] | None = None
    env_subtype: str | None = None
    rt60_target_range: tuple[float, float] | None = None
    target_reference_path: str | None = None

    def edit(self) -> edits.Edit:
        if self.subtask == "enhancement":
            return edits.EnhancementEdit(self.target_reference_path)
        if self.env_type is None:
            raise ValueError("`env_type` of an env_transfer edit must be noise or reverb")
        if self.env_type == "reverb":
            if self.rt60_target_range is None:
                raise ValueError("`rt60_target_range` is needed for a reverb edit")
            return edits.RoomEdit(self.rt60_target_range, self.env_subtype)
        if self.env_subtype not in get_args(Background):
            raise ValueError("`env_subtype` of a noise edit must be outdoor, crowd or music")
        return edits.BackgroundEdit(cast(Background, self.env_subtype))


Anchor = _Content | _Speaker | _Emotion | _Style | _Prosody | _Paralinguistic | _Acoustic
