"""What a language model is asked about a clip, and what it answers. Fields keep the official replies' names."""

import re
import unicodedata
from typing import Any, Literal

from msgspec import Struct

from sebench.questions.question import AudioId, Language, Question

LLM_ROLE = "llm"
Taxonomy = Literal["iemocap_en", "csemotions_zh"]

STYLES = ("public-broadcast", "intimate", "dramatic", "restrained-flat", "storytelling", "conversational")
EVENTS = ("breath", "laugh", "cough", "sigh")
TOP_STYLE_SCORE = 4
TOP_EVENT_SCORE = 3


class Rating(Struct, frozen=True, kw_only=True, omit_defaults=True):
    confidence: float | None = None
    rationale: str = ""
    audio_newer_than_verdict: bool = False  # imported on the user's word that the audio is what was judged


class EmotionRating(Rating, frozen=True):
    predicted_emotion: str


class StyleRating(Rating, frozen=True):
    target_style_score: int
    target_style_success: bool | None = None
    dominant_style: str | None = None
    style_scores: dict[str, int] = {}


class EventRating(Rating, frozen=True):
    event_scores: dict[str, int]


class _Asked[A: Struct](Question[A], frozen=True):
    role = LLM_ROLE

    audio: AudioId
    language: Language


class NameEmotion(_Asked[EmotionRating], frozen=True, omit_defaults=True):
    """It holds no target, so the judge cannot be told one."""

    kind = "emotion"

    taxonomy: Taxonomy
    transcript: str
    labels: tuple[str, ...] = ()  # in place of the taxonomy's, for a table with its own
    descriptions: tuple[str, ...] = ()  # of those labels, in their order

    @property
    def choices(self) -> tuple[str, ...]:
        return self.labels or EMOTIONS[self.taxonomy]


class RateStyle(_Asked[StyleRating], frozen=True, omit_defaults=True):
    kind = "style"

    style: str
    transcript: str
    description: str = ""  # a table's own, in place of the prompts' definition


class RateEvents(_Asked[EventRating], frozen=True):
    """It holds neither the event nor the operation."""

    kind = "paralinguistic"


RatingQuestion = NameEmotion | RateStyle | RateEvents
QUESTION_TYPES: dict[str, type[Any]] = {asked.kind: asked for asked in (NameEmotion, RateStyle, RateEvents)}


EMOTIONS = {
    "iemocap_en": ("angry", "excited", "fearful", "frustrated", "happy", "neutral", "sad", "surprise"),
    "csemotions_zh": ("angry", "fearful", "happy", "neutral", "playfulness", "sad", "surprise"),
}
_ALIASES = {"fear": "fearful", "surprised": "surprise", "playful": "playfulness", "frustration": "frustrated"}


def canonical_emotion(label: str) -> str:
    tidy = re.sub(r"[\s_]+", "-", unicodedata.normalize("NFC", label).strip().lower())
    return _ALIASES.get(tidy, tidy)
