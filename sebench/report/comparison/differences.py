"""Compare runs sample by sample. The first run is the base, and each other run is set against it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from sebench.benchmarks.samples import TASKS, Task
from sebench.errors import SebenchError
from sebench.options import Rules
from sebench.phrases import counted
from sebench.questions.question import AudioId
from sebench.report.comparison.matching import check_setups, shared_keys, unjudged_keys
from sebench.report.comparison.published import PublishedSlice, published_slices
from sebench.report.document import Record, data_frame
from sebench.report.samples.causes import RULES_LABELS, checked_rules, reason, verdicts
from sebench.report.wording import task_list
from sebench.run.records import VERDICT_NAMES, Run, SampleResult, VerdictName
from sebench.stats import Difference, Pair, difference, holm

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class TaskDifferences:
    """One run against the base, on one task or on the mean over tasks."""

    name: str
    task: Task | None  # None for the mean
    tasks: tuple[Task, ...]  # those that it covers
    samples: int  # that the runs share; a difference's `pairs` are those with that verdict in both
    differences: dict[VerdictName, Difference]  # lacks a verdict that no sample has in both runs


@dataclass(frozen=True)
class Flip:
    """A sample whose joint verdict differs between the base run and the named one."""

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
    rows: list[TaskDifferences]
    flips: list[Flip]
    published: list[PublishedSlice]
    notes: list[str]

    @property
    def signatures(self) -> dict[str, str]:
        return {name: run.summary.signature for name, run in zip(self.names, self.runs, strict=True)}

    def frame(self) -> "pl.DataFrame":
        return data_frame(difference_records(self))


def compare_runs(
    runs: Sequence[Run], common: bool = False, rules: Rules | None = None, published: bool = False
) -> Comparison:
    """Refuses runs whose rules or judges differ, and without `common` those whose rows differ."""
    if len(runs) < (1 if published else 2):
        raise SebenchError("Give two or more runs to compare, or one with --published.")
    rules = checked_rules(rules or "corrected")
    names = _distinct_names(runs)
    check_setups(runs, names)
    keys = shared_keys(runs, names, common)
    rows: list[TaskDifferences] = []
    flips: list[Flip] = []
    for name, run in zip(names[1:], runs[1:], strict=True):
        own_rows, own_flips = _against(runs[0], run, name, set(keys), rules)
        rows, flips = rows + own_rows, flips + own_flips
    notes = _notes(runs, names, len(keys), rows)
    figures, published_notes = published_slices(runs, names) if published else ([], [])
    return Comparison(list(runs), names, rules, keys, _adjusted(rows), flips, figures, notes + published_notes)


def difference_records(comparison: Comparison) -> list[Record]:
    """One for each run, task and verdict."""
    base, signatures = comparison.names[0], comparison.signatures
    return [
        {
            "base": base,
            "run": row.name,
            "rules": RULES_LABELS[comparison.rules],
            "task": row.task or "mean",
            "verdict": verdict,
            "pairs": found.pairs,
            "sources": found.sources,
            "base_rate": found.base_rate,
            "rate": found.rate,
            "difference": found.difference,
            "low": found.interval[0],
            "high": found.interval[1],
            "p": found.p,
            "p_adjusted": found.p_adjusted,
            "significant": found.significant,
            "gained": found.gained,
            "lost": found.lost,
            "mean_of": None if row.task else " ".join(row.tasks),
            "base_signature": signatures[base],
            "signature": signatures[row.name],
        }
        for row in comparison.rows
        for verdict, found in row.differences.items()
    ]


def _against(base: Run, run: Run, name: str, keys: set[str], rules: Rules) -> tuple[list[TaskDifferences], list[Flip]]:
    others = {sample.key: sample for sample in run.samples}
    unjudged = unjudged_keys(base, rules) | unjudged_keys(run, rules)
    pairs = defaultdict[tuple[Task, VerdictName], list[Pair]](list)
    sizes, flips = Counter[Task](), []
    for before, entry in zip(base.samples, base.dataset, strict=True):
        if (key := before.key) not in keys:
            continue
        sizes[before.task] += 1
        paired = _pairs(entry.source_hash, before, others[key], rules, key in unjudged)
        for verdict, pair in paired.items():
            pairs[before.task, verdict].append(pair)
        if (joint := paired.get("joint")) and joint[1] != joint[2]:
            flips.append(Flip(name, before, others[key], joint[2], reason(before if joint[2] else others[key], rules)))

    def row(task: Task | None, tasks: tuple[Task, ...]) -> TaskDifferences:
        strata = {verdict: [pairs[one, verdict] for one in tasks] for verdict in VERDICT_NAMES}
        found = {verdict: difference(own) for verdict, own in strata.items() if all(own)}
        return TaskDifferences(name, task, tasks, sum(sizes[one] for one in tasks), found)

    rows = [row(task, (task,)) for task in TASKS if sizes[task]]
    covered = tuple(task for task in TASKS if pairs[task, "joint"])
    return rows + ([row(None, covered)] if len(covered) > 1 else []), flips


def _pairs(
    source: AudioId, before: SampleResult, after: SampleResult, rules: Rules, unjudged: bool
) -> dict[VerdictName, Pair]:
    """Where a judge is absent only failures have a joint verdict, so pairing those would bias it: they are left out."""
    old, new = verdicts(before, rules), verdicts(after, rules)
    found: dict[VerdictName, Pair] = {}
    if old.preservation is not None and new.preservation is not None:
        found["preservation"] = source, old.preservation, new.preservation
    if old.target is not None and new.target is not None and not unjudged:
        found["target"] = source, old.target, new.target
        if old.joint is not None and new.joint is not None and ("preservation" in found or rules == "official"):
            found["joint"] = source, old.joint, new.joint
    return found


def _adjusted(rows: list[TaskDifferences]) -> list[TaskDifferences]:
    """A run's overall joint is the main question, so it weighs as much as all that run's other tests together."""
    tests = [(row, verdict) for row in rows for verdict in row.differences]
    counts = Counter(row.name for row, _ in tests)
    overall = {row.name: row for row, verdict in tests if verdict == "joint"}  # the mean comes last
    weights = [counts[c.name] - 1 if verdict == "joint" and c is overall[c.name] else 1 for c, verdict in tests]
    adjusted = iter(holm([row.differences[verdict].p for row, verdict in tests], weights))
    return [
        replace(row, differences={v: replace(d, p_adjusted=next(adjusted)) for v, d in row.differences.items()})
        for row in rows
    ]


def _distinct_names(runs: Sequence[Run]) -> list[str]:
    for names in ([run.info.name for run in runs], [run.folder.name for run in runs]):
        if all(names) and len(set(names)) == len(runs):
            return names
    return [f"{run.info.name} ({number})" for number, run in enumerate(runs, 1)]


def _notes(runs: Sequence[Run], names: list[str], shared: int, rows: list[TaskDifferences]) -> list[str]:
    notes = []
    if partial := [
        f"{name} has {len(r.samples):,}" for name, r in zip(names, runs, strict=True) if len(r.samples) > shared
    ]:
        notes.append(f"Compared on the {counted(shared, 'sample')} in common; {', '.join(partial)}.")
    for name, run in zip(names, runs, strict=True):
        if absent := run.summary.statuses.get("missing", 0) + run.summary.statuses.get("unreadable", 0):
            notes.append(f"{name} has {counted(absent, 'missing or unreadable output')}.")
    for name in names[1:]:
        own = [row for row in rows if row.name == name]
        subject = f"{name}: " if len(names) > 2 else ""
        unpaired = {
            c.task: c.samples - (c.differences["joint"].pairs if "joint" in c.differences else 0) for c in own if c.task
        }
        if total := sum(unpaired.values()):
            tasks = task_list(task for task, count in unpaired.items() if count)
            notes.append(
                f"{subject}{counted(total, 'sample')} of {tasks} left out of the joint, as a run lacks a verdict."
            )
        notes += [f"{subject}The mean gives equal weight to {task_list(c.tasks)}." for c in own if not c.task]
    return notes
