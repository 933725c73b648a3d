"""The functions behind the commands. Their options are the commands' options."""

from pathlib import Path
from typing import Any, Literal

from sebench.benchmarks.inputs import Input, list_inputs
from sebench.benchmarks.selection import Selection
from sebench.benchmarks.speecheditbench import release
from sebench.files import PathLike
from sebench.models.profiles import load_profile
from sebench.options import LANGUAGE_MODEL, LOCAL_JUDGES, SCORING, SELECTION, Options
from sebench.run.folder import as_run
from sebench.run.records import Run
from sebench.run.scoring import Forecast, Scoring, forecast
from sebench.verify.verification import Verification, verify


def score(outputs: PathLike, **options: Any) -> Run:
    """Score one system's folder of edited audio, and write a run folder."""
    return Scoring(Path(outputs), Options.parse(options, *SCORING)).run()


def baseline(**options: Any) -> Run:
    """Score the sources as if they were outputs."""
    return Scoring(None, Options.parse(options, *SCORING)).run()


def dry_run(outputs: PathLike | None, **options: Any) -> Forecast:
    """What `score`, or with no outputs `baseline`, would download, measure and spend."""
    return forecast(Scoring(None if outputs is None else Path(outputs), Options.parse(options, *SCORING), dry=True))


def inputs(outputs: PathLike = "outputs", **options: Any) -> list[Input]:
    """What a system may see, and where under `outputs` each edit belongs. Fetches the audio."""
    given = Options.parse(options, *SELECTION, "profile", "offline")
    profile, selection = load_profile(given.profile), Selection.from_options(given)
    benchmark = release.open_benchmark(given.data, selection, profile, given.offline, given.progress)
    paths = [path for sample in benchmark.samples for path in sample.audio_paths(False) if path]
    release.fetch_audio(benchmark, paths, profile, given.offline, given.progress)
    return list_inputs(benchmark, Path(outputs).as_posix())


def verify_run(
    run: Run | PathLike,
    outputs: PathLike,
    *,
    remeasure: int | Literal["all"] = 0,
    rejudge: int = 0,
    seed: int | None = None,
    **options: Any,
) -> Verification:
    """Check a run against its outputs and its evidence."""
    given = Options.parse(options, "data", "samples", *LOCAL_JUDGES, *LANGUAGE_MODEL)
    return verify(as_run(run), Path(outputs), given, remeasure, rejudge, seed)
