"""The functions behind the commands that read runs."""

from collections.abc import Iterable

from rich.console import Group as Stack
from rich.console import RenderableType
from rich.text import Text

from sebench.benchmarks.selection import Selection
from sebench.errors import SebenchError
from sebench.files import PathLike
from sebench.options import Names, Rules
from sebench.report.comparison.differences import Comparison, compare_runs
from sebench.report.comparison.systems import systems_report
from sebench.report.document import Report
from sebench.report.formats.terminal import Paragraph
from sebench.report.samples import search
from sebench.report.samples.causes import checked_rules
from sebench.report.samples.explanation import explain, explanation_record
from sebench.report.samples.fields import with_rows
from sebench.report.samples.terminal import sample_text
from sebench.report.tables.breakdown import breakdown
from sebench.report.tables.report import run_report
from sebench.report.wording import LANGUAGE_NAMES
from sebench.run.folder import as_run
from sebench.run.records import Run


def report_runs(
    *runs: Run | PathLike,
    by: Names = None,
    rules: Rules | None = None,
    measure: Names = None,
    task: Names = None,
    lang: str | None = None,
    common: bool = False,
    published: bool = False,
) -> Report:
    """One run's rates, by any fields; or, with several runs or any of the later options, a row for each system."""
    if not runs:
        raise SebenchError("Give one or more runs.")
    if len(runs) == 1 and not (measure or task or lang or published):
        return run_report(breakdown(as_run(runs[0]), by, rules))
    if by:
        raise SebenchError("--by splits one whole run. For a table of systems, narrow it with --task and --lang.")
    return systems_report(_selected(runs, task, lang), measure, rules, common, published)


def compare(
    *runs: Run | PathLike,
    common: bool = False,
    rules: Rules | None = None,
    published: bool = False,
    task: Names = None,
    lang: str | None = None,
) -> Comparison:
    """Each later run against the first, sample by sample."""
    comparison = compare_runs(_selected(runs, task, lang), common, rules, published)
    if language := Selection.parse(lang).language:
        comparison.notes.insert(0, f"Only the {LANGUAGE_NAMES[language]} samples are compared.")
    return comparison


def show_samples(
    run: Run | PathLike,
    sample_id: str | None = None,
    *,
    task: Names = None,
    lang: str | None = None,
    cause: Names = None,
    near: bool = False,
    limit: int = 0,
    rules: Rules | None = None,
) -> Report:
    """Why samples failed: one by its id, else those with a cause, else the failures. A limit of 0 is all."""
    run = as_run(run)
    rules, signature = checked_rules(rules or run.info.rules), run.summary.signature
    found = search.find_samples(run, rules, sample_id, task, lang, cause, near)
    shown = found[: limit or None] if near else search.spread(found, limit or len(found))
    explained = [explain(sample, entry, rules) for sample, entry in shown]
    if sample_id is None:
        parts: list[RenderableType] = [part for one in explained for part in (sample_text(one, in_full=False), "")]
        terminal: RenderableType = Stack(
            *parts, Paragraph(Text(search.tally(run, rules, found, len(shown), near, bool(cause))))
        )
    else:
        terminal = sample_text(explained[0], files=run.info.files.get(explained[0].sample.key))
    records = [explanation_record(one) | {"signature": signature} for one in explained]
    return Report(signatures={run.info.name: signature}, records=records, data=records, terminal=terminal)


def _selected(runs: Iterable[Run | PathLike], task: Names, lang: str | None) -> list[Run]:
    return [with_rows(run, search.selected_rows(run, task, lang)) for run in map(as_run, runs)]
