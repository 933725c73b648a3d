"""The formats that need a whole run, and go inside its folder by default."""

from dataclasses import replace
from pathlib import Path

from msgspec import structs

from sebench.errors import SebenchError
from sebench.progress import Progress
from sebench.report.comparison.differences import Comparison
from sebench.report.comparison.systems import Systems
from sebench.report.document import Report
from sebench.report.formats.markup import plain_html
from sebench.report.formats.saving import save_text
from sebench.report.html import comparison_page, run_page
from sebench.report.official.export import export_official
from sebench.report.tables.breakdown import Breakdown
from sebench.run.records import Run


def write_html(report: Report, out: Path | None, progress: Progress) -> Path:
    if isinstance(comparison := report.subject, Comparison):
        out = out or comparison.runs[-1].folder / "comparison.html"
        return save_text(comparison_page(comparison, out, progress), out)
    if isinstance(systems := report.subject, Systems):
        return save_text(plain_html(report), out or systems.runs[-1].folder / "systems.html")
    run = _whole_run(report, "html")
    out = out or run.folder / "report.html"
    return save_text(run_page(report, out, progress), out)


def write_official(report: Report, out: Path | None, _progress: Progress) -> Path:
    run = _whole_run(report, "official")
    return export_official(run, out or run.folder / "eval_results")


def _whole_run(report: Report, format: str) -> Run:
    """Led by the report's rules."""
    if not isinstance(table := report.subject, Breakdown):
        raise SebenchError(f"--format {format} is for the plain report of one whole run.")
    if table.asked:
        raise SebenchError(f"--format {format} has breakdowns of its own, so it takes no --by.")
    return replace(table.run, info=structs.replace(table.run.info, rules=table.rules))
