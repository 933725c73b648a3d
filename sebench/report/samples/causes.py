"""A sample's verdicts under one rule set, and the causes of its failure."""

from typing import Literal, get_args

from sebench.benchmarks.edits import ASPECTS
from sebench.errors import SebenchError
from sebench.options import Rules
from sebench.report.samples.fields import field_value
from sebench.report.wording import prose
from sebench.run.records import OFFICIAL_LABEL, OfficialResult, Run, SampleResult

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
ASPECT_LABELS: dict[str, str] = {aspect: f"{aspect} changed" for aspect in ASPECTS}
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
    return prose(sample.official_reason if rules == "official" else sample.reason)


def cause(sample: SampleResult, rules: Rules) -> Cause | None:
    """With their reasons. An output with no speech fails them all for the joint's reason, and none is named."""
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


def changed_aspects(sample: SampleResult, rules: Rules) -> dict[str, str]:
    """With their reasons. None is named where the output has no speech, which fails them all with the joint."""
    if rules == "official" or not sample.kept or not sample.kept_reasons:
        return {}
    reasons = {aspect: sample.kept_reasons[aspect] for aspect in ASPECTS if sample.kept.get(aspect) is False}
    return {aspect: prose(why) for aspect, why in reasons.items() if why != sample.reason}


def all_causes(sample: SampleResult, rules: Rules) -> list[str]:
    """The joint's cause, then each aspect that changed. Empty for a pass."""
    return [*filter(None, [cause(sample, rules)]), *changed_aspects(sample, rules)]


def passed(sample: SampleResult, rules: Rules) -> bool | None:
    """The joint, unless an aspect changed."""
    return False if changed_aspects(sample, rules) else verdicts(sample, rules).joint


def rules_differ(sample: SampleResult) -> bool:
    """Whether the joint verdicts differ. A sample that the official rules leave out counts; an unscored one not."""
    return (
        sample.joint is not None and "joint" not in sample.official_unscored and sample.joint != sample.official.joint
    )


def unjudged_keys(run: Run, rules: Rules) -> set[str]:
    """The samples of each kind of edit whose judge never answered.

    Their only verdicts are those of missing or silent outputs, which are no fair sample of the rest.
    """
    waiting, answered, kinds = set(), set(), {}
    for sample, entry in run.rows:
        combination = sample.task, field_value(sample, entry, "combo_type")
        # The built-in judge knows only some emotions.
        kinds[sample.key] = own = {combination, (combination, field_value(sample, entry, "target_emotion"))}
        unscored = "target" in sample.official_unscored if rules == "official" else sample.target is None
        if unscored or _has_unscored_part(sample):
            waiting |= own
        elif sample.output_hash and "target" not in sample.official_unscored:
            answered |= own
    never = waiting - answered
    return {sample.key for sample in run.samples if kinds[sample.key] & never or _has_unscored_part(sample)}


def _has_unscored_part(sample: SampleResult) -> bool:
    return any(part.target is None for part in sample.components)
