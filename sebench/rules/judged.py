"""What the verdicts that rest on a language model share."""

from sebench.questions.question import Measure
from sebench.questions.ratings import Rating
from sebench.rules.case import Case, Verdict


def verdict(case: Case, rating: Rating, passed: bool, finding: str, measures: dict[str, Measure]) -> Verdict:
    """`finding` is a sentence without its full stop."""
    reported = {"judge_confidence": rating.confidence, "judge_rationale": rating.rationale or None}
    if passed and case.output == case.source:
        # The pass stands: failing exact copies would hide from `sebench baseline` how often the judge credits no edit,
        # and any change of gain would get round it.
        finding += ", though the output is an unchanged copy of the source"
        reported["unchanged_copy"] = True
    extras = {name: Measure(value) for name, value in reported.items() if value is not None}
    return Verdict(passed, f"{finding}.", measures | extras)
