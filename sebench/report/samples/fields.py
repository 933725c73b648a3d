"""Read any field of a row, its anchor or its components' anchors by one name."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from sebench.benchmarks.samples import COMPOSITIONAL
from sebench.errors import SebenchError
from sebench.options import Names
from sebench.run.records import DatasetRow, Run, SampleResult, ScoredRow

ALIASES = {
    "lang": "language",
    "corpus": "source_dataset",
    "dataset": "source_dataset",
    "combination": "combo_type",
    "emotion": "target_emotion",
    "style": "target_style",
}
MAX_LISTED_VALUES = 50  # a field with more values than this names rows, and is not worth suggesting


def field_value(sample: SampleResult, entry: DatasetRow, name: str) -> str | None:
    """None where the row has no such field. Components that each have it are joined by `+`."""
    if name in ("language", "status", "heard", "reason"):
        return getattr(sample, name) or None
    row, inner = entry.row, name.removeprefix("anchor.")
    if (value := row.get(name)) is not None:
        return _as_text(value)
    found = [_as_text(value) for anchor in anchors(row) if (value := anchor.get(inner)) is not None]
    return "+".join(found) if found else None


def field_names(run: Run, asked: str | Iterable[str] | None) -> tuple[str, ...]:
    """The fields that a user asked for, listed or joined by commas. Every table is already by task."""
    return tuple(dict.fromkeys(_resolve(run, name) for name in split_names(asked) if name != "task"))


def split_names(names: Names) -> list[str]:
    joined = names if isinstance(names, str) else ",".join(names or ())
    return joined.lower().replace("-", "_").replace(",", " ").split()


def with_rows(run: Run, rows: Sequence[ScoredRow]) -> Run:
    """Its summary still describes the whole run."""
    return replace(run, samples=[sample for sample, _ in rows], dataset=[entry for _, entry in rows])


def useful_fields(run: Run) -> list[str]:
    """The fields that split this run into a readable number of groups."""
    values: dict[str, set[str]] = {"language": set(), "status": set()}
    for entry in run.dataset:
        for holder in (entry.row, *anchors(entry.row)):
            for name, value in holder.items():
                if isinstance(value, str | int) and len(seen := values.setdefault(name, set())) <= MAX_LISTED_VALUES:
                    seen.add(str(value))
    skipped = ("_id", "_path", "_wav", "transcript", "instruction", "_original", "_target", "_after", "task")
    return sorted(
        name for name, seen in values.items() if len(seen) <= MAX_LISTED_VALUES and not name.endswith(skipped)
    )


def anchors(row: dict[str, Any]) -> Iterator[dict[str, Any]]:
    holders = row["components"] if row.get("task") == COMPOSITIONAL else (row,)
    return (holder["anchor"] for holder in holders if holder.get("anchor"))


def _resolve(run: Run, name: str) -> str:
    for candidate in (name, ALIASES.get(name, name)):
        if any(field_value(*row, candidate) is not None for row in run.rows):
            return candidate
    known = useful_fields(run)
    hint = "".join(f" Did you mean {close}?" for close in get_close_matches(name, known, n=1))
    raise SebenchError(f"No row of this run has a field {name!r}.{hint} Its fields include: {', '.join(known)}.")


def _as_text(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
