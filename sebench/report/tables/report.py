"""The report of one run."""

from rich.console import Group as Stack

from sebench.benchmarks.edits import ASPECTS
from sebench.report.document import Record, Report
from sebench.report.formats.terminal import plain_report
from sebench.report.samples.causes import CAUSES, RULES_LABELS, other_rules
from sebench.report.tables.breakdown import Breakdown, Group
from sebench.report.tables.notes import absent_note, builtin_offer, run_notes, transcripts_note
from sebench.report.tables.rates import (
    LONG_KEY,
    component_note,
    failure_table,
    kept_table,
    mean_note,
    means_tables,
    rates_table,
)
from sebench.report.tables.terminal import RatesTable
from sebench.report.wording import ALL
from sebench.run.records import VERDICT_NAMES, Mean, Rate

_CAUSE_COLUMNS = {"edit": "edit_missed", "words": "words_damaged", "both": "both_failed"}


def run_report(table: Breakdown) -> Report:
    run, signatures = table.run, {table.name: table.signature}
    details = [one for one in (failure_table(table), kept_table(table), *means_tables(table)) if one.rows]
    notes = [note for note in (LONG_KEY, mean_note(table), component_note(table), *run_notes(run, table.rules)) if note]
    said_by_run = absent_note(run), transcripts_note(run)
    facts = [note for note in (*notes, builtin_offer(run)) if note not in said_by_run]
    return Report(
        signatures=signatures,
        judges=run.summary.setup.judges,
        tables=[rates_table(table), *details],
        notes=notes,
        records=breakdown_records(table) + _mean_record(table),
        data=_json(table),
        terminal=Stack(RatesTable(table), plain_report(details, facts, signatures, run.info.notes)),
        subject=table,
    )


def breakdown_records(table: Breakdown) -> list[Record]:
    """A field is `all` in the record of a whole task."""
    records = []
    for group in table.groups:
        figures = _figures(group, table)
        taken = {"run", "rules", "signature", *figures}
        values = {f"by_{name}" if name in taken else name: group.values.get(name, ALL) for name in table.by}
        records.append(
            {"run": table.name, "rules": RULES_LABELS[table.rules], "task": group.task}
            | values
            | figures
            | {"signature": table.signature}
        )
    return records


def _mean_record(table: Breakdown) -> list[Record]:
    if not (mean := table.mean):
        return []
    record = {"run": table.name, "rules": RULES_LABELS[table.rules], "task": "mean", "joint": mean.joint}
    record["precise"] = None if mean.precise_is_ceiling else mean.precise
    other = {"other_rules": RULES_LABELS[other_rules(table.rules)], "other_joint": mean.other_joint}
    return [record | other | {"signature": table.signature, "mean_of": " ".join(mean.tasks)}]


def _figures(group: Group, table: Breakdown) -> Record:
    record: Record = {"samples": group.samples}
    for name in (*VERDICT_NAMES, "component"):
        record |= rate_columns(name, getattr(group.rates, name))
    record |= {"other_rules": RULES_LABELS[other_rules(table.rules)], "other_joint": group.other_joint.rate}
    record["differ"] = group.differ
    for found in ("edit", "words", "both", "missing", "unreadable"):
        record[_CAUSE_COLUMNS.get(found, found)] = group.causes[found]
    record |= rate_columns("precise", group.corrected.precise or None)
    for aspect in ASPECTS:
        record |= rate_columns(f"{aspect}_kept", (group.corrected.kept or {}).get(aspect))
    if table.judged:
        judged = None if group.values else table.judged.get(group.task)
        for name in ("target", "joint"):
            record |= rate_columns(f"judged_{name}", getattr(judged.rates, name) if judged else None)
    for name, mean in (group.corrected.means or {}).items():
        record |= mean_columns(name, mean)
    return record


def rate_columns(name: str, rate: Rate | None) -> Record:
    low, high = rate.interval if rate and rate.interval else (None, None)
    counts = {f"{name}_{part}": getattr(rate, part, None) for part in ("passed", "total", "unscored")}
    return {name: rate.rate if rate else None, f"{name}_low": low, f"{name}_high": high} | counts


def mean_columns(name: str, mean: Mean | None) -> Record:
    low, high = mean.interval if mean and mean.interval else (None, None)
    return {name: mean and mean.value, f"{name}_low": low, f"{name}_high": high, f"{name}_count": mean and mean.count}


def _json(table: Breakdown) -> Record:
    groups = [
        {"task": group.task, "values": group.values, "samples": group.samples}
        | {name: getattr(group.rates, name) for name in (*VERDICT_NAMES, "component")}
        | {name: getattr(group.corrected, name) or None for name in ("precise", "kept", "means")}
        | {"other_joint": group.other_joint, "differ": group.differ}
        | {"causes": {found: group.causes[found] for found in CAUSES}}
        for group in table.groups
    ]
    return {
        "run": table.name,
        "signature": table.signature,
        "rules": RULES_LABELS[table.rules],
        "other_rules": RULES_LABELS[other_rules(table.rules)],
        "judges": table.run.summary.setup.judges,
        "by": table.by,
        "groups": groups,
        "judged": {task: group.rates for task, group in table.judged.items()},
        "mean": table.mean,
        "notes": run_notes(table.run, table.rules),
    }
