"""`sebench inputs`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from sebench.cli import options


def inputs(
    outputs: Annotated[Path, Option(help="The folder that the `output` paths point into.")] = Path("outputs"),
    lang: options.Lang = None,
    task: options.Tasks = None,
    without: options.Without = None,
    limit: options.Limit = None,
    samples: options.SamplesFile = None,
    data: options.Data = None,
    profile: options.ProfileName = "laptop",
    offline: options.Offline = False,
) -> None:
    """Print, as JSON lines, what a system may see and where each output belongs."""
    given = dict(locals())

    from sebench import api
    from sebench.cli.console import TerminalProgress
    from sebench.files import jsonl

    sys.stdout.write(jsonl(api.inputs(**given, progress=TerminalProgress())).decode())
