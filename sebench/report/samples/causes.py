"""A sample's verdicts under one rule set, and the cause of its failure."""

from typing import Literal, get_args

from sebench.errors import SebenchError
from sebench.options import Rules
from sebench.run.records import OFFICIAL_LABEL, OfficialResult, SampleResult

Cause = Literal["edit", "words", "both", "missing", "unreadable", "unscored", "dropped"]
CAUSES: tuple[Cause, ...] = get_args(Cause)
CAUSE_LABELS: dict[Cause, str] = {
    "edit": "edit missed",
    "words": "words damaged",
    "both": "edit missed and words damaged",
    "missing": "output missing",
    "unreadable": "output unreadable",
    "unscored": "unscored",
    "dropped": "left out by the official rules",
}
RULES_LABELS: dict[Rules, str] = {"corrected": "corrected rules", "official": OFFICIAL_LABEL}


def checked_rules(rules: Rules) -> Rules:
    if rules not in RULES_LABELS:
        raise SebenchError(f"Unknown rules {rules!r}. Choose corrected or official.")
    return rules


def other_rules(rules: Rules) -> Rules:
    return "official" if rules == "corrected" else "corrected"


def verdicts(sample: SampleResult, rules: Rules) -> OfficialResult | SampleResult:
    """An object with `target`, `preservation` and `joint`."""
    return sample.official if rules == "official" else sample


def reason(sample: SampleResult, rules: Rules) -> str:
    return sample.official_reason if rules == "official" else sample.reason


def cause(sample: SampleResult, rules: Rules) -> Cause | None:
    """None for a pass. A failure beside an unscored verdict is named after the part that is known."""
    own = verdicts(sample, rules)
    if own.joint:
        return None
    if sample.status == "missing" or sample.status == "unreadable":
        return sample.status
    if own.joint is None:
        return "dropped" if rules == "official" and "joint" not in sample.official_unscored else "unscored"
    if own.target is False:
        return "both" if own.preservation is False else "edit"
    return "words"


def rules_differ(sample: SampleResult) -> bool:
    """Whether the joint verdicts differ. A sample that the official rules leave out counts; an unscored one not."""
    return (
        sample.joint is not None and "joint" not in sample.official_unscored and sample.joint != sample.official.joint
    )
