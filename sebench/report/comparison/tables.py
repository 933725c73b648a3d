"""The report of a comparison: its tables, its finding, and the samples that flipped."""

from rich.console import Group as Stack
from rich.console import RenderableType
from rich.text import Text

from sebench.benchmarks.samples import short_name
from sebench.phrases import counted, listed, visible
from sebench.report.comparison.differences import Comparison, Flip, TaskDifferences, difference_records
from sebench.report.comparison.published import published_records, published_table
from sebench.report.document import Record, Report, Table, TableRow
from sebench.report.formats.terminal import Paragraph, notes_list, signature_lines, titled_table
from sebench.report.samples.causes import RULES_LABELS
from sebench.report.wording import NO_VALUE, p_text, percent, points
from sebench.run.records import VerdictName
from sebench.stats import ALPHA, Difference


def report_comparison(comparison: Comparison, flips: int = 3) -> Report:
    """`flips` is how many samples the terminal lists in each direction."""
    findings = [finding(comparison, name) for name in comparison.names[1:]]
    differences = difference_records(comparison)
    published = published_records(comparison.published, comparison.signatures)
    return Report(
        signatures=comparison.signatures,
        judges={role: judge for run in comparison.runs for role, judge in run.summary.setup.judges.items()},
        tables=comparison_tables(comparison),
        notes=[note for note in (*findings, method_note(comparison), *comparison.notes) if note],
        records=differences + published,
        data={
            "base": comparison.names[0],
            "rules": RULES_LABELS[comparison.rules],
            "signatures": comparison.signatures,
            "samples": len(comparison.keys),
            "differences": differences,
            "flips": [_flip_record(flip) for flip in comparison.flips],
            "published": published,
            "notes": comparison.notes,
        },
        terminal=_terminal(comparison, flips),
        subject=comparison,
    )


def comparison_tables(comparison: Comparison) -> list[Table]:
    tables = [table for name in comparison.names[1:] for table in run_tables(comparison, name)]
    return tables + ([published_table(comparison.published)] if comparison.published else [])


def run_tables(comparison: Comparison, name: str) -> list[Table]:
    """One run against the base: the joint, then the two verdicts behind it."""
    rows = [row for row in comparison.rows if row.name == name]
    setting = f"(%) of {comparison.names[0]} (A) and {name} (B), under {RULES_LABELS[comparison.rules]}"
    joint = Table(
        f"Joint success {setting}",
        ["Task", "n", "A", "B", "B - A", "95% CI", "adj. p ", "Won", "Lost"],
        [_line(row, _joint_cells(row.differences.get("joint"))) for row in rows],
    )
    halves = Table(
        f"Target and preservation {setting}",
        ["Task", "Target\nA", "B", "B - A", "adj. p ", "Preserv.\nA", "B", "B - A", "adj. p "],
        [_line(one, _half_cells(one, "target") + _half_cells(one, "preservation")) for one in rows],
    )
    return [joint, halves]


def finding(comparison: Comparison, name: str) -> str:
    """The answer to "is it really better?", in a sentence."""
    joints = {
        short_name(row.task) if row.task else "the mean over tasks": found
        for row in comparison.rows
        if row.name == name and (found := row.differences.get("joint"))
    }
    base = comparison.names[0]
    if not joints:
        return f"No sample has a joint verdict in both {name} and {base}."
    if not any(found.gained or found.lost for found in joints.values()):
        return f"No difference: {name} and {base} have the same joint verdict on every sample compared."
    better = [label for label, found in joints.items() if found.significant and found.difference > 0]
    worse = [label for label, found in joints.items() if found.significant and found.difference < 0]
    claims = [f"{word} on {listed(labels)}" for word, labels in (("better", better), ("worse", worse)) if labels]
    if not claims:
        widest = max(joints.values(), key=lambda found: found.pairs)
        basis = f"{counted(widest.pairs, 'sample')} from {counted(widest.sources, 'source')}"
        return f"On {basis}, no difference in joint success between {name} and {base} is significant."
    return f"Against {base}, the joint success of {name} is significantly {', and '.join(claims)}."


def method_note(comparison: Comparison) -> str:
    if not (tests := sum(len(row.differences) for row in comparison.rows)):
        return ""
    return (
        f"p is from a paired sign-flip test over sources, adjusted for {counted(tests, 'test')} (weighted Holm); "
        f"* marks {ALPHA} or less. Intervals are not adjusted. Won and Lost count what only B, or only A, passes."
    )


def _line(row: TaskDifferences, figures: list[str]) -> TableRow:
    label = short_name(row.task) if row.task else f"mean of {len(row.tasks)}"
    return TableRow([label, *figures], ruled=row.task is None)


def _joint_cells(found: Difference | None) -> list[str]:
    if found is None:
        return ["0", *[NO_VALUE] * 3, "unscored", "", "", ""]
    *rates, p = _figures(found)
    interval = " to ".join(map(points, found.interval))
    return [f"{found.pairs:,}", *rates, interval, p, f"{found.gained:,}", f"{found.lost:,}"]


def _half_cells(row: TaskDifferences, verdict: VerdictName) -> list[str]:
    found = row.differences.get(verdict)
    return _figures(found) if found else [*[NO_VALUE] * 3, ""]


def _figures(found: Difference) -> list[str]:
    p = p_text(found.p_adjusted) + ("*" if found.significant else " ")
    return [percent(found.base_rate), percent(found.rate), points(found.difference), p]


def _terminal(comparison: Comparison, flips: int) -> RenderableType:
    parts: list[RenderableType] = []
    for name in comparison.names[1:]:
        parts += [part for table in run_tables(comparison, name) for part in (titled_table(table), "")]
        for gained in (False, True):
            own = [flip for flip in comparison.flips if flip.name == name and flip.gained == gained]
            parts += _flips(own, flips) if own and flips else []
    if comparison.published:
        parts += [titled_table(published_table(comparison.published)), ""]
    findings = [Paragraph(Text(visible(finding(comparison, name)), "bold")) for name in comparison.names[1:]]
    notes = notes_list([method_note(comparison), *comparison.notes])
    return Stack(*parts, *findings, *[""] * bool(findings), notes, signature_lines(comparison.signatures))


def _flips(flips: list[Flip], limit: int) -> list[RenderableType]:
    gained, name = flips[0].gained, flips[0].name
    shown = flips if limit >= len(flips) else [flips[index * len(flips) // limit] for index in range(limit)]
    title = f"{name} {'won' if gained else 'lost'} {counted(len(flips), 'sample')}"
    more = f"; showing {len(shown)} (--flips N lists more)" if len(shown) < len(flips) else ""
    parts: list[RenderableType] = [Text.assemble((visible(title), "bold"), (more, "dim"))]
    for flip in shown:
        mark = ("+ ", "green") if gained else ("- ", "red")
        label = f"{short_name(flip.after.task)}/{visible(flip.after.sample_id)}"
        why = ("In A: " if gained else "") + visible(flip.reason)
        parts += [Text.assemble(mark, label, no_wrap=True, overflow="ignore"), Paragraph(Text(why, "dim"), "    ")]
    return [*parts, ""]


def _flip_record(flip: Flip) -> Record:
    sample = {"task": flip.after.task, "sample_id": flip.after.sample_id}
    return {"run": flip.name} | sample | {"gained": flip.gained, "reason": flip.reason}
