"""Emotion: a judge that is not told the target names the emotion in the output's voice, and it must be the target.

The corrected rule also fails a copy of the source. A reply with no label from the row's taxonomy is an error, and never
reaches this rule.
"""

from sebench.benchmarks.edits import EmotionEdit
from sebench.benchmarks.samples import Sample
from sebench.questions.question import AudioId, Measure
from sebench.questions.ratings import NameEmotion
from sebench.rules import judged
from sebench.rules.case import Case, Verdict


def question(sample: Sample, edit: EmotionEdit, output: AudioId) -> NameEmotion:
    text = sample.expected_text.strip()
    return NameEmotion(output, sample.language, edit.taxonomy, text, edit.labels, edit.descriptions)


def corrected(case: Case, edit: EmotionEdit) -> Verdict:
    return judged.copied(case) or official(case, edit)


def official(case: Case, edit: EmotionEdit) -> Verdict:
    rating = case.ask(question(case.sample, edit, case.output))
    heard, wanted = rating.predicted_emotion, edit.emotion
    finding = f"The judge heard the emotion as {heard}, " + ("as asked" if heard == wanted else f"not {wanted}")
    return judged.verdict(rating, heard == wanted, finding, {"predicted_emotion": Measure(heard)})
