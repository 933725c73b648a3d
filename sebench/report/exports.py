"""A breakdown or a comparison in each format that is one file of text."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from sebench.report.breakdown import Breakdown
from sebench.report.causes import CAUSES, RULES_LABELS, other_rules, reason
from sebench.report.flat import (
    breakdown_records,
    difference_records,
    explanation_record,
    mean_record,
    published_records,
)
from sebench.report.markup import Document, csv_text, latex, markdown
from sebench.report.sheets import KEY, component_note, failure_sheet, mean_note, rates_sheet, split_note

if TYPE_CHECKING:
    from sebench.report.comparison import Comparison
    from sebench.report.explanation import Explanation

TextFormat = Literal["markdown", "latex", "csv", "json"]
_RAW_CONTROLS = re.compile(r"[\x7f-\x9f]")  # JSON may leave these unescaped, but a terminal obeys them


def export_breakdown(table: Breakdown, kind: TextFormat) -> str:
    if kind == "csv":
        return csv_text(breakdown_records(table) + mean_record(table))
    if kind == "json":
        return json_text(_breakdown_json(table))
    sheets = [sheet for sheet in (rates_sheet(table), failure_sheet(table)) if sheet.rows]
    components = "Comp.: components that pass." if component_note(table) else ""
    key = f"{KEY} {components}".rstrip() + " The interval is the joint's, and allows for rows that share a source."
    notes = [note for note in (key, mean_note(table), split_note(table), *table.notes) if note]
    document = Document(sheets, notes, table.judges, {table.name: table.signature})
    return markdown(document) if kind == "markdown" else latex(document)


def export_comparison(comparison: "Comparison", kind: TextFormat) -> str:
    from sebench.report.comparison_sheets import comparison_sheets, finding, method_note

    if kind == "csv":
        return csv_text(difference_records(comparison) + published_records(comparison))
    if kind == "json":
        return json_text(_comparison_json(comparison))
    findings = [finding(comparison, name) for name in comparison.names[1:]]
    notes = [note for note in (*findings, method_note(comparison), *comparison.notes) if note]
    judges = {role: judge for run in comparison.runs for role, judge in run.summary.setup.judges.items()}
    document = Document(comparison_sheets(comparison), notes, judges, comparison.signatures)
    return markdown(document) if kind == "markdown" else latex(document)


def export_samples(explanations: Iterable["Explanation"], signature: str, kind: Literal["csv", "json"]) -> str:
    records = [explanation_record(one) | {"signature": signature} for one in explanations]
    return csv_text(records) if kind == "csv" else json_text(records)


def json_text(value: object) -> str:
    text = msgspec.json.format(msgspec.json.encode(value), indent=2).decode()
    return _RAW_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"


def _breakdown_json(table: Breakdown) -> dict[str, Any]:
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
        "judges": table.judges,
        "by": table.by,
        "groups": groups,
        "mean": table.mean,
        "notes": table.notes,
    }


def _comparison_json(comparison: "Comparison") -> dict[str, Any]:
    flips = [
        {
            "run": flip.name,
            "task": flip.after.task,
            "sample_id": flip.after.sample_id,
            "gained": flip.gained,
            "reason": reason(flip.before if flip.gained else flip.after, comparison.rules),
        }
        for flip in comparison.flips
    ]
    return {
        "base": comparison.names[0],
        "rules": RULES_LABELS[comparison.rules],
        "signatures": comparison.signatures,
        "samples": len(comparison.keys),
        "differences": difference_records(comparison),
        "flips": flips,
        "published": published_records(comparison),
        "notes": comparison.notes,
    }
