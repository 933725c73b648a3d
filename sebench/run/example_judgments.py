"""Judgments for the demo, which follow from how its clips were made. No model gave them."""

from sebench.dataset.samples import EmotionAnchor, ParalinguisticAnchor, Sample, StyleAnchor
from sebench.measures.judgment import JudgeName, Judgment
from sebench.measures.opinions import EVENTS, TOP_EVENT_SCORE, TOP_STYLE_SCORE, OpinionQuestion
from sebench.measures.question import AudioId, Evidence
from sebench.measures.replies import from_json
from sebench.tasks import emotion, paralinguistic, style

EXAMPLE_JUDGE = JudgeName("example-from-how-clips-were-made", "example-from-how-clips-were-made", "", "none")


def example_judgment(
    sample: Sample,
    anchor: EmotionAnchor | StyleAnchor | ParalinguisticAnchor,
    output: AudioId,
    achieved: bool,
    rationale: str,
) -> Evidence:
    """`achieved` says whether the clip was made to have the edit."""
    question: OpinionQuestion
    reply: dict[str, object]
    if isinstance(anchor, EmotionAnchor):
        question = emotion.question(sample, anchor, output)
        other = "sad" if anchor.target_emotion == "neutral" else "neutral"
        reply = {"predicted_emotion": anchor.target_emotion if achieved else other}
    elif isinstance(anchor, StyleAnchor):
        question = style.question(sample, anchor, output)
        reply = {"target_style_score": TOP_STYLE_SCORE if achieved else 0, "target_style_success": achieved}
    else:
        question = paralinguistic.question(sample, output)
        present = achieved == (anchor.operation == "add")
        reply = {"event_scores": dict.fromkeys(EVENTS, 0) | {anchor.event: TOP_EVENT_SCORE if present else 0}}
    return Judgment(EXAMPLE_JUDGE, question, from_json(question, reply | {"rationale": rationale})).evidence()
