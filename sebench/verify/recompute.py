"""Check a run's rows against the dataset's, and recompute every other line from its evidence."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from sebench.benchmarks.benchmark import Benchmark
from sebench.benchmarks.samples import COMPOSITIONAL
from sebench.benchmarks.selection import Selection
from sebench.benchmarks.speecheditbench.rows import parse_row
from sebench.errors import JudgeUnavailableError, RunError
from sebench.questions.question import Evidence, Question
from sebench.run.folder import as_written
from sebench.run.records import Run
from sebench.run.results import Item, Scored, score_item
from sebench.run.summary import rows_hash, summarise

_ABSENT = object()


class EvidenceIndex:
    def __init__(self, lines: list[Evidence]) -> None:
        self._lines = {_key(line.kind, line.question): line for line in lines}

    def find(self, question: Question[Any]) -> Evidence:
        """The line as a judge would have given it, so that whatever else it holds shows up as a difference."""
        fields = msgspec.to_builtins(question)
        if (line := self._lines.get(_key(question.kind, fields))) is None:
            raise JudgeUnavailableError(f"The evidence holds no such {question.kind}.")
        return Evidence(question.kind, line.judge, fields, plain(question.read(line)))


def _key(kind: str, question: dict[str, Any]) -> bytes:
    return msgspec.json.encode([kind, question], order="sorted")


def recorded_items(run: Run) -> list[Item]:
    items = []
    for result, row in zip(run.samples, run.dataset, strict=True):
        try:
            items.append(
                Item(parse_row(row.row), row, result.output_hash, builtin_judge=run.info.builtin_judge is True)
            )
        except ValueError as error:
            raise RunError(f"{result.key}: its row in dataset.jsonl is bad: {error}") from None
    return items


def recompute(run: Run, items: list[Item], evidence: EvidenceIndex) -> list[Scored]:
    scored = []
    for item in items:
        try:
            scored.append(score_item(item, evidence.find, run.summary.setup.diagnostics))
        except (ValueError, LookupError, ArithmeticError, TypeError) as error:  # the rules trust a judge's answers
            raise RunError(f"{item.sample.key}: its evidence is malformed: {error}") from None
    return scored


def disagreements(run: Run, items: list[Item], scored: list[Scored]) -> Iterator[str]:
    """Each way in which the run's files differ from what its evidence gives."""
    setup = run.summary.setup
    if rows_hash(run.dataset) != setup.rows_hash or any(
        differences(as_written(run.folder, "dataset.jsonl"), plain(run.dataset))
    ):
        yield "dataset.jsonl does not match the hash in the signature."
    if len({item.sample.key for item in items}) != len(items):
        yield "dataset.jsonl holds a sample twice."
    for item, recorded, one in zip(items, as_written(run.folder, "samples.jsonl"), scored, strict=True):
        for change in differences(recorded, plain(one.result)):
            yield f"{item.sample.key}: {change.describe('the evidence gives')}"
        for role, judge in one.judges.items():
            if judge != setup.judges.get(role):
                yield f"{item.sample.key}: its {role} evidence is from {judge}, which the signature does not name."
    for role in setup.judges.keys() - {role for one in scored for role in one.judges}:
        yield f"summary.json names a judge for {role}, which gave no evidence."
    summary = summarise([one.result for one in scored], run.dataset, setup, run.summary.not_attempted)
    for change in differences(as_written(run.folder, "summary.json"), plain(summary)):
        yield f"summary.json: {change.describe('the evidence gives')}"
    used = [msgspec.json.decode(line) for line in sorted({line for one in scored for line in one.evidence})]
    if any(differences(as_written(run.folder, "evidence.jsonl"), used)):
        yield "evidence.jsonl is not just the answers that the samples used, each once and in order."


@dataclass(frozen=True)
class Difference:
    path: str
    recorded: Any
    found: Any

    def describe(self, source: str) -> str:
        recorded, found = (
            "none" if value is _ABSENT else msgspec.json.encode(value).decode() for value in (self.recorded, self.found)
        )
        return f"{self.path} is {recorded}, but {source} {found}."


def differences(recorded: Any, found: Any, path: str = "") -> Iterator[Difference]:
    """Between two JSON values."""
    if isinstance(recorded, list) and isinstance(found, list) and len(recorded) == len(found):
        recorded, found = dict(enumerate(recorded)), dict(enumerate(found))
    if isinstance(recorded, dict) and isinstance(found, dict):
        for name in recorded | found:
            inner = f"{path}.{name}".removeprefix(".")
            yield from differences(recorded.get(name, _ABSENT), found.get(name, _ABSENT), inner)
    elif recorded != found or isinstance(recorded, bool) != isinstance(found, bool):
        yield Difference(path, recorded, found)


def plain(value: object) -> Any:
    return msgspec.json.decode(msgspec.json.encode(value))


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
    if selection.samples_file or selection.language or selection.limit:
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
