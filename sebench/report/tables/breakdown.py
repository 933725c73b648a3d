"""A run's rates, by task and by any other field. Every table, export and page renders this."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from sebench.benchmarks.samples import COMPOSITIONAL, TASKS, Task
from sebench.options import Rules
from sebench.questions.emotion import EMOTION_ROLE
from sebench.report.samples.causes import (
    Cause,
    cause,
    changed_aspects,
    checked_rules,
    other_rules,
    rules_differ,
    unjudged_keys,
)
from sebench.report.samples.fields import field_names, field_value
from sebench.report.wording import AT_MOST, percent
from sebench.run.records import Rate, Rates, Run, ScoredRow
from sebench.run.summary import counted_verdicts, rate, rates

ABSENT = "(none)"
_FIRST_VALUES = {"two_way": 0, "three_way": 1}


@dataclass(frozen=True)
class Group:
    task: Task
    values: dict[str, str]  # field: value; empty for the whole task
    samples: int
    rates: Rates
    other_joint: Rate  # under the other rule set
    corrected: Rates  # only these hold Precise and the means, whichever rules lead
    differ: int  # samples whose joint verdict differs between the rule sets
    causes: Counter[Cause]  # of the samples whose joint did not pass
    changed: Counter[str]  # by aspect

    @property
    def label(self) -> str:
        return ", ".join(self.values.values())


@dataclass(frozen=True)
class MeanOfTasks:
    """The unweighted mean of the joint rates of the tasks that have one."""

    tasks: tuple[Task, ...]
    joint: float
    other_joint: float | None  # None unless the other rule set has a rate for each of those tasks
    precise: float | None  # its ceiling, if `precise_is_ceiling`
    precise_is_ceiling: bool

    @property
    def precise_text(self) -> str:
        return AT_MOST * self.precise_is_ceiling + percent(self.precise)


@dataclass(frozen=True)
class Breakdown:
    run: Run
    rules: Rules
    by: tuple[str, ...]  # the fields that occur in the groups' values
    asked: bool  # False for the default split
    groups: list[Group]  # each task as a whole, then its parts
    mean: MeanOfTasks | None  # None with fewer than two tasks to average
    judged: dict[Task, Group]  # the part of a task that the built-in judge could judge

    @property
    def name(self) -> str:
        return self.run.info.name

    @property
    def tasks(self) -> list[Group]:
        return [group for group in self.groups if not group.values]

    @property
    def signature(self) -> str:
        return self.run.summary.signature


def breakdown(run: Run, by: str | Iterable[str] | None = None, rules: Rules | None = None) -> Breakdown:
    """With no `by`, each task is split by language, and compositional also into two-way and three-way."""
    rules = checked_rules(rules or run.info.rules)
    asked = field_names(run, by)
    groups: list[Group] = []
    for task, rows in _by_task(run).items():
        groups.append(_group(task, {}, rows, rules))
        if by:
            groups += _parts(task, rows, asked, rules)
        else:
            groups += _parts(task, rows, ("language",), rules)
            groups += _parts(task, rows, ("difficulty",), rules) if task == COMPOSITIONAL else []
    fields = tuple(dict.fromkeys(name for group in groups for name in group.values))
    mean = mean_of_tasks([group for group in groups if not group.values])
    return Breakdown(run, rules, fields, bool(by), groups, mean, _judged(run, rules))


def _parts(task: Task, rows: Sequence[ScoredRow], fields: tuple[str, ...], rules: Rules) -> list[Group]:
    parts = defaultdict[tuple[str, ...], list[ScoredRow]](list)
    for row in rows:
        parts[tuple(field_value(*row, name) or ABSENT for name in fields)].append(row)
    if set(parts) == {(ABSENT,) * len(fields)}:
        return []
    order = sorted(parts, key=lambda values: [(v == ABSENT, _FIRST_VALUES.get(v, 2), v) for v in values])
    return [_group(task, dict(zip(fields, values, strict=True)), parts[values], rules) for values in order]


def _group(task: Task, values: dict[str, str], rows: Sequence[ScoredRow], rules: Rules) -> Group:
    own = rates(rows, rules)
    return Group(
        task,
        values,
        len(rows),
        own,
        rate(counted_verdicts(rows, "joint", other_rules(rules))),
        own if rules == "corrected" else rates(rows, "corrected"),
        sum(rules_differ(sample) for sample, _ in rows),
        Counter(found for sample, _ in rows if (found := cause(sample, rules))),
        Counter(aspect for sample, _ in rows for aspect in changed_aspects(sample, "corrected")),
    )


def _judged(run: Run, rules: Rules) -> dict[Task, Group]:
    if EMOTION_ROLE not in run.summary.setup.judges:
        return {}
    unjudged, found = unjudged_keys(run, rules), {}
    for task, rows in _by_task(run).items():
        if 0 < len(judged := [row for row in rows if row[0].key not in unjudged]) < len(rows):
            found[task] = _group(task, {"judged": "judged"}, judged, rules)
    return found


def _by_task(run: Run) -> dict[Task, list[ScoredRow]]:
    rows = run.rows
    return {task: own for task in TASKS if (own := [row for row in rows if row[0].task == task])}


def mean_of_tasks(tasks: Sequence[Group]) -> MeanOfTasks | None:
    covered = [group for group in tasks if group.rates.joint.rate is not None]
    if len(covered) < 2:
        return None
    precise = [group.corrected.precise or None for group in covered]
    return MeanOfTasks(
        tuple(group.task for group in covered),
        fmean(group.rates.joint.rate or 0.0 for group in covered),
        _mean([group.other_joint.rate for group in covered]),
        _mean([one.bounds[1] if one and one.bounds else None for one in precise]),
        any(one.unscored for one in precise if one),
    )


def _mean(shares: list[float | None]) -> float | None:
    return None if None in shares else fmean(share or 0.0 for share in shares)
