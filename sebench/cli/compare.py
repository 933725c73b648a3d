"""`sebench compare`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from sebench.cli import options
from sebench.cli.report import ComparisonFormat, deliver


def compare(
    folders: Annotated[list[Path], Argument(metavar="RUN...", help="Each later run is set against the first.")],
    common: Annotated[bool, Option("--common", help="Compare the samples that all the runs have.")] = False,
    published: Annotated[bool, Option("--published", help="Add published figures; one run is then enough.")] = False,
    rules: Annotated[
        Literal["corrected", "official"], Option("--rules", case_sensitive=False, help="Which verdicts to compare.")
    ] = "corrected",
    flips: Annotated[int, Option("--flips", min=0, metavar="N", help="Flipped samples to list, each way.")] = 3,
    kind: Annotated[
        ComparisonFormat | None,
        Option("--format", case_sensitive=False, help="Default: what the ending of --out implies, else table."),
    ] = None,
    out: Annotated[Path | None, Option("--out", help="A file. Default: stdout; html goes inside the last RUN.")] = None,
    task: options.Tasks = None,
    lang: options.Lang = None,
) -> None:
    """Is one system really better? Paired differences, with intervals, a test and the samples that flipped."""
    from sebench.report import api
    from sebench.report.comparison.tables import report_comparison

    comparison = api.compare(*folders, common=common, rules=rules, published=published, task=task, lang=lang)
    deliver(report_comparison(comparison, flips), kind, out)
