"""`sebench data`: fetch and check the benchmark."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sebench.cli import options
from sebench.options import SELECTION, Options

app = typer.Typer(help="Fetch and check the benchmark's data.", no_args_is_help=True)

Diagnostics = Annotated[bool, typer.Option("--diagnostics", help="Also the clean recordings that STOI and PESQ need.")]

MAX_PROBLEMS_SHOWN = 20


@app.command()
@options.shared("lang", "task", "without", "limit", "samples", "profile")
def pull(
    to: Annotated[Path | None, typer.Option(help="Put it in this folder, to carry and pass as --data.")] = None,
    diagnostics: Diagnostics = False,
    **given: Any,
) -> None:
    """Download the files that the selection needs, and any that are corrupt. A download that was cut off resumes."""
    from sebench.benchmarks.selection import Selection
    from sebench.benchmarks.speecheditbench import release
    from sebench.cli.console import out
    from sebench.models.profiles import load_profile

    asked = Options(**given)
    chosen, selection = load_profile(asked.profile), Selection.from_options(asked)
    root = to.absolute() if to else release.release_folder(chosen.dataset)
    benchmark, files = release.pull(root, selection, chosen, diagnostics, asked.progress)
    out.print(f"{len(benchmark.samples):,} samples and {files:,} audio files are in {root}", soft_wrap=True)


@app.command()
@options.shared(*SELECTION, "profile", "offline")
def check(diagnostics: Diagnostics = False, **given: Any) -> None:
    """Check the selection's rows against the release's hashes, and its audio against the hub's. Changes nothing."""
    from sebench.benchmarks.selection import Selection
    from sebench.benchmarks.speecheditbench import release
    from sebench.cli.console import out
    from sebench.errors import RunError
    from sebench.models.profiles import load_profile

    asked = Options(**given)
    chosen, selection = load_profile(asked.profile), Selection.from_options(asked)
    found = release.check(asked.data, selection, chosen, diagnostics, asked.offline, asked.progress)
    for problem in found.problems[:MAX_PROBLEMS_SHOWN]:
        out.print(problem, soft_wrap=True)
    if found.problems:
        pull = f"sebench data pull{chosen.option}{' --to' if asked.data else ''}"
        raise RunError(f"Files at fault: {len(found.problems):,}. `{pull}` fetches the release's own.")
    rows = f"from {asked.samples}" if asked.samples else f"of {chosen.dataset.name}"
    out.print(f"{found.samples:,} samples {rows}; {found.hashed:,} audio files have the hub's hashes.", soft_wrap=True)
    if found.decoded:
        out.print(f"{found.decoded:,} audio files have no known hash, and were only decoded.", soft_wrap=True)
