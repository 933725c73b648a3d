"""A run's rates and its signature, from its results."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import cast

from msgspec import UNSET
from msgspec.structs import asdict, replace

from sebench.benchmarks.edits import ASPECTS
from sebench.benchmarks.samples import COMPOSITIONAL, TASKS, Task
from sebench.files import jsonl
from sebench.options import Rules
from sebench.questions.question import AudioId, Language
from sebench.run.means import DECIMALS, means
from sebench.run.records import (
    FORMAT,
    OFFICIAL_LABEL,
    VERDICT_NAMES,
    DatasetRow,
    OfficialRates,
    Rate,
    Rates,
    SampleResult,
    ScoredRow,
    Setup,
    Summary,
    TaskRates,
    VerdictName,
)
from sebench.stats import share_interval

SourceVerdict = tuple[AudioId, bool | None]  # None for unscored


def summarise(
    samples: list[SampleResult], dataset: list[DatasetRow], setup: Setup, not_attempted: dict[Task, list[Language]]
) -> Summary:
    statuses = Counter(sample.status for sample in samples)
    return Summary(
        FORMAT,
        signature(setup),
        setup,
        {status: statuses[status] for status in ("scored", "unscored", "missing", "unreadable")},
        not_attempted,
        task_rates(samples, dataset, "corrected"),
        OfficialRates(OFFICIAL_LABEL, task_rates(samples, dataset, "official")),
    )


def rows_hash(dataset: list[DatasetRow]) -> str:
    return hashlib.sha256(jsonl(dataset)).hexdigest()


def signature(setup: Setup) -> str:
    """A judge's name says its role well enough; `setup` has the pairs."""
    judges = ",".join(dict.fromkeys(setup.judges[role] for role in sorted(setup.judges))) or "none"
    data = f"{setup.dataset}@{setup.rows_hash[:8]}"
    return f"sebench|data:{data}|rows:{setup.selection}|rules:{setup.rules_revision}|judges:{judges}"


def task_rates(samples: Sequence[SampleResult], dataset: Sequence[DatasetRow], rules: Rules) -> dict[Task, TaskRates]:
    by_task = defaultdict[Task, list[ScoredRow]](list)
    for sample, entry in zip(samples, dataset, strict=True):
        by_task[sample.task].append((sample, entry))
    return {task: _with_languages(by_task[task], rules) for task in TASKS if task in by_task}


def rates(rows: Sequence[ScoredRow], rules: Rules, with_means: bool = True) -> Rates:
    target, preservation, joint = (rate(counted_verdicts(rows, name, rules)) for name in VERDICT_NAMES)
    composed = [row for row in rows if row[0].task == COMPOSITIONAL]
    found = Rates(target, preservation, joint, rate(_component_verdicts(composed, rules)) if composed else None)
    if rules == "official" or any(sample.kept is UNSET for sample, _ in rows):
        return found
    kept = {aspect: verdicts for aspect in ASPECTS if (verdicts := _kept_verdicts(rows, aspect))}
    precise = rate([(row.source_hash, cast(bool | None, sample.precise)) for sample, row in rows])
    found = replace(found, precise=precise, kept={name: rate(some) for name, some in kept.items()})
    return replace(found, means=means(rows)) if with_means else found


def counted_verdicts(rows: Iterable[ScoredRow], name: VerdictName, rules: Rules) -> list[SourceVerdict]:
    """The verdicts in a rate's total. The official code leaves out its own nulls, but not those of an absent judge."""
    if rules == "corrected":
        return [(entry.source_hash, getattr(sample, name)) for sample, entry in rows]
    return [
        (entry.source_hash, verdict)
        for sample, entry in rows
        if (verdict := getattr(sample.official, name)) is not None or name in sample.official_unscored
    ]


def rate(results: Sequence[SourceVerdict]) -> Rate:
    """While rows are unscored, the interval runs from the low end of "all fail" to the high end of "all pass"."""
    total = len(results)
    if not total:
        return Rate(0, 0, 0, None, None, None)
    passed = sum(verdict is True for _, verdict in results)
    low, high = share_interval([(source, verdict is True) for source, verdict in results])
    if unscored := sum(verdict is None for _, verdict in results):
        high = share_interval([(source, verdict is not False) for source, verdict in results])[1]
    bounds = round(passed / total, DECIMALS), round((passed + unscored) / total, DECIMALS)
    interval = round(low, DECIMALS), round(high, DECIMALS)
    return Rate(passed, total, unscored, None if unscored else bounds[0], bounds, interval)


def _with_languages(rows: list[ScoredRow], rules: Rules) -> TaskRates:
    by_language = defaultdict[Language, list[ScoredRow]](list)
    for row in rows:
        by_language[row[0].language].append(row)
    languages = {language: rates(by_language[language], rules) for language in sorted(by_language)}
    return TaskRates(**asdict(rates(rows, rules)), languages=languages)


def _kept_verdicts(rows: Iterable[ScoredRow], aspect: str) -> list[SourceVerdict]:
    return [(row.source_hash, sample.kept[aspect]) for sample, row in rows if sample.kept and aspect in sample.kept]


def _component_verdicts(rows: Iterable[ScoredRow], rules: Rules) -> list[SourceVerdict]:
    found: list[SourceVerdict] = []
    for sample, entry in rows:
        if rules == "corrected":  # a row that never reached its components gives each its own verdict
            verdicts = [part.target for part in sample.components] or [sample.target] * len(entry.row["components"])
        else:
            verdicts = [
                part.official
                for part in sample.components
                if part.official is not None or part.target is None or "target" in sample.official_unscored
            ]
        found += [(entry.source_hash, verdict) for verdict in verdicts]
    return found
