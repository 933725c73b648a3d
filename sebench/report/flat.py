"""Results as flat records, for CSV and data frames. Rates run from 0 to 1."""

from typing import TYPE_CHECKING, Any

from sebench.report.breakdown import Breakdown, Group
from sebench.report.causes import RULES_LABELS, other_rules, verdicts
from sebench.report.published import PUBLISHED_LABEL
from sebench.run.records import OFFICIAL_LABEL, VERDICT_NAMES, Rate

if TYPE_CHECKING:
    from sebench.report.comparison import Comparison
    from sebench.report.explanation import Explanation

Record = dict[str, Any]
ALL = "all"
_CAUSE_COLUMNS = {"edit": "edit_missed", "words": "words_damaged", "both": "both_failed"}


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


def mean_record(table: Breakdown) -> list[Record]:
    if not (mean := table.mean):
        return []
    record = {"run": table.name, "rules": RULES_LABELS[table.rules], "task": "mean", "joint": mean.joint}
    other = {"other_rules": RULES_LABELS[other_rules(table.rules)], "other_joint": mean.other_joint}
    return [record | other | {"signature": table.signature, "mean_of": " ".join(mean.tasks)}]


def difference_records(comparison: "Comparison") -> list[Record]:
    base, signatures = comparison.names[0], comparison.signatures
    return [
        {
            "base": base,
            "run": contrast.name,
            "rules": RULES_LABELS[comparison.rules],
            "task": contrast.task or "mean",
            "verdict": verdict,
            "pairs": found.pairs,
            "sources": found.sources,
            "base_rate": found.base_rate,
            "rate": found.rate,
            "difference": found.difference,
            "low": found.interval[0],
            "high": found.interval[1],
            "p": found.p,
            "p_adjusted": found.p_adjusted,
            "significant": found.significant,
            "gained": found.gained,
            "lost": found.lost,
            "mean_of": None if contrast.task else " ".join(contrast.tasks),
            "base_signature": signatures[base],
            "signature": signatures[contrast.name],
        }
        for contrast in comparison.contrasts
        for verdict, found in contrast.differences.items()
    ]


def published_records(comparison: "Comparison") -> list[Record]:
    records: list[Record] = []
    for standing in comparison.published:
        place = {"task": standing.task, "subset": standing.subset or ALL, "language": standing.language}
        for verdict in VERDICT_NAMES:
            for name, own in standing.ours.items():
                result = {"verdict": verdict, "rate": getattr(own, verdict).rate, "source": "sebench"}
                records.append(
                    {"run": name, "rules": OFFICIAL_LABEL} | place | result | {"signature": comparison.signatures[name]}
                )
            for figure in standing.figures:
                if (rate := getattr(figure, verdict)) is not None:
                    result = {"verdict": verdict, "rate": rate, "source": figure.source}
                    records.append({"run": figure.system, "rules": PUBLISHED_LABEL} | place | result)
    return records


def explanation_record(one: "Explanation") -> Record:
    sample, own = one.sample, verdicts(one.sample, one.rules)
    missed = [f"{check.name} {check.value}, needs {check.needs}" for check in one.gates() if check.met is False]
    return (
        {"sample_id": sample.sample_id, "task": sample.task, "language": sample.language}
        | {"rules": RULES_LABELS[one.rules], "target": own.target, "preservation": own.preservation, "joint": own.joint}
        | {"cause": one.cause, "reason": one.reason, "instruction": one.instruction, "expected": one.expected}
        | {"heard": sample.heard, "missed": "; ".join(missed), "rationale": " ".join(one.rationales)}
        | {"disagreement": one.disagreement}
    )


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
