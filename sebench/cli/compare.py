"""`sebench compare`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option


def compare(
    folders: Annotated[list[Path], Argument(metavar="RUN...", help="Each later run is set against the first.")],
    common: Annotated[bool, Option("--common", help="Compare the samples that all the runs have.")] = False,
    published: Annotated[bool, Option("--published", help="Add published figures; one run is then enough.")] = False,
    rules: Annotated[
        Literal["corrected", "official"], Option("--rules", case_sensitive=False, help="Which verdicts to compare.")
    ] = "corrected",
    flips: Annotated[int, Option("--flips", min=0, metavar="N", help="Flipped samples to list, each way.")] = 3,
    kind: Annotated[
        Literal["table", "markdown", "latex", "csv", "json", "html"] | None,
        Option("--format", case_sensitive=False, help="Default: what the ending of --out implies, else table."),
    ] = None,
    out: Annotated[Path | None, Option("--out", help="A file. Default: stdout; html goes inside the last RUN.")] = None,
) -> None:
    """Is one system really better? Paired differences, with intervals, a test and the samples that flipped."""
    from sebench.cli import console
    from sebench.report import saving
    from sebench.report.comparison import compare_runs
    from sebench.run.folder import load_run

    comparison = compare_runs([load_run(folder) for folder in folders], common, rules, published)
    chosen = kind or saving.format_of(out)
    if chosen == "html":
        from sebench.report.html import comparison_page

        out = out or folders[-1] / "comparison.html"
        saving.deliver(comparison_page(comparison, out, console.TerminalProgress()), out)
    elif chosen == "table":
        from sebench.report.comparison_terminal import comparison_report

        saving.display(comparison_report(comparison, flips), console.out, out)
    else:
        from sebench.report.exports import export_comparison

        saving.deliver(export_comparison(comparison, chosen), out)
    if out:
        console.say(f"Wrote {out}")
