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
from sebench.report.causes import checked_rules, verdicts
from sebench.report.matching import check_setups, shared_keys, unjudged_keys
from sebench.report.published import Standing, standings
from sebench.report.wording import task_list
from sebench.run.records import VERDICT_NAMES, Run, SampleResult, VerdictName
from sebench.stats import Difference, Pair, difference, holm

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Contrast:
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


@dataclass(frozen=True)
class Comparison:
    runs: list[Run]
    names: list[str]  # one for each run, all different
    rules: Rules
    keys: list[str]  # of the samples compared
    contrasts: list[Contrast]
    flips: list[Flip]
    published: list[Standing]
    notes: list[str]

    @property
    def signatures(self) -> dict[str, str]:
        return {name: run.summary.signature for name, run in zip(self.names, self.runs, strict=True)}

    def frame(self) -> "pl.DataFrame":
        """One row for each run, task and verdict."""
        from sebench.report.frames import comparison_frame

        return comparison_frame(self)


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
    contrasts: list[Contrast] = []
    flips: list[Flip] = []
    for name, run in zip(names[1:], runs[1:], strict=True):
        own_contrasts, own_flips = _against(runs[0], run, name, set(keys), rules)
        contrasts, flips = contrasts + own_contrasts, flips + own_flips
    notes = _notes(runs, names, len(keys), contrasts)
    figures, published_notes = standings(runs, names) if published else ([], [])
    return Comparison(list(runs), names, rules, keys, _adjusted(contrasts), flips, figures, notes + published_notes)


def _against(base: Run, run: Run, name: str, keys: set[str], rules: Rules) -> tuple[list[Contrast], list[Flip]]:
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
            flips.append(Flip(name, before, others[key], joint[2]))

    def contrast(task: Task | None, tasks: tuple[Task, ...]) -> Contrast:
        strata = {verdict: [pairs[one, verdict] for one in tasks] for verdict in VERDICT_NAMES}
        found = {verdict: difference(own) for verdict, own in strata.items() if all(own)}
        return Contrast(name, task, tasks, sum(sizes[one] for one in tasks), found)

    contrasts = [contrast(task, (task,)) for task in TASKS if sizes[task]]
    covered = tuple(task for task in TASKS if pairs[task, "joint"])
    return contrasts + ([contrast(None, covered)] if len(covered) > 1 else []), flips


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


def _adjusted(contrasts: list[Contrast]) -> list[Contrast]:
    """A run's overall joint is the main question, so it weighs as much as all that run's other tests together."""
    tests = [(contrast, verdict) for contrast in contrasts for verdict in contrast.differences]
    counts = Counter(contrast.name for contrast, _ in tests)
    overall = {contrast.name: contrast for contrast, verdict in tests if verdict == "joint"}  # the mean comes last
    weights = [counts[c.name] - 1 if verdict == "joint" and c is overall[c.name] else 1 for c, verdict in tests]
    adjusted = iter(holm([contrast.differences[verdict].p for contrast, verdict in tests], weights))
    return [
        replace(
            contrast, differences={v: replace(d, p_adjusted=next(adjusted)) for v, d in contrast.differences.items()}
        )
        for contrast in contrasts
    ]


def _distinct_names(runs: Sequence[Run]) -> list[str]:
    for names in ([run.info.name for run in runs], [run.folder.name for run in runs]):
        if all(names) and len(set(names)) == len(runs):
            return names
    return [f"{run.info.name} ({number})" for number, run in enumerate(runs, 1)]


def _notes(runs: Sequence[Run], names: list[str], shared: int, contrasts: list[Contrast]) -> list[str]:
    notes = []
    if partial := [
        f"{name} has {len(r.samples):,}" for name, r in zip(names, runs, strict=True) if len(r.samples) > shared
    ]:
        notes.append(f"Compared on the {counted(shared, 'sample')} in common; {', '.join(partial)}.")
    for name, run in zip(names, runs, strict=True):
        if absent := run.summary.statuses.get("missing", 0) + run.summary.statuses.get("unreadable", 0):
            notes.append(f"{name} has {counted(absent, 'missing or unreadable output')}.")
    for name in names[1:]:
        own = [contrast for contrast in contrasts if contrast.name == name]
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
