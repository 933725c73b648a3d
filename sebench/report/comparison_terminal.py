"""What `compare` prints."""

from rich.console import Group as Stack
from rich.console import RenderableType
from rich.text import Text

from sebench.benchmarks.samples import short_name
from sebench.phrases import counted, visible
from sebench.report.causes import reason
from sebench.report.comparison import Comparison, Flip
from sebench.report.comparison_sheets import finding, method_note, published_sheet, run_sheets
from sebench.report.layout import Paragraph
from sebench.report.terminal import notes_list, sheet_table, signature_lines


def comparison_report(comparison: Comparison, flips: int) -> RenderableType:
    """`flips` is how many samples to list in each direction."""
    parts: list[RenderableType] = []
    for name in comparison.names[1:]:
        parts += [part for sheet in run_sheets(comparison, name) for part in (sheet_table(sheet), "")]
        for gained in (False, True):
            own = [flip for flip in comparison.flips if flip.name == name and flip.gained == gained]
            parts += _flips(comparison, own, flips) if own and flips else []
    if comparison.published:
        parts += [sheet_table(published_sheet(comparison)), ""]
    findings = [Paragraph(Text(visible(finding(comparison, name)), "bold")) for name in comparison.names[1:]]
    notes = notes_list([method_note(comparison), *comparison.notes])
    return Stack(*parts, *findings, *[""] * bool(findings), notes, signature_lines(comparison.signatures))


def _flips(comparison: Comparison, flips: list[Flip], limit: int) -> list[RenderableType]:
    gained, name = flips[0].gained, flips[0].name
    shown = flips if limit >= len(flips) else [flips[index * len(flips) // limit] for index in range(limit)]
    title = f"{name} {'won' if gained else 'lost'} {counted(len(flips), 'sample')}"
    more = f"; showing {len(shown)} (--flips N lists more)" if len(shown) < len(flips) else ""
    parts: list[RenderableType] = [Text.assemble((visible(title), "bold"), (more, "dim"))]
    for flip in shown:
        mark = ("+ ", "green") if gained else ("- ", "red")
        label = f"{short_name(flip.after.task)}/{visible(flip.after.sample_id)}"
        why = ("In A: " if gained else "") + visible(reason(flip.before if gained else flip.after, comparison.rules))
        parts += [Text.assemble(mark, label, no_wrap=True, overflow="ignore"), Paragraph(Text(why, "dim"), "    ")]
    return [*parts, ""]
