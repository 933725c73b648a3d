"""Check that a run's rows are the dataset's, with none altered or left out."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sebench.benchmarks.benchmark import Benchmark
from sebench.benchmarks.samples import COMPOSITIONAL
from sebench.benchmarks.selection import Selection
from sebench.run.records import Run
from sebench.run.results import Item


@dataclass(frozen=True)
class RowCheck:
    confirmed: set[str]  # tasks
    problems: list[str]


def against_dataset(run: Run, items: list[Item], benchmark: Benchmark, is_whole_selection: bool) -> RowCheck:
    rows = {sample.key: sample.row for sample in benchmark.samples}
    problems = [
        f"{item.sample.key}: its row {'differs from the' if item.sample.key in rows else 'is not in the selected'} "
        "dataset."
        for item in items
        if rows.get(item.sample.key) != item.sample.row
    ]
    recorded = {item.sample.key for item in items}
    for sample in benchmark.samples if is_whole_selection else ():
        if sample.key not in recorded and sample.language not in run.summary.not_attempted.get(sample.task, ()):
            problems.append(f"{sample.key}: the selection holds it, but the run leaves it out.")
    attempted = {(item.sample.task, item.sample.language) for item in items}
    offered = {(sample.task, sample.language) for sample in benchmark.samples}
    for task, languages in run.summary.not_attempted.items():
        fitting = sorted(language for other, language in offered - attempted if other == task)
        if not languages or (is_whole_selection and languages != fitting):
            problems.append(f"summary.json: not_attempted.{task} is not what the run leaves out of its selection.")
    return RowCheck({item.sample.task for item in items}, problems)


def against_hashes(run: Run, items: list[Item], hashes: Mapping[str, str]) -> RowCheck:
    """A card pins each samples file whole, so this reaches only the tasks that the run holds in full."""
    selection = Selection.from_description(run.summary.setup.selection)
    if selection is None or selection.language or selection.limit:
        return RowCheck(set(), [])
    by_task = defaultdict[str, list[dict[str, Any]]](list)
    for item in items:
        by_task[item.sample.task].append(item.sample.row)
    partial = {*run.summary.not_attempted, *([COMPOSITIONAL] if selection.without else [])}
    whole = [task for task in by_task if task in hashes and task not in partial]
    confirmed = {task for task in whole if _file_hash(by_task[task]) == hashes[task]}
    advice = "Pass --data to see which."
    problems = [
        f"{task}: its rows do not match the release's hash. {advice}" for task in whole if task not in confirmed
    ]
    return RowCheck(confirmed, problems)


def _file_hash(rows: list[dict[str, Any]]) -> str:
    """Of the rows written as the release writes them."""
    return hashlib.sha256("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()).hexdigest()
