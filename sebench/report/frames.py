"""A run as a polars data frame."""

from collections.abc import Iterable

import msgspec
import polars as pl
from msgspec import UNSET

from sebench.benchmarks.edits import ASPECTS
from sebench.options import Rules
from sebench.report.document import Record, data_frame
from sebench.report.samples.causes import all_causes, changed_aspects, reason
from sebench.report.samples.explanation import named_measures, precise_columns
from sebench.report.samples.fields import anchors, field_value
from sebench.report.tables.breakdown import breakdown
from sebench.report.tables.report import breakdown_records
from sebench.run.records import VERDICT_NAMES, DatasetRow, Run, SampleResult

_BOOLEANS = (
    *VERDICT_NAMES,
    *(f"official_{name}" for name in VERDICT_NAMES),
    "precise",
    *(f"{a}_kept" for a in ASPECTS),
)
_TYPES = {
    **dict.fromkeys(_BOOLEANS, pl.Boolean),
    **dict.fromkeys(("cause", "heard", "output_hash"), pl.String),
    "reward": pl.Float64,
}


def samples_frame(run: Run) -> pl.DataFrame:
    """One row a sample: its verdicts, then the fields of its row and anchor, then its measures."""
    records = [_sample_record(*row) for row in run.rows]
    return data_frame(records).with_columns(pl.col(name).cast(kind) for name, kind in _TYPES.items())


def rates_frame(run: Run, by: str | Iterable[str] | None = None, rules: Rules | None = None) -> pl.DataFrame:
    """One row a task, or with `by` one for each task and value."""
    table = breakdown(run, by, rules)
    split = {group.task for group in table.groups if group.values and by}
    records = zip(table.groups, breakdown_records(table), strict=True)
    frame = data_frame([record for group, record in records if bool(group.values) == (group.task in split)])
    return (frame if by else frame.drop(table.by)).cast({pl.Null: pl.Float64})


def _sample_record(sample: SampleResult, entry: DatasetRow) -> Record:
    record: Record = {
        name: getattr(sample, name) for name in ("sample_id", "task", "language", "status", *VERDICT_NAMES)
    }
    record |= {f"official_{name}": getattr(sample.official, name) for name in VERDICT_NAMES}
    record |= precise_columns(sample) | {"reward": None if sample.reward is UNSET else sample.reward}
    record |= {"cause": next(iter(all_causes(sample, "corrected")), None), "reason": reason(sample, "corrected")}
    record["side_effects"] = " ".join(changed_aspects(sample, "corrected").values())
    record["official_reason"] = reason(sample, "official")
    record |= {"heard": sample.heard, "output_hash": sample.output_hash, "source_hash": entry.source_hash}
    for name, value in entry.row.items():
        if name not in ("anchor", "components"):
            record.setdefault(name, _scalar(value))
    for anchor in anchors(entry.row):
        for name, value in anchor.items():
            record.setdefault(name, field_value(sample, entry, name) if isinstance(value, str) else _scalar(value))
    for named in named_measures(sample):
        record.setdefault(named.name, _scalar(named.measure.value))
    return record


def _scalar(value: object) -> object:
    """Lists and objects become JSON text, since their shapes differ from row to row."""
    return msgspec.json.encode(value).decode() if isinstance(value, dict | list | tuple) else value
