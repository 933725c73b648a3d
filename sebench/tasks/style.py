"""Style: a judge that is told the target style scores it from 0 to 4.

It passes with 3 or more, unless the judge also says that the style was not achieved. The two rule sets agree.
A reply with no score is an error, and never reaches this rule.
"""

from typing import Any

from sebench.dataset.samples import Sample, StyleAnchor
from sebench.measures.measure import Measure
from sebench.measures.opinions import TOP_STYLE_SCORE, RateStyle
from sebench.measures.question import AudioId, Question
from sebench.tasks import judged
from sebench.tasks.case import Case, Verdict

LEAST_SCORE = 3


def question(sample: Sample, anchor: StyleAnchor, output: AudioId) -> RateStyle:
    return RateStyle(output, sample.language, anchor.target_style, sample.expected_text.strip())


def needs(case: Case, anchor: StyleAnchor) -> list[Question[Any]]:
    return [question(case.sample, anchor, case.output)]


def corrected(case: Case, anchor: StyleAnchor) -> Verdict:
    opinion = case.ask(question(case.sample, anchor, case.output))
    score = opinion.target_style_score
    passed = score >= LEAST_SCORE and opinion.target_style_success is not False
    finding = f"The judge scored the {anchor.target_style} style {score} out of {TOP_STYLE_SCORE}"
    if score < LEAST_SCORE:
        finding += f", and {LEAST_SCORE} is needed"
    elif not passed:
        finding += ", but said that it was not achieved"
    reported = {
        "target_style_success": opinion.target_style_success,
        "dominant_style": opinion.dominant_style,
        "style_scores": opinion.style_scores or None,
    }
    measures = {name: Measure(value) for name, value in reported.items() if value is not None}
    gate = {"target_style_score": Measure(score, low=LEAST_SCORE)}
    return judged.verdict(case, opinion, passed, finding, gate | measures)


official = corrected
