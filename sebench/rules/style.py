"""Style: a judge that is told the target style scores it from 0 to 4.

It passes with 3 or more, unless the judge also says that the style was not achieved. The corrected rule also fails
a copy of the source. A reply with no score is an error, and never reaches this rule.
"""

from sebench.benchmarks.edits import StyleEdit
from sebench.benchmarks.samples import Sample
from sebench.questions.question import AudioId, Measure
from sebench.questions.ratings import TOP_STYLE_SCORE, RateStyle
from sebench.rules import judged
from sebench.rules.case import Case, Verdict

LEAST_SCORE = 3


def question(sample: Sample, edit: StyleEdit, output: AudioId) -> RateStyle:
    return RateStyle(output, sample.language, edit.style, sample.expected_text.strip(), edit.description)


def corrected(case: Case, edit: StyleEdit) -> Verdict:
    return judged.copied(case) or official(case, edit)


def official(case: Case, edit: StyleEdit) -> Verdict:
    rating = case.ask(question(case.sample, edit, case.output))
    score = rating.target_style_score
    passed = score >= LEAST_SCORE and rating.target_style_success is not False
    finding = f"The judge scored the {edit.style} style {score} out of {TOP_STYLE_SCORE}"
    if score < LEAST_SCORE:
        finding += f", and {LEAST_SCORE} is needed"
    elif not passed:
        finding += ", but said that it was not achieved"
    reported = {
        "target_style_success": rating.target_style_success,
        "dominant_style": rating.dominant_style,
        "style_scores": rating.style_scores or None,
    }
    measures = {name: Measure(value) for name, value in reported.items() if value is not None}
    gate = {"target_style_score": Measure(score, low=LEAST_SCORE)}
    return judged.verdict(rating, passed, finding, gate | measures)
