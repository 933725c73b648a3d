"""`sebench verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from sebench.cli.options import shared
from sebench.options import LANGUAGE_MODEL, LOCAL_JUDGES

if TYPE_CHECKING:
    from sebench.verify.verification import Verification

_PROBLEMS_SHOWN = 30


@shared("data", "samples", *LOCAL_JUDGES, *LANGUAGE_MODEL)
def verify(
    run: Annotated[Path, Argument(help="The run folder.")],
    outputs: Annotated[Path, Argument(help="The audio that it scored.")],
    remeasure: Annotated[str, Option(metavar="N|all", help="Rerun the local judges on this many samples.")] = "0",
    rejudge: Annotated[int, Option(metavar="N", min=0, help="Ask the language model again about N samples.")] = 0,
    seed: Annotated[int | None, Option(help="Draws those samples. Default: a fresh one, which is printed.")] = None,
    **options: Any,
) -> None:
    """Recompute a run from its evidence and the audio, with no model, key or network."""
    from sebench import api

    if remeasure != "all" and not remeasure.isdecimal():
        raise typer.BadParameter("give a number of samples, or all.", param_hint="--remeasure")
    count: int | Literal["all"] = "all" if remeasure == "all" else int(remeasure)
    verification = api.verify_run(run, outputs, remeasure=count, rejudge=rejudge, seed=seed, **options)
    _print(verification)
    raise typer.Exit(0 if verification.passed else 1)


def _print(verification: Verification) -> None:
    from rich import box
    from rich.table import Table

    from sebench.benchmarks.samples import short_name
    from sebench.cli.console import out
    from sebench.phrases import counted, visible

    table = Table("Task", "Rows", box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 1, 0, 0))
    for heading in ("Recomputed", "Remeasured", "Measures\non trust", "Rejudged", "Judgments\non trust"):
        table.add_column(heading, justify="right")
    for task, checks in verification.tasks.items():
        counts = (checks.recomputed, checks.remeasured, checks.measurements_trusted, checks.rejudged)
        rows = "checked" if checks.rows_confirmed else "on trust"
        table.add_row(short_name(task), rows, *(f"{count:,}" for count in (*counts, checks.judgments_trusted)))
    out.print(table, "")
    for note in verification.notes:
        out.print(visible(note), soft_wrap=True)
    problems = verification.problems
    for problem in problems[:_PROBLEMS_SHOWN]:
        out.print(visible(problem), style="red", soft_wrap=True)
    if problems:
        shown = f"; the first {_PROBLEMS_SHOWN} are above" if len(problems) > _PROBLEMS_SHOWN else ""
        out.print(f"FAILED: {counted(len(problems), 'problem')}{shown}.", style="bold red")
    else:
        out.print("Verified: the audio matches, and every verdict and rate follows from the evidence.", style="green")
