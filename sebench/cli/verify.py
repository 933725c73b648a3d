"""`sebench verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from sebench.cli import options

if TYPE_CHECKING:
    from sebench.verify.verification import Verification

_PROBLEMS_SHOWN = 30


def verify(
    run: Annotated[Path, Argument(help="The run folder.")],
    outputs: Annotated[Path, Argument(help="The audio that it scored.")],
    remeasure: Annotated[str, Option(metavar="N|all", help="Rerun the local judges on this many samples.")] = "0",
    rejudge: Annotated[int, Option(metavar="N", min=0, help="Ask the language model again about N samples.")] = 0,
    seed: Annotated[int | None, Option(help="Draws those samples. Default: a fresh one, which is printed.")] = None,
    data: options.Data = None,
    profile: Annotated[str | None, Option(metavar="laptop|paper|FILE", help="The run's profile.")] = None,
    models: options.Models = None,
    judge: options.Judge = None,
    judge_url: options.JudgeUrl = None,
    live: options.Live = False,
    offline: options.Offline = False,
    jobs: options.Jobs = None,
) -> None:
    """Recompute a run from its evidence and the audio, with no model, key or network."""
    given = dict(locals())

    from sebench import api
    from sebench.cli.console import TerminalProgress, consent_prompt

    if remeasure != "all" and not remeasure.isdecimal():
        raise typer.BadParameter("give a number of samples, or all.", param_hint="--remeasure")
    given["remeasure"] = remeasure if remeasure == "all" else int(remeasure)
    verification = api.verify_run(**given, confirm=consent_prompt(), progress=TerminalProgress())
    _print(verification)
    raise typer.Exit(0 if verification.passed else 1)


def _print(verification: "Verification") -> None:
    from rich import box
    from rich.table import Table

    from sebench.cli.console import out
    from sebench.dataset.selection import short_name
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
