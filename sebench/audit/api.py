"""The functions behind `sebench audit`."""

from collections.abc import Iterable
from pathlib import Path

from sebench.audit.agreement import Audit, agreement
from sebench.audit.answers import read_answers
from sebench.audit.page import blind_page, draw
from sebench.benchmarks.selection import Selection
from sebench.files import PathLike
from sebench.options import Names, Rules
from sebench.progress import Progress
from sebench.report.formats.saving import save_text
from sebench.run.folder import as_run
from sebench.run.records import Run, SampleResult


def audit_page(
    run: Run | PathLike,
    out: PathLike = "audit.html",
    *,
    size: int = 80,
    seed: int = 0,
    task: Names = None,
    lang: str | None = None,
    progress: Progress | None = None,
) -> list[SampleResult]:
    """Write a blind page for listeners, and return the samples that were drawn for it."""
    run = as_run(run)
    drawn = draw(run, size, seed, Selection.parse(lang, task))
    save_text(blind_page(run, drawn, progress), Path(out))
    return [sample for sample, _ in drawn]


def audit_answers(
    run: Run | PathLike,
    answers: Iterable[PathLike],
    *,
    rules: Rules | None = None,
    task: Names = None,
    lang: str | None = None,
) -> Audit:
    """How far the listeners agree with the run. `answers` holds one saved file for each."""
    run, selection = as_run(run), Selection.parse(lang, task)
    return agreement(run, read_answers([*map(Path, answers)], run), rules, selection)
