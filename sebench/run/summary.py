"""A run's rates and its signature, from its results."""

import hashlib
from collections import Counter

from sebench.benchmarks.samples import Task
from sebench.files import jsonl
from sebench.questions.question import Language
from sebench.run.records import FORMAT, OFFICIAL_LABEL, DatasetRow, OfficialRates, SampleResult, Setup, Summary
from sebench.stats import task_rates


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
