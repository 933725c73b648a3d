"""Compare runs sample by sample. The first run is the base, and each other run is set against it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from msgspec import UNSET

from sebench.benchmarks.edits import ASPECTS
from sebench.benchmarks.samples import TASKS, Task
from sebench.errors import SebenchError
from sebench.options import Rules
from sebench.phrases import counted, listed
from sebench.questions.question import AudioId
from sebench.report.comparison.matching import comparable, sample_notes
from sebench.report.comparison.published import PublishedSlice, published_slices
from sebench.report.document import Record, data_frame
from sebench.report.samples.causes import RULES_LABELS, changed_aspects, checked_rules, reason, unjudged_keys, verdicts
from sebench.report.tables.notes import builtin_note
from sebench.report.wording import ALL, NOT_MEASURED, task_list
from sebench.run.means import MEANS
from sebench.run.records import VERDICT_NAMES, Run, SampleResult
from sebench.stats import Difference, MeanDifference, Pair, adjust, difference, mean_difference

if TYPE_CHECKING:
    import polars as pl


_MAIN_QUESTIONS = ("joint", "precise")


@dataclass(frozen=True)
class TaskDifferences:
    """One run against the base, on one task or on the mean over tasks."""

    name: str
    task: Task | None  # None for the mean
    tasks: tuple[Task, ...]  # those that it covers
    samples: int  # that the runs share; a difference's `pairs` are those with that verdict in both
    differences: dict[str, Difference]  # lacks a verdict that no sample has in both runs


@dataclass(frozen=True)
class Flip:
    """A sample whose verdict differs between the base run and the named one."""

    name: str
    before: SampleResult
    after: SampleResult
    gained: bool
    reason: str  # why the one of the two failed


@dataclass(frozen=True)
class Comparison:
    runs: list[Run]
    names: list[str]  # one for each run, all different
    rules: Rules
    keys: list[str]  # of the samples compared
    rows: list[TaskDifferences] = field(default_factory=list)
    # By run, and then by aspect or measure; each is pooled over the tasks.
    kept: dict[str, dict[str, Difference]] = field(default_factory=dict)
    means: dict[str, dict[str, MeanDifference]] = field(default_factory=dict)
    flips: list[Flip] = field(default_factory=list)  # of the joint
    precise_flips: list[Flip] = field(default_factory=list)  # where the joint passes in both
    published: list[PublishedSlice] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def signatures(self) -> dict[str, str]:
        return {name: run.summary.signature for name, run in zip(self.names, self.runs, strict=True)}

    def overall(self, name: str) -> TaskDifferences | None:
        """The mean over tasks, or else the only task that has a joint verdict in both runs."""
        return next((row for row in reversed(self.rows) if row.name == name and "joint" in row.differences), None)

    def frame(self) -> pl.DataFrame:
        return data_frame(difference_records(self))


def compare_runs(
    runs: Sequence[Run], common: bool = False, rules: Rules | None = None, published: bool = False
) -> Comparison:
    if len(runs) < (1 if published else 2):
        raise SebenchError("Give two or more runs to compare, or one with --published.")
    names, keys = comparable(runs, common)
    comparison = Comparison(list(runs), names, checked_rules(rules or "corrected"), keys)
    comparison.notes.extend(sample_notes(runs, names, len(keys)))
    for name, run in zip(names[1:], runs[1:], strict=True):
        _add_run(comparison, name, run)
    comparison.notes.extend(
        dict.fromkeys(note for run in runs for note in (_precise_note(run), builtin_note(run)) if note)
    )
    _adjust(comparison)
    if published:
        slices, notes = published_slices(runs, names)
        comparison.published.extend(slices)
        comparison.notes.extend(notes)
    return comparison


def difference_records(comparison: Comparison) -> list[Record]:
    """One for each run, task and verdict; then one for each aspect and each mean, over all the tasks."""

    def record(
        name: str, task: str, verdict: str, found: Difference | MeanDifference, of: Sequence[str] = ()
    ) -> Record:
        low, high = found.interval or (None, None)
        return (
            {"base": comparison.names[0], "run": name, "rules": RULES_LABELS[comparison.rules], "task": task}
            | {"verdict": verdict}
            | {key: getattr(found, key, None) for key in ("pairs", "sources", "base_rate", "rate", "base_mean", "mean")}
            | {"difference": found.difference, "low": low, "high": high}
            | {key: getattr(found, key, None) for key in ("p", "p_adjusted", "significant", "gained", "lost")}
            | {"mean_of": " ".join(of) or None, "base_signature": signatures[comparison.names[0]]}
            | {"signature": signatures[name]}
        )

    signatures = comparison.signatures
    records = [
        record(row.name, row.task or "mean", verdict, found, () if row.task else row.tasks)
        for row in comparison.rows
        for verdict, found in row.differences.items()
    ]
    for name in comparison.names[1:]:
        records += [record(name, ALL, f"{aspect}_kept", found) for aspect, found in comparison.kept[name].items()]
        records += [record(name, ALL, measure, found) for measure, found in comparison.means[name].items()]
    return records


def _add_run(comparison: Comparison, name: str, run: Run) -> None:
    base, rules, keys = comparison.runs[0], comparison.rules, set(comparison.keys)
    others = {sample.key: sample for sample in run.samples}
    both = [(entry.source_hash, before, others[before.key]) for before, entry in base.rows if before.key in keys]
    unjudged = unjudged_keys(base, rules) | unjudged_keys(run, rules)
    unchecked = _unchecked_aspects(base) | _unchecked_aspects(run)
    pairs = defaultdict[tuple[Task, str], list[Pair]](list)
    for source, before, after in both:
        paired = _paired_verdicts(before, after, rules, before.key in unjudged, unchecked)
        for verdict, (old, new) in paired.items():
            pairs[before.task, verdict].append((source, old, new))
        for verdict, flips in (("joint", comparison.flips), ("precise", comparison.precise_flips)):
            if verdict in paired and paired[verdict][0] != (gained := paired[verdict][1]):
                failed = before if gained else after
                why = reason(failed, rules) if verdict == "joint" else " ".join(changed_aspects(failed, rules).values())
                flips.append(Flip(name, before, after, gained, why))
                break
    sizes = Counter(before.task for _, before, _ in both)

    def row(task: Task | None, tasks: tuple[Task, ...]) -> TaskDifferences:
        strata = {verdict: [pairs[one, verdict] for one in tasks] for verdict in (*VERDICT_NAMES, "precise")}
        found = {verdict: difference(own) for verdict, own in strata.items() if all(own)}
        return TaskDifferences(name, task, tasks, sum(sizes[one] for one in tasks), found)

    rows = [row(task, (task,)) for task in TASKS if sizes[task]]
    covered = tuple(task for task in TASKS if pairs[task, "joint"])
    comparison.rows.extend(rows + ([row(None, covered)] if len(covered) > 1 else []))
    kept = {aspect: [pair for task in TASKS for pair in pairs[task, aspect]] for aspect in ASPECTS}
    comparison.kept[name] = {aspect: difference([own]) for aspect, own in kept.items() if own}
    comparison.means[name] = _mean_differences(both)
    subject = f"{name}: " if len(comparison.names) > 2 else ""
    if unpaired := sizes - Counter({task: len(pairs[task, "joint"]) for task in sizes}):
        left_out = f"{counted(unpaired.total(), 'sample')} of {task_list(unpaired)}"
        comparison.notes.append(f"{subject}{left_out} left out of the joint, as a run lacks a verdict.")
    if len(covered) > 1:
        comparison.notes.append(f"{subject}The mean gives equal weight to {task_list(covered)}.")


def _paired_verdicts(
    before: SampleResult, after: SampleResult, rules: Rules, unjudged: bool, unchecked: set[str]
) -> dict[str, tuple[bool, bool]]:
    """Where a judge is absent only failures have a verdict, so pairing those would bias it: they are left out."""
    old, new = verdicts(before, rules), verdicts(after, rules)
    found: dict[str, tuple[Any, Any]] = {name: (getattr(old, name), getattr(new, name)) for name in VERDICT_NAMES}
    if unjudged or None in found["target"]:
        found["target"] = found["joint"] = None, None
    if rules == "corrected" and None in found["preservation"]:
        found["joint"] = None, None
    if rules == "corrected" and before.kept is not UNSET and after.kept is not UNSET:
        for aspect, kept in before.kept.items():
            found[aspect] = None if aspect in unchecked else kept, after.kept.get(aspect)
        if not any(None in found[name] for name in ("joint", *before.kept)):
            found["precise"] = before.precise, after.precise
    return {name: pair for name, pair in found.items() if None not in pair}


def _unchecked_aspects(run: Run) -> set[str]:
    """Those whose judge never answered: some verdicts are unscored, and none passes."""
    found = {pair for sample in run.samples for pair in (sample.kept or {}).items()}
    return {aspect for aspect, verdict in found if verdict is None and (aspect, True) not in found}


def _mean_differences(both: Sequence[tuple[AudioId, SampleResult, SampleResult]]) -> dict[str, MeanDifference]:
    """On the samples that have the measure in both runs."""
    found = {}
    for name, averaged in MEANS.items():
        terms = [(source, averaged.term(old), averaged.term(new)) for source, old, new in both if old.kept is not UNSET]
        if paired := [(source, old, new) for source, old, new in terms if old and new]:
            found[name] = mean_difference(paired)
    return found


def _precise_note(run: Run) -> str:
    if any(sample.kept is UNSET for sample in run.samples):
        return NOT_MEASURED
    aspects = [aspect for aspect in ASPECTS if aspect in _unchecked_aspects(run)]
    return (
        f"Precise leaves out the samples that must keep {listed(aspects)}, as a run lacks that judge."
        if aspects
        else ""
    )


def _adjust(comparison: Comparison) -> None:
    """A run's overall joint and Precise are the main questions: they weigh as much as all its other verdicts.

    The means are adjusted apart, so that they are not drowned by the many tests of verdicts.
    """
    tests: list[Difference] = []
    weights: list[float] = []
    for name in comparison.names[1:]:
        overall = comparison.overall(name)
        main = [found for key, found in overall.differences.items() if key in _MAIN_QUESTIONS] if overall else []
        own = [found for row in comparison.rows if row.name == name for found in row.differences.values()]
        others = [found for found in (*own, *comparison.kept[name].values()) if not any(found is one for one in main)]
        tests += main + others
        weights += [max(len(others), 1) / len(main) for _ in main] + [1.0] * len(others)
    adjust(tests, weights)
    means = [found for own in comparison.means.values() for found in own.values()]
    adjust(means, [1] * len(means))
