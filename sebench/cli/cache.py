"""`sebench cache`: stored measurements and judgments."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from sebench.cli import options
from sebench.options import Options
from sebench.phrases import counted, first_few

if TYPE_CHECKING:
    from sebench.judges.llm.judgments import Judgment

app = typer.Typer(help="List, carry and clear stored judgments and measurements.", no_args_is_help=True)

_OFFICIAL = "The official evaluator's cache"


@app.command()
def info() -> None:
    """Say what is stored, and where."""
    from collections import Counter

    from sebench.cli.console import TerminalProgress, out
    from sebench.judges.llm.store import JudgmentStore
    from sebench.store.measurements import MeasurementStore

    progress = TerminalProgress()
    measurements, store = MeasurementStore(progress), JudgmentStore(progress)
    judgments = store.all()
    out.print(f"{counted(measurements.count(), 'measurement')} in {measurements.folder}", soft_wrap=True)
    out.print(f"{counted(len(judgments), 'judgment')} in {store.folder}", soft_wrap=True)
    for judge in sorted({judgment.judge for judgment in judgments}):
        kinds = Counter(judgment.question.kind for judgment in judgments if judgment.judge == judge)
        counts = ", ".join(f"{count:,} {kind}" for kind, count in sorted(kinds.items()))
        out.print(f"  {judge}  {counts}", soft_wrap=True)


@app.command()
def export(
    file: Annotated[Path, Argument(help="The JSONL file to write.", dir_okay=False)],
    judge: Annotated[str | None, Option("--judge", metavar="MODEL", help="This model's or judge's only.")] = None,
) -> None:
    """Write the stored judgments to a file, for --replay or `cache import`."""
    from sebench.cli.console import TerminalProgress, out
    from sebench.errors import RunError, SebenchError
    from sebench.files import jsonl, numbered_lines
    from sebench.judges.llm.judgments import write_judgments
    from sebench.judges.llm.store import JudgmentStore

    store = JudgmentStore(TerminalProgress())
    judgments = [judgment for judgment in store.all() if not judge or judgment.judge.goes_by(judge)]
    if not judgments:
        raise RunError(f"No judgment{f' by {judge}' if judge else ''} is stored in {store.folder}.")
    lines = [judgment.evidence() for judgment in judgments]
    exported = set(jsonl(lines).split(b"\n"))
    if file.exists() and any(line.strip().encode() not in exported for _, line in numbered_lines(file)):
        raise SebenchError(f"{file} holds something that this export would not, so it is left alone. Name another.")
    out.print(f"Wrote {counted(write_judgments(file, lines), 'judgment')} to {file}.", soft_wrap=True)


@app.command("import")
@options.shared("data", "samples", "profile", "offline")
def import_(
    source: Annotated[str, Argument(help="A judgment file, its URL, a run, or the official .cache/eval_llm_judge.")],
    outputs: Annotated[
        Path | None, Option("--outputs", help="Where the judged outputs are now.", rich_help_panel=_OFFICIAL)
    ] = None,
    old_folder: Annotated[
        str | None,
        Option("--old-folder", help="Where they were, if the cache holds several systems.", rich_help_panel=_OFFICIAL),
    ] = None,
    trust: Annotated[
        bool,
        Option("--trust-newer-audio", help="Accept audio newer than its verdict; recorded.", rich_help_panel=_OFFICIAL),
    ] = False,
    **given: Any,
) -> None:
    """Add judgments to the store. One that conflicts with a stored one is reported, and left out."""
    from sebench.benchmarks.selection import Selection
    from sebench.benchmarks.speecheditbench.release import open_benchmark
    from sebench.errors import RunError
    from sebench.judges.llm.judgments import is_url, read_judgments, shown
    from sebench.models.profiles import load_profile
    from sebench.run import official_cache

    asked = Options(**given)
    progress, offline = asked.progress, asked.offline
    if files := [] if is_url(source) else official_cache.cache_files(Path(source).expanduser()):
        benchmark = open_benchmark(
            asked.data, Selection.from_options(asked), load_profile(asked.profile), offline, progress
        )
        matched = official_cache.match(files, benchmark, outputs, old_folder, trust, progress)
        for cause, names in sorted(matched.refused.items()):
            progress.note(f"Refused {len(names):,} ({first_few(names)}): {cause}.")
        judgments = matched.judgments
    else:
        judgments = read_judgments(source, offline)
    if not judgments:
        raise RunError(f"Nothing was imported from {shown(source)}.")
    _store(judgments)


@app.command()
def clear(
    judgments: Annotated[bool, Option("--judgments", help="Delete the judgments too. They cost money.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Delete the stored measurements. Judgments are kept."""
    import sys

    from sebench.cli.console import TerminalProgress, out
    from sebench.judges.llm.store import JudgmentStore
    from sebench.store.measurements import MeasurementStore

    progress = TerminalProgress()
    store = JudgmentStore(progress)
    held = len(store.all())
    if judgments and held and not yes and sys.stdin.isatty():
        typer.confirm(
            f"Delete {counted(held, 'judgment')} for good? `sebench cache export` saves them.", abort=True, err=True
        )
    out.print(f"Deleted {counted(MeasurementStore(progress).clear(), 'measurement')}.")
    if judgments:
        store.clear()
        out.print(f"Deleted {counted(held, 'judgment')}.")
    else:
        out.print(f"Kept {counted(held, 'judgment')}; --judgments deletes them.")


def _store(judgments: list[Judgment]) -> None:
    from sebench.cli.console import TerminalProgress, out
    from sebench.judges.llm.store import JudgmentStore

    progress = TerminalProgress()
    pairs = list(zip(judgments, JudgmentStore(progress).add(judgments), strict=True))
    added = sum(given is held for given, held in pairs)
    conflicts = [given for given, held in pairs if given.conflicts_with(held)]
    for given in conflicts:
        about = f"the {given.question.kind} of audio {given.question.audio}"
        progress.note(f"Conflict: {given.judge} has another judgment stored for {about}. The stored one stands.")
    same = len(pairs) - added - len(conflicts)
    out.print(
        f"Imported {counted(added, 'judgment')}; {same:,} already stored; {len(conflicts):,} in conflict.",
        soft_wrap=True,
    )
    for judge in sorted({judgment.judge for judgment in judgments}):
        out.print(f"  To score with them: --judge {judge}", soft_wrap=True)
