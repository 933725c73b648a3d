"""What a language model is asked about a clip, and what it answers. Fields keep the official replies' names."""

from typing import Any, Literal

from msgspec import Struct

from sebench.measures.question import A, AudioId, Language, Question

ROLE = "llm"
STYLES = ("public-broadcast", "intimate", "dramatic", "restrained-flat", "storytelling", "conversational")
EVENTS = ("breath", "laugh", "cough", "sigh")
TOP_STYLE_SCORE = 4
TOP_EVENT_SCORE = 3


class Opinion(Struct, frozen=True, kw_only=True, omit_defaults=True):
    confidence: float | None = None
    rationale: str = ""
    audio_newer_than_verdict: bool = False  # imported on the user's word that the audio is what was judged


class EmotionOpinion(Opinion, frozen=True):
    predicted_emotion: str


class StyleOpinion(Opinion, frozen=True):
    target_style_score: int
    target_style_success: bool | None = None
    dominant_style: str | None = None
    style_scores: dict[str, int] = {}


class EventOpinion(Opinion, frozen=True):
    event_scores: dict[str, int]


class _Asked(Question[A], frozen=True):
    audio: AudioId
    language: Language

    @property
    def role(self) -> str:
        return ROLE


class NameEmotion(_Asked[EmotionOpinion], frozen=True):
    """It holds no target, so the judge cannot be told one."""

    kind = "emotion"
    answer_type = EmotionOpinion

    taxonomy: Literal["iemocap_en", "csemotions_zh"]
    transcript: str


class RateStyle(_Asked[StyleOpinion], frozen=True):
    kind = "style"
    answer_type = StyleOpinion

    style: str
    transcript: str


class RateEvents(_Asked[EventOpinion], frozen=True):
    """It holds neither the event nor the operation."""

    kind = "paralinguistic"
    answer_type = EventOpinion


OpinionQuestion = NameEmotion | RateStyle | RateEvents
QUESTION_TYPES: dict[str, type[Any]] = {asked.kind: asked for asked in (NameEmotion, RateStyle, RateEvents)}
