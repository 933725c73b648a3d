"""`sebench report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from sebench.cli import options
from sebench.errors import SebenchError
from sebench.report.formats.table import FORMATS, format_of

if TYPE_CHECKING:
    from sebench.report.document import Report

    Format = str
    ComparisonFormat = str
else:
    Format = Literal[tuple(FORMATS)]
    ComparisonFormat = Literal[tuple(name for name, one in FORMATS.items() if not one.one_run_only)]

_SYSTEMS = "A table of systems"
_MEASURES = (
    "Such as joint, precise, voice, word_error or voice_similarity. One gives a column for each task, "
    "and several a column each."
)


def report(
    folders: Annotated[
        list[Path], Argument(metavar="RUN...", help="Folders that `sebench score` wrote. Several give a row each.")
    ],
    by: Annotated[
        list[str] | None,
        Option("--by", metavar="FIELDS", help="Fields of the row or anchor, such as edit_type, emotion or corpus."),
    ] = None,
    rules: Annotated[
        Literal["corrected", "official"] | None,
        Option("--rules", case_sensitive=False, help="Which verdicts lead. Default: those the run was scored with."),
    ] = None,
    kind: Annotated[
        Format | None,
        Option("--format", case_sensitive=False, help="Default: what the ending of --out implies, else table."),
    ] = None,
    out: Annotated[
        Path | None,
        Option("--out", help="A file, or for official a folder. Default: stdout; html and official go inside RUN."),
    ] = None,
    measure: Annotated[
        list[str] | None, Option("--measure", metavar="NAMES", help=_MEASURES, rich_help_panel=_SYSTEMS)
    ] = None,
    published: Annotated[
        bool, Option("--published", help="Add published rows; the official rules then lead.", rich_help_panel=_SYSTEMS)
    ] = False,
    common: Annotated[
        bool, Option("--common", help="Use the samples that all the runs have.", rich_help_panel=_SYSTEMS)
    ] = False,
    task: options.Tasks = None,
    lang: options.Lang = None,
) -> None:
    """Print or export one run's rates by any field, or one table of several systems."""
    from sebench.report.api import report_runs

    if kind == "official" and rules == "corrected":
        raise SebenchError("--format official holds the verdicts of the official rules only. Leave out --rules.")
    found = report_runs(
        *folders, by=by, rules=rules, measure=measure, task=task, lang=lang, common=common, published=published
    )
    deliver(found, kind, out)


def deliver(report: Report, kind: str | None, out: Path | None) -> None:
    from sebench.cli import console

    kind = kind or format_of(out)
    if out or FORMATS[kind].write:
        console.say(f"Wrote {report.write(out, kind, console.TerminalProgress())}")
    elif kind == "table":
        console.out.print(report.terminal, crop=False)
    else:
        console.print_text(report.text(kind))
