"""Judgments for the demo, which follow from how its clips were made. No model gave them."""

from sebench.benchmarks.edits import (
    EmotionEdit,
    EventEdit,
    StyleEdit,
)
from sebench.benchmarks.samples import Sample
from sebench.judges.llm.judgments import EXAMPLE_JUDGE, Judgment
from sebench.judges.llm.replies import from_json
from sebench.questions.question import AudioId, Evidence
from sebench.questions.ratings import EVENTS, TOP_EVENT_SCORE, TOP_STYLE_SCORE, RatingQuestion
from sebench.rules import emotion, paralinguistic, style


def example_judgment(
    sample: Sample,
    edit: EmotionEdit | StyleEdit | EventEdit,
    output: AudioId,
    achieved: bool,
    rationale: str,
) -> Evidence:
    """`achieved` says whether the clip was made to have the edit."""
    question: RatingQuestion
    reply: dict[str, object]
    if isinstance(edit, EmotionEdit):
        question = emotion.question(sample, edit, output)
        other = "sad" if edit.emotion == "neutral" else "neutral"
        reply = {"predicted_emotion": edit.emotion if achieved else other}
    elif isinstance(edit, StyleEdit):
        question = style.question(sample, edit, output)
        reply = {"target_style_score": TOP_STYLE_SCORE if achieved else 0, "target_style_success": achieved}
    else:
        question = paralinguistic.question(sample, output)
        present = achieved == (edit.operation == "add")
        reply = {"event_scores": dict.fromkeys(EVENTS, 0) | {edit.event: TOP_EVENT_SCORE if present else 0}}
    return Judgment(EXAMPLE_JUDGE, question, from_json(question, reply | {"rationale": rationale})).evidence()
