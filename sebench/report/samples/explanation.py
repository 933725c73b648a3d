"""Why one sample got its verdicts."""

from dataclasses import dataclass, replace
from typing import Any

from msgspec import UNSET

from sebench.benchmarks.edits import ASPECTS
from sebench.benchmarks.samples import short_name
from sebench.options import Rules
from sebench.phrases import counted, listed
from sebench.questions.question import Measure
from sebench.report.document import Record
from sebench.report.samples.causes import (
    RULES_LABELS,
    Cause,
    all_causes,
    cause,
    changed_aspects,
    other_rules,
    reason,
    rules_differ,
    verdicts,
)
from sebench.report.samples.fields import anchors
from sebench.report.wording import prose
from sebench.run.records import VERDICT_NAMES, DatasetRow, SampleResult
from sebench.text.align import Piece, diff

RATIONALE = "judge_rationale"
WORDS = "words"
_WORD_GATES = ("word_error", "content_preservation_error")
_ABOUT_THE_RECOGNISER = ("biased_words", "misheard_in_source_too")
_LABELS_ASKED_FOR = {"predicted_emotion": "target_emotion", "predicted_env_subtype": "env_subtype"}


@dataclass(frozen=True)
class NamedMeasure:
    """A measure and its threshold."""

    part: str  # the component of a compositional row, else empty
    name: str
    measure: Measure
    wanted: str = ""  # what was needed instead, where a verdict failed on something other than a number

    @property
    def decides(self) -> str:
        """An aspect, WORDS, or else its part."""
        return self.measure.check or (WORDS if self.name in _WORD_GATES else self.part)

    @property
    def met(self) -> bool | None:
        """None for a measure that is only reported."""
        if self.wanted:
            return False
        return self.measure.missed_bound is None if self.needs and isinstance(self.measure.value, int | float) else None

    @property
    def value(self) -> str:
        unit = "" if self.measure.value is None and self.needs else self.measure.unit
        return prose(f"{_written(self.measure.value)} {unit}".rstrip())

    @property
    def needs(self) -> str:
        low, high = self.measure.low, self.measure.high
        if self.wanted:
            return self.wanted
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
    side_effects: dict[str, str]  # each aspect that changed, and how
    recogniser_notes: list[str]  # where its bias decided a word, and the errors that are its own
    anchors: list[dict[str, Any]]

    def gates(self) -> list[NamedMeasure]:
        """The measures that decide under the rules shown. Every part that failed has one that is not met."""
        found = [named for named in self.named_measures if named.needs and _applies(named, self.rules)]
        if self.sample.output_hash is None:
            return found
        explained = {named.decides for named in found if named.met is False}
        lacking = [self._failed_on(part) for part in failed_parts(self.sample, self.rules) if part not in explained]
        names = {(named.part, named.name) for named in lacking}
        return lacking + [named for named in found if (named.part, named.name) not in names]

    def _failed_on(self, part: str) -> NamedMeasure:
        """What failed, where no number missed its threshold."""
        asked = {name: str(value) for anchor in self.anchors for name, value in anchor.items()}
        for named in self.named_measures:
            if named.decides == part and _applies(named, self.rules):
                wanted = asked.get(_LABELS_ASKED_FOR.get(named.name, ""))
                if wanted and wanted != named.measure.value:
                    return replace(named, wanted=wanted)
                if named.name == "edit_success_reason":
                    return replace(named, wanted="the edit's words")
                if named.needs and named.measure.value is None:
                    return replace(named, wanted=named.needs)
        if part == WORDS or part in ASPECTS:
            return NamedMeasure("", f"{part}_kept", Measure(False), "yes")
        if (part or short_name(self.sample.task)) == "content":
            return NamedMeasure(part, "edit_site_says_target", Measure(False), "yes")
        return NamedMeasure(part, "edit_made", Measure(False), "yes")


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
        [named for named in found if named.name not in (RATIONALE, *_ABOUT_THE_RECOGNISER)],
        [str(named.measure.value) for named in found if named.name == RATIONALE],
        _disagreement(sample, other_rules(rules)),
        changed_aspects(sample, rules),
        _recogniser_notes(sample) if rules == "corrected" else [],
        list(anchors(entry.row)),
    )


def named_measures(sample: SampleResult) -> list[NamedMeasure]:
    holders = [*((part.component_type, part.measures) for part in sample.components), ("", sample.measures)]
    return [NamedMeasure(part, name, measure) for part, measures in holders for name, measure in measures.items()]


def failed_parts(sample: SampleResult, rules: Rules) -> list[str]:
    """In the terms of `NamedMeasure.decides`."""
    own = verdicts(sample, rules)
    parts = [(part.component_type, part.official if rules == "official" else part.target) for part in sample.components]
    parts = [*(parts or [("", own.target)]), (WORDS, own.preservation)]
    return [*dict.fromkeys(part for part, verdict in parts if verdict is False), *changed_aspects(sample, rules)]


def missed_measures(sample: SampleResult, rules: Rules) -> list[NamedMeasure]:
    return [named for named in named_measures(sample) if named.met is False and _applies(named, rules)]


def explanation_record(one: Explanation) -> Record:
    sample, own = one.sample, verdicts(one.sample, one.rules)
    missed = [f"{named.name} {named.value}, needs {named.needs}" for named in one.gates() if named.met is False]
    return (
        {"sample_id": sample.sample_id, "task": sample.task, "language": sample.language}
        | {"rules": RULES_LABELS[one.rules]}
        | {name: getattr(own, name) for name in VERDICT_NAMES}
        | precise_columns(sample)
        | {"cause": next(iter(all_causes(sample, one.rules)), None), "reason": one.reason}
        | {"side_effects": " ".join(one.side_effects.values())}
        | {"instruction": one.instruction, "expected": one.expected, "heard": sample.heard}
        | {"recogniser": " ".join(one.recogniser_notes), "missed": "; ".join(missed)}
        | {"rationale": " ".join(one.rationales), "disagreement": one.disagreement}
    )


def precise_columns(sample: SampleResult) -> Record:
    """None where it is unscored, not measured, or not asked of the row."""
    kept = {f"{aspect}_kept": (sample.kept or {}).get(aspect) for aspect in ASPECTS}
    return {"precise": None if sample.precise is UNSET else sample.precise} | kept


def _applies(named: NamedMeasure, rules: Rules) -> bool:
    """The official rules have no checks."""
    return named.measure.rules in ("both", rules) and not (rules == "official" and named.measure.check)


def _recogniser_notes(sample: SampleResult) -> list[str]:
    biased, own = (sample.measures.get(name) for name in _ABOUT_THE_RECOGNISER)
    notes = []
    if biased:
        words = (f'"{word["heard"]}" (unaided: {word["unbiased"] or "nothing"})' for word in biased.value)
        notes.append(f"Knowing the expected text, it heard {listed(words)}.")
    if own:
        notes.append(f"It mishears the source in the same place, so {counted(own.value, 'error')} did not count.")
    return notes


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
