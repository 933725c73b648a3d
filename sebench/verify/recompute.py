"""Recompute every verdict and rate from a run's evidence."""

from collections.abc import Iterator
from typing import Any

import msgspec

from sebench.dataset.rows import parse_row
from sebench.errors import JudgeUnavailableError, RunError
from sebench.measures.measure import Measure
from sebench.measures.question import Evidence, Question
from sebench.run.records import VERDICT_NAMES, Run, SampleResult
from sebench.run.results import Entry, score_entry
from sebench.run.summary import rows_hash, summarise


class EvidenceIndex:
    def __init__(self, lines: list[Evidence]) -> None:
        self._lines: dict[bytes, Evidence] = {}
        self.conflicts = [
            line for line in lines if self._lines.setdefault(_key(line.kind, line.question), line) != line
        ]

    def find(self, question: Question[Any]) -> Evidence:
        line = self._lines.get(_key(question.kind, msgspec.to_builtins(question)))
        if line is None:
            raise JudgeUnavailableError(f"The evidence holds no such {question.kind}.")
        return line


def _key(kind: str, question: dict[str, Any]) -> bytes:
    return msgspec.json.encode([kind, question], order="sorted")


def recorded_entries(run: Run) -> list[Entry]:
    entries = []
    for result, row in zip(run.samples, run.dataset, strict=True):
        try:
            sample = parse_row(row.row)
        except ValueError as error:
            raise RunError(f"{result.key}: its row in dataset.jsonl is bad: {error}") from None
        entries.append(Entry(sample, row, result.output_hash, "is unreadable" if result.status == "unreadable" else ""))
    return entries


def recompute(run: Run, entries: list[Entry], evidence: EvidenceIndex) -> Iterator[str]:
    """Each way in which the run differs from what its evidence gives."""
    setup, results = run.summary.setup, []
    yield from (f"evidence.jsonl gives two answers to one {line.kind} question." for line in evidence.conflicts)
    if rows_hash(run.dataset) != setup.rows_hash:
        yield "dataset.jsonl does not match the hash in the signature."
    if len({entry.sample.key for entry in entries}) != len(entries):
        yield "dataset.jsonl holds a sample twice."
    for entry, recorded in zip(entries, run.samples, strict=True):
        try:
            scored = score_entry(entry, evidence.find, setup.diagnostics)
        except msgspec.ValidationError as error:
            raise RunError(f"{recorded.key}: its evidence is malformed: {error}") from None
        results.append(scored.result)
        for change in differences(_facts(recorded, scored.result), _facts(scored.result, recorded)):
            yield f"{recorded.key}: {change.format('the evidence gives')}"
        for role, judge in scored.judges.items():
            if judge != setup.judges.get(role):
                yield f"{recorded.key}: its {role} evidence is from {judge}, which the signature does not name."
    summary = summarise(results, run.dataset, setup, run.summary.not_attempted)
    for change in differences(_plain(run.summary), _plain(summary)):
        yield f"summary.json: {change.format('the evidence gives')}"


class Difference(msgspec.Struct, frozen=True):
    path: str
    recorded: Any
    found: Any

    def format(self, source: str) -> str:
        recorded, found = (msgspec.json.encode(value).decode() for value in (self.recorded, self.found))
        return f"{self.path} is {recorded}, but {source} {found}."


def differences(recorded: Any, found: Any, path: str = "") -> Iterator[Difference]:
    if isinstance(recorded, dict) and isinstance(found, dict):
        for name in recorded | found:
            yield from differences(recorded.get(name), found.get(name), f"{path}.{name}".removeprefix("."))
    elif recorded != found:
        yield Difference(path, recorded, found)


def verdicts_of(result: SampleResult) -> dict[str, Any]:
    return {
        **{name: getattr(result, name) for name in VERDICT_NAMES},
        "official": _plain(result.official),
        "components": {part.component_type: [part.target, part.official] for part in result.components},
    }


def _facts(result: SampleResult, other: SampleResult) -> dict[str, Any]:
    """What must agree. Wording, and which measures are listed, may change between releases."""
    measures, theirs = _measures(result), _measures(other)
    return verdicts_of(result) | {
        "sample": [result.key, result.language],
        "status": result.status,
        "heard": result.heard,
        "official_unscored": result.official_unscored,
        "measures": {name: _plain(measure.value) for name, measure in measures.items() if name in theirs},
    }


def _measures(result: SampleResult) -> dict[str, Measure]:
    parts = result.components
    return result.measures | {f"{p.component_type}.{name}": one for p in parts for name, one in p.measures.items()}


def _plain(value: object) -> Any:
    return msgspec.json.decode(msgspec.json.encode(value))
