"""`sebench score`, `baseline`, `demo` and `inputs`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from sebench.cli.options import RESULTS, shared
from sebench.errors import SebenchError
from sebench.options import LOCAL_JUDGES, SCORING, SELECTION

Json = Annotated[bool, Option("--json", help="Print summary.json, not the table.", rich_help_panel=RESULTS)]
Strict = Annotated[
    bool, Option("--strict", help="Exit 1 on a missing, unreadable or unscored sample.", rich_help_panel=RESULTS)
]
DryRun = Annotated[
    bool, Option("--dry-run", help="Check the files, and say what would be fetched, measured and spent.")
]


@shared(*SCORING)
def score(
    outputs: Annotated[Path | None, Argument(help="A folder of edited audio, named by sample id.")] = None,
    more: Annotated[list[Path] | None, Argument(hidden=True, metavar="")] = None,
    output_root: Annotated[
        Path | None, Option("--output-root", "--output-dir", help="OUTPUTS, as the official evaluator spells it.")
    ] = None,
    as_json: Json = False,
    strict: Strict = False,
    dry_run: DryRun = False,
    **options: Any,
) -> None:
    """Score one system's edited audio, print the table and write a run folder."""
    if more or (outputs and outputs.is_file()):
        advice = "For one pair, run `sebench check SOURCE OUTPUT`. A table goes after --samples."
        raise SebenchError(f"`sebench score` takes one folder of outputs. {advice}")
    if (outputs is None) == (output_root is None):
        raise typer.BadParameter("name one folder of outputs, as in `sebench score outputs/`.", param_hint="OUTPUTS")
    _run(outputs or output_root, as_json, strict, dry_run, options)


@shared(*SCORING)
def baseline(
    as_json: Json = False,
    strict: Strict = False,
    dry_run: DryRun = False,
    **options: Any,
) -> None:
    """Score the unedited sources: what doing nothing earns, and the ceiling on preservation."""
    _run(None, as_json, strict, dry_run, options)


@shared(*SELECTION, "profile", "offline")
def inputs(
    outputs: Annotated[Path, Option(help="The folder that the `output` paths point into.")] = Path("outputs"),
    **options: Any,
) -> None:
    """Print, as JSON lines, what a system may see and where each output belongs."""
    import json

    from sebench import api

    for one in api.inputs(outputs, **options):
        print(json.dumps(one.line(), ensure_ascii=False))  # unlike msgspec, it takes a path that is not UTF-8


def _run(outputs: Path | None, as_json: bool, strict: bool, dry_run: bool, given: dict[str, Any]) -> None:
    from sebench import api
    from sebench.cli import outcome

    if dry_run:
        outcome.print_forecast(api.dry_run(outputs, **given), as_json, strict)
        return
    run = api.score(outputs, **given) if outputs else api.baseline(**given)
    outcome.print_run(run, as_json)
    outcome.check_run(run, strict)


@shared(*LOCAL_JUDGES)
def demo(
    out: Annotated[Path, Option(help="Where demo-good and demo-poor are written.")] = Path("results"),
    **options: Any,
) -> None:
    """Score two example systems on a bundled miniature benchmark."""
    import shlex

    from sebench import api
    from sebench.cli import outcome
    from sebench.cli.console import out as stdout
    from sebench.cli.console import say
    from sebench.demo import DATA, JUDGMENTS, SYSTEMS
    from sebench.report.tables.terminal import run_table

    say("The demo's speech is synthetic.")
    folders = {f"demo-{system}": outputs for system, outputs in SYSTEMS.items()}
    options |= {"data": DATA, "replay": JUDGMENTS}
    runs = [api.score(outputs, name=name, out=out / name, **options) for name, outputs in folders.items()]
    stdout.print("", run_table(*runs), crop=False)
    for run in runs:
        outcome.check_run(run, strict=False)
    good, poor = (shlex.quote((out / name).as_posix()) for name in folders)
    say(f"\nNext:\n  sebench show {poor}\n  sebench compare {poor} {good}\n  sebench report {poor} {good}")
    say(f"  sebench report {poor} --format html --out demo.html")
