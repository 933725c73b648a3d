"""The report of one run."""

import msgspec

from sebench.report.document import Record, Report
from sebench.report.samples.causes import CAUSES, RULES_LABELS, other_rules
from sebench.report.tables.breakdown import Breakdown, Group
from sebench.report.tables.notes import run_notes
from sebench.report.tables.rates import KEY, component_note, failure_table, mean_note, rates_table, split_note
from sebench.report.tables.terminal import full_table
from sebench.report.wording import ALL
from sebench.run.records import VERDICT_NAMES, Rate

_CAUSE_COLUMNS = {"edit": "edit_missed", "words": "words_damaged", "both": "both_failed"}


def run_report(table: Breakdown) -> Report:
    components = "Comp.: components that pass." if component_note(table) else ""
    key = f"{KEY} {components}".rstrip() + " The interval is the joint's, and allows for rows that share a source."
    return Report(
        signatures={table.name: table.signature},
        judges=table.run.summary.setup.judges,
        tables=[one for one in (rates_table(table), failure_table(table)) if one.rows],
        notes=[note for note in (key, mean_note(table), split_note(table), *run_notes(table.run)) if note],
        records=breakdown_records(table) + _mean_record(table),
        data=_json(table),
        terminal=full_table(table),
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
    other = {"other_rules": RULES_LABELS[other_rules(table.rules)], "other_joint": mean.other_joint}
    return [record | other | {"signature": table.signature, "mean_of": " ".join(mean.tasks)}]


def _figures(group: Group, table: Breakdown) -> Record:
    record: Record = {"samples": group.samples}
    for name in (*VERDICT_NAMES, "component"):
        record |= _rate_columns(name, getattr(group.rates, name))
    record |= {"other_rules": RULES_LABELS[other_rules(table.rules)], "other_joint": group.other_joint.rate}
    record["differ"] = group.differ
    for found in ("edit", "words", "both", "missing", "unreadable"):
        record[_CAUSE_COLUMNS.get(found, found)] = group.causes[found]
    return record


def _rate_columns(name: str, rate: Rate | None) -> Record:
    low, high = rate.interval if rate and rate.interval else (None, None)
    counts = {f"{name}_{part}": getattr(rate, part, None) for part in ("passed", "total", "unscored")}
    return {name: rate.rate if rate else None, f"{name}_low": low, f"{name}_high": high} | counts


def _json(table: Breakdown) -> Record:
    groups = [
        {"task": group.task, "values": group.values, "samples": group.samples}
        | msgspec.structs.asdict(group.rates)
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
        "mean": table.mean,
        "notes": run_notes(table.run),
    }
