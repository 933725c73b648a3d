"""Emotion: a judge that is not told the target names the emotion in the output's voice, and it must be the target.

The two rule sets agree. A reply with no label from the row's taxonomy is an error, and never reaches this rule.
"""

from typing import Any

from sebench.dataset.samples import EmotionAnchor, Sample
from sebench.measures.measure import Measure
from sebench.measures.opinions import NameEmotion
from sebench.measures.question import AudioId, Question
from sebench.tasks import judged
from sebench.tasks.case import Case, Verdict


def question(sample: Sample, anchor: EmotionAnchor, output: AudioId) -> NameEmotion:
    return NameEmotion(output, sample.language, anchor.emotion_taxonomy, sample.expected_text.strip())


def needs(case: Case, anchor: EmotionAnchor) -> list[Question[Any]]:
    return [question(case.sample, anchor, case.output)]


def corrected(case: Case, anchor: EmotionAnchor) -> Verdict:
    opinion = case.ask(question(case.sample, anchor, case.output))
    heard, wanted = opinion.predicted_emotion, anchor.target_emotion
    finding = f"The judge heard the emotion as {heard}, " + ("as asked" if heard == wanted else f"not {wanted}")
    return judged.verdict(case, opinion, heard == wanted, finding, {"predicted_emotion": Measure(heard)})


official = corrected
