"""A run's rates, by task and by any other field. Every table, export and page renders this."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from sebench.benchmarks.samples import COMPOSITIONAL, TASKS, Task
from sebench.options import Rules
from sebench.report.samples.causes import Cause, cause, checked_rules, other_rules, rules_differ
from sebench.report.samples.fields import field_names, field_value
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
    differ: int  # samples whose joint verdict differs between the rule sets
    causes: Counter[Cause]  # of the samples that did not pass

    @property
    def label(self) -> str:
        return ", ".join(self.values.values())


@dataclass(frozen=True)
class MeanOfTasks:
    """The unweighted mean of the joint rates of the tasks that have one."""

    tasks: tuple[Task, ...]
    joint: float
    other_joint: float | None  # None unless the other rule set has a rate for each of those tasks


@dataclass(frozen=True)
class Breakdown:
    run: Run
    rules: Rules
    by: tuple[str, ...]  # the fields that occur in the groups' values
    asked: bool  # False for the default split
    groups: list[Group]  # each task as a whole, then its parts
    mean: MeanOfTasks | None  # None with fewer than two tasks to average

    @property
    def name(self) -> str:
        return self.run.info.name

    @property
    def signature(self) -> str:
        return self.run.summary.signature


def breakdown(run: Run, by: str | Iterable[str] | None = None, rules: Rules | None = None) -> Breakdown:
    """With no `by`, each task is split by language, and compositional also into two-way and three-way."""
    rules = checked_rules(rules or run.info.rules)
    asked = field_names(run, by)
    by_task = defaultdict[Task, list[ScoredRow]](list)
    for row in run.rows:
        by_task[row[0].task].append(row)
    groups: list[Group] = []
    for task in filter(by_task.__contains__, TASKS):
        rows = by_task[task]
        groups.append(_group(task, {}, rows, rules))
        if by:
            groups += _parts(task, rows, asked, rules)
        else:
            groups += _parts(task, rows, ("language",), rules)
            groups += _parts(task, rows, ("difficulty",), rules) if task == COMPOSITIONAL else []
    fields = tuple(dict.fromkeys(name for group in groups for name in group.values))
    return Breakdown(run, rules, fields, bool(by), groups, _mean(groups))


def _parts(task: Task, rows: Sequence[ScoredRow], fields: tuple[str, ...], rules: Rules) -> list[Group]:
    parts = defaultdict[tuple[str, ...], list[ScoredRow]](list)
    for row in rows:
        parts[tuple(field_value(*row, name) or ABSENT for name in fields)].append(row)
    if set(parts) == {(ABSENT,) * len(fields)}:
        return []
    order = sorted(parts, key=lambda values: [(v == ABSENT, _FIRST_VALUES.get(v, 2), v) for v in values])
    return [_group(task, dict(zip(fields, values, strict=True)), parts[values], rules) for values in order]


def _group(task: Task, values: dict[str, str], rows: Sequence[ScoredRow], rules: Rules) -> Group:
    return Group(
        task,
        values,
        len(rows),
        rates(rows, rules),
        rate(counted_verdicts(rows, "joint", other_rules(rules))),
        sum(rules_differ(sample) for sample, _ in rows),
        Counter(found for sample, _ in rows if (found := cause(sample, rules))),
    )


def _mean(groups: list[Group]) -> MeanOfTasks | None:
    covered = [(group, joint) for group in groups if not group.values and (joint := group.rates.joint.rate) is not None]
    if len(covered) < 2:
        return None
    others = [other for group, _ in covered if (other := group.other_joint.rate) is not None]
    return MeanOfTasks(
        tuple(group.task for group, _ in covered),
        fmean(joint for _, joint in covered),
        fmean(others) if len(others) == len(covered) else None,
    )
