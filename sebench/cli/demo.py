"""`sebench demo`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from sebench.cli.options import shared
from sebench.options import LOCAL_JUDGES


@shared(*LOCAL_JUDGES)
def demo(
    out: Annotated[Path, Option(help="Where demo-good and demo-poor are written.")] = Path("results"),
    **options: Any,
) -> None:
    """Score two example systems on a bundled miniature benchmark."""
    import shlex

    from sebench import api
    from sebench.cli import outcome
    from sebench.cli.console import TerminalProgress, say
    from sebench.cli.console import out as stdout
    from sebench.demo import DATA, JUDGMENTS, SYSTEMS
    from sebench.report.tables.terminal import run_table

    say("The demo's speech is synthetic, and its judgments are examples derived from how each clip was made.")
    folders = {f"demo-{system}": outputs for system, outputs in SYSTEMS.items()}
    for name, outputs in folders.items():
        run = api.score(
            outputs,
            data=DATA,
            replay=JUDGMENTS,
            name=name,
            out=out / name,
            progress=TerminalProgress(),
            **options,
        )
        stdout.print("", run_table(run), crop=False)
        outcome.check_run(run, strict=False)
    good, poor = (shlex.quote((out / name).as_posix()) for name in folders)
    say(f"\nNext:\n  sebench show {poor}\n  sebench compare {poor} {good}")
    say(f"  sebench report {poor} --format html --out demo.html")
