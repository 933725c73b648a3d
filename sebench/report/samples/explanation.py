"""Why one sample got its verdicts."""

from dataclasses import dataclass
from typing import Any

from sebench.options import Rules
from sebench.questions.question import Measure
from sebench.report.document import Record
from sebench.report.samples.causes import RULES_LABELS, Cause, cause, other_rules, reason, rules_differ, verdicts
from sebench.report.samples.fields import anchors
from sebench.run.records import DatasetRow, SampleResult
from sebench.text.align import Piece, diff

RATIONALE = "judge_rationale"


@dataclass(frozen=True)
class NamedMeasure:
    """A measure and its threshold."""

    part: str  # the component of a compositional row, else empty
    name: str
    measure: Measure

    @property
    def met(self) -> bool | None:
        """None for a measure that is only reported."""
        value, low, high = self.measure.value, self.measure.low, self.measure.high
        if (low is None and high is None) or not isinstance(value, int | float):
            return None
        return (low is None or value >= low) and (high is None or value <= high)

    @property
    def value(self) -> str:
        return f"{_written(self.measure.value)} {self.measure.unit}".rstrip()

    @property
    def needs(self) -> str:
        low, high = self.measure.low, self.measure.high
        if low is not None and high is not None:
            return f"{low:.4g} to {high:.4g}"
        return f"at least {low:.4g}" if low is not None else f"at most {high:.4g}" if high is not None else ""


@dataclass(frozen=True)
class Explanation:
    sample: SampleResult
    rules: Rules
    cause: Cause | None
    reason: str
    instruction: str
    expected: str
    diff: list[Piece]  # of the expected and heard words; empty if nothing was heard
    named_measures: list[NamedMeasure]
    rationales: list[str]
    disagreement: str  # the other rule set's verdict and reason; empty if the two agree

    def gates(self) -> list[NamedMeasure]:
        """The measures that have a threshold under the rules shown."""
        return [named for named in self.named_measures if named.needs and named.measure.rules in ("both", self.rules)]


def explain(sample: SampleResult, entry: DatasetRow, rules: Rules = "corrected") -> Explanation:
    edited = (
        anchor["transcript_target"]
        for anchor in anchors(entry.row)
        if "edit_type" in anchor and "transcript_target" in anchor
    )
    expected = str(next(edited, entry.row["transcript"]))
    found = named_measures(sample)
    return Explanation(
        sample,
        rules,
        cause(sample, rules),
        reason(sample, rules),
        str(entry.row.get("instruction", "")),
        expected,
        [] if sample.heard is None else diff(expected, sample.heard, sample.language),
        [named for named in found if named.name != RATIONALE],
        [str(named.measure.value) for named in found if named.name == RATIONALE],
        _disagreement(sample, other_rules(rules)),
    )


def named_measures(sample: SampleResult) -> list[NamedMeasure]:
    holders = [*((part.component_type, part.measures) for part in sample.components), ("", sample.measures)]
    return [NamedMeasure(part, name, measure) for part, measures in holders for name, measure in measures.items()]


def _disagreement(sample: SampleResult, other: Rules) -> str:
    if not rules_differ(sample):
        return ""
    outcome = {True: "passes", False: "fails", None: "is left out"}[verdicts(sample, other).joint]
    why = f" {reason(sample, other)}" if sample.output_hash else ""
    return f"Under {RULES_LABELS[other]}, it {outcome}.{why}"


def _written(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{round(value, 4):g}"
    if isinstance(value, dict):
        return ", ".join(f"{key} {_written(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return "; ".join(map(_written, value))
    return "none" if value is None else str(value)


def explanation_record(one: Explanation) -> Record:
    sample, own = one.sample, verdicts(one.sample, one.rules)
    missed = [f"{named.name} {named.value}, needs {named.needs}" for named in one.gates() if named.met is False]
    return (
        {"sample_id": sample.sample_id, "task": sample.task, "language": sample.language}
        | {"rules": RULES_LABELS[one.rules], "target": own.target, "preservation": own.preservation, "joint": own.joint}
        | {"cause": one.cause, "reason": one.reason, "instruction": one.instruction, "expected": one.expected}
        | {"heard": sample.heard, "missed": "; ".join(missed), "rationale": " ".join(one.rationales)}
        | {"disagreement": one.disagreement}
    )
