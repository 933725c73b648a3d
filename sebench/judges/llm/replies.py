"""The shape of a reply, and the check that keeps anything else from becoming a verdict."""

import re
from contextlib import suppress
from typing import Any

import msgspec

from sebench.questions.ratings import (
    EVENTS,
    STYLES,
    TOP_EVENT_SCORE,
    TOP_STYLE_SCORE,
    EmotionRating,
    EventRating,
    NameEmotion,
    RateStyle,
    Rating,
    RatingQuestion,
    StyleRating,
    canonical_emotion,
)

MAX_RATIONALE_CHARACTERS = 2_000
UNKNOWN_EMOTION = "unknown"
_FENCED = re.compile(r"```(?:json)?(.*?)```", re.DOTALL | re.IGNORECASE)
_TRUE = ("true", "yes", "y", "1", "success", "successful")
_FLAGS = dict.fromkeys(_TRUE, True) | dict.fromkeys(("false", "no", "n", "0"), False)


class BadReplyError(ValueError):
    """The message is a clause such as "lacks `event_scores`", and quotes nothing of the reply."""


def schema(question: RatingQuestion) -> dict[str, Any]:
    fields: dict[str, Any]
    if isinstance(question, NameEmotion):
        fields = {"predicted_emotion": {"type": "string", "enum": list(question.choices)}}
    elif isinstance(question, RateStyle):
        fields = {
            "target_style_score": _scale(TOP_STYLE_SCORE),
            "target_style_success": {"type": "boolean"},
            "dominant_style": {"type": "string", "enum": list(STYLES)},
            "style_scores": _object(dict.fromkeys(STYLES, _scale(TOP_STYLE_SCORE))),
        }
    else:
        fields = {"event_scores": _object(dict.fromkeys(EVENTS, _scale(TOP_EVENT_SCORE)))}
    return _object(fields | {"confidence": {"type": "number"}, "rationale": {"type": "string"}})


def _scale(top: int) -> dict[str, Any]:
    return {"type": "integer", "minimum": 0, "maximum": top}


def _object(fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def from_text(question: RatingQuestion, text: str) -> Rating:
    fenced = _FENCED.search(text)
    for candidate in (text, *(fenced.groups() if fenced else ())):
        try:
            value = msgspec.json.decode(candidate)
        except msgspec.DecodeError, UnicodeError, RecursionError:
            continue
        return from_json(question, value)
    raise BadReplyError("is not JSON")


def from_json(question: RatingQuestion, value: object, official: bool = False) -> Rating:
    """Whatever decides the verdict must be there and on its scale; what is only reported may be absent.

    The `official` evaluator never asks twice, so its answers may also name no emotion, or leave out events.
    """
    if not isinstance(value, dict):
        raise BadReplyError("is not a JSON object")
    reply = _by_label(value)
    confidence, rationale = _number(reply.get("confidence"), 1), reply.get("rationale")
    remarks: dict[str, Any] = {
        "confidence": None if confidence is None else round(confidence, 4),
        "rationale": rationale[:MAX_RATIONALE_CHARACTERS] if isinstance(rationale, str) else "",
        "audio_newer_than_verdict": reply.get("audio-newer-than-verdict") is True,
    }
    if isinstance(question, NameEmotion):
        return EmotionRating(_emotion(question, reply, official), **remarks)
    if isinstance(question, RateStyle):
        return _style(question, reply, remarks)
    scores = _scores(reply.get("event-scores"), EVENTS, TOP_EVENT_SCORE)
    if len(scores) < len(EVENTS) and not official:
        raise BadReplyError(f"lacks `event_scores` from 0 to {TOP_EVENT_SCORE} for all of {', '.join(EVENTS)}")
    return EventRating(scores, **remarks)


def from_official(question: RatingQuestion, reply: dict[str, Any]) -> Rating:
    """A cached reply, read as the official evaluator reads it: keys must be exact, and scores are clamped."""
    read = {name: reply.get(name) for name in ("confidence", "rationale", "dominant_style")}
    if isinstance(question, NameEmotion):
        label = canonical_emotion(str(reply.get("predicted_emotion")))
        read["predicted_emotion"] = label if label in question.choices else UNKNOWN_EMOTION
    elif isinstance(question, RateStyle):
        read["style_scores"] = scores = _clamped(reply.get("style_scores"), STYLES, TOP_STYLE_SCORE)
        stated = {"target_style_score": scores.get(question.style)} | reply
        read |= {"target_style_score": 0} | _clamped(stated, ("target_style_score",), TOP_STYLE_SCORE)
        if (said := reply.get("target_style_success")) is not None:
            read["target_style_success"] = bool(_flag(said))
    else:
        read["event_scores"] = _clamped(reply.get("event_scores"), EVENTS, TOP_EVENT_SCORE)
    return from_json(question, read, official=True)


def _clamped(given: Any, names: tuple[str, ...], top: int) -> dict[str, int]:
    scores = {}
    for name in names:
        with suppress(LookupError, TypeError, ValueError, OverflowError):
            scores[name] = min(max(round(float(given[name])), 0), top)
    return scores


def _flag(said: object) -> bool | None:
    return bool(said) if isinstance(said, int | float) else _FLAGS.get(str(said).strip().lower())


def _emotion(question: NameEmotion, reply: dict[str, Any], official: bool) -> str:
    if not isinstance(named := reply.get("predicted-emotion"), str):
        raise BadReplyError("lacks `predicted_emotion`")
    label = canonical_emotion(named)
    if label not in question.choices and not (official and label == UNKNOWN_EMOTION):
        raise BadReplyError("has a `predicted_emotion` outside the set of labels")
    return label


def _style(question: RateStyle, reply: dict[str, Any], remarks: dict[str, Any]) -> StyleRating:
    scores = _scores(reply.get("style-scores"), STYLES, TOP_STYLE_SCORE)
    score = _number(reply.get("target-style-score", scores.get(question.style)), TOP_STYLE_SCORE)
    if score is None:
        raise BadReplyError(f"lacks a `target_style_score` from 0 to {TOP_STYLE_SCORE}")
    said = reply.get("target-style-success")
    if (success := _flag(said)) is None and said is not None:
        raise BadReplyError("has a `target_style_success` that is neither true nor false")
    named = _label(reply.get("dominant-style"))
    dominant = named if named in STYLES else max(scores, key=scores.__getitem__, default=None)
    return StyleRating(round(score), success, dominant, scores, **remarks)


def _scores(value: object, labels: tuple[str, ...], top: int) -> dict[str, int]:
    given = _by_label(value) if isinstance(value, dict) else {}
    return {label: round(score) for label in labels if (score := _number(given.get(label), top)) is not None}


def _number(value: object, top: int) -> float | None:
    try:
        number = msgspec.convert(value, float, strict=False)
    except msgspec.ValidationError:
        return None
    return number if 0 <= number <= top else None


def _by_label(fields: dict[str, Any]) -> dict[str, Any]:
    return {_label(name): value for name, value in fields.items()}


def _label(name: object) -> str:
    return re.sub(r"[\s_]+", "-", str(name).strip().lower())
