"""`sebench report`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Format = Literal["table", "markdown", "latex", "csv", "json", "html", "official"]


def report(
    folder: Annotated[Path, Argument(metavar="RUN", help="A folder that `sebench score` wrote.")],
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
) -> None:
    """Print or export a run's rates, and why samples failed, by any field."""
    from dataclasses import replace

    from msgspec import structs

    from sebench.cli import console
    from sebench.errors import SebenchError
    from sebench.report import saving
    from sebench.report.breakdown import breakdown
    from sebench.run.folder import load_run

    run, chosen = load_run(folder), kind or saving.format_of(out)
    if by and chosen in ("html", "official"):
        raise SebenchError(f"--format {chosen} has breakdowns of its own, so it takes no --by.")
    if chosen == "official":
        from sebench.report.official.export import export_official

        if rules == "corrected":
            raise SebenchError("--format official holds the verdicts of the official rules only. Leave out --rules.")
        out = export_official(run, out or folder / "eval_results")
    elif chosen == "html":
        from sebench.report.html import run_page

        out = out or folder / "report.html"
        led = replace(run, info=structs.replace(run.info, rules=rules or run.info.rules))
        saving.deliver(run_page(led, out, console.TerminalProgress()), out)
    elif chosen == "table":
        from sebench.report.terminal import run_report

        saving.display(run_report(run, breakdown(run, by, rules)), console.out, out)
    else:
        from sebench.report.exports import export_breakdown

        saving.deliver(export_breakdown(breakdown(run, by, rules), chosen), out)
    if out:
        console.say(f"Wrote {out}")
