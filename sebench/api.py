"""The functions behind the commands. Their options are the commands' options."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TypedDict, Unpack

from sebench.catalog import release
from sebench.catalog.profiles import load_profile
from sebench.dataset.selection import Names, Selection
from sebench.errors import SebenchError
from sebench.files import PathLike
from sebench.progress import Progress
from sebench.report.comparison import Comparison, compare_runs
from sebench.run import scoring
from sebench.run.consultation import JudgeOptions, Plan
from sebench.run.folder import load_run
from sebench.run.forecast import Forecast, forecast
from sebench.run.inputs import Input, list_inputs
from sebench.run.records import Rules, Run
from sebench.verify import verification


class SetupOptions(TypedDict, total=False):
    data: PathLike | None
    profile: PathLike | None
    offline: bool
    progress: Progress


class SelectionOptions(SetupOptions, total=False):
    lang: str | None
    task: Names
    without: Names
    limit: int | None
    samples: PathLike | None


class JudgingOptions(SetupOptions, total=False):
    models: PathLike | None
    jobs: int | None
    judge: str | None
    judge_url: str | None
    judge_jobs: int | None
    live: bool
    confirm: Callable[[Plan], bool] | None  # asked before any upload, unless `live`


class ScoreOptions(SelectionOptions, JudgingOptions, total=False):
    name: str | None
    out: PathLike | None
    rules: Rules
    replay: PathLike | None
    diagnostics: bool


def score(outputs: PathLike, **options: Unpack[ScoreOptions]) -> Run:
    """Score one system's folder of edited audio, and write a run folder."""
    return _scoring(Path(outputs), options).run()


def baseline(**options: Unpack[ScoreOptions]) -> Run:
    """Score the sources as if they were outputs."""
    return _scoring(None, options).run()


def dry_run(outputs: PathLike | None, **options: Unpack[ScoreOptions]) -> Forecast:
    """What `score`, or with no outputs `baseline`, would download, measure and spend."""
    return forecast(_scoring(_path(outputs), options))


def inputs(outputs: PathLike = "outputs", **options: Unpack[SelectionOptions]) -> list[Input]:
    """What a system may see, and where under `outputs` each edit belongs. Fetches the audio."""
    _refuse_unknown(options, SelectionOptions)
    profile = load_profile(os.fspath(options.get("profile") or "laptop"))
    offline, progress = options.get("offline", False), options.get("progress") or Progress()
    benchmark = release.open_benchmark(_path(options.get("data")), _selection(options), profile, offline, progress)
    paths = [path for sample in benchmark.samples for path in (sample.audio_path, sample.reference_path) if path]
    release.fetch_audio(benchmark, paths, profile, offline, progress)
    return list_inputs(benchmark, Path(outputs).as_posix())


def compare(*runs: Run | PathLike, common: bool = False, rules: Rules | None = None) -> Comparison:
    """Each later run against the first, sample by sample."""
    return compare_runs([_run(run) for run in runs], common=common, rules=rules)


def verify_run(
    run: Run | PathLike,
    outputs: PathLike,
    *,
    remeasure: int | Literal["all"] = 0,
    rejudge: int = 0,
    seed: int | None = None,
    **options: Unpack[JudgingOptions],
) -> verification.Verification:
    """Check a run against its outputs and its evidence."""
    _refuse_unknown(options, JudgingOptions)
    profile = options.get("profile")
    request = verification.Request(
        Path(outputs),
        _path(options.get("data")),
        os.fspath(profile) if profile else None,
        _path(options.get("models")),
        remeasure,
        rejudge,
        verification.fresh_seed() if seed is None else seed,
        _judge_options(options, None),
        options.get("offline", False),
        options.get("jobs"),
    )
    return verification.verify_run(_run(run), request, options.get("progress") or Progress())


def _scoring(outputs: Path | None, options: ScoreOptions) -> scoring.Scoring:
    _refuse_unknown(options, ScoreOptions)
    if (rules := options.get("rules", "corrected")) not in ("corrected", "official"):
        raise SebenchError(f"Unknown rules {rules!r}. Choose corrected or official.")
    name = options.get("name") or (Path(os.path.abspath(outputs)).name if outputs else "baseline")  # noqa: PTH100
    folder_name = name.replace("/", "_").replace("\\", "_").replace(":", "_").strip(". ") or "run"
    request = scoring.Request(
        outputs,
        name,
        _path(options.get("out")) or Path("results", folder_name),
        _selection(options),
        _path(options.get("data")),
        os.fspath(options.get("profile") or "laptop"),
        _path(options.get("models")),
        rules,
        _judge_options(options, options.get("replay")),
        options.get("offline", False),
        options.get("jobs"),
        options.get("diagnostics", False),
    )
    return scoring.Scoring(request, options.get("progress") or Progress())


def _selection(options: SelectionOptions) -> Selection:
    samples = _path(options.get("samples"))
    return Selection.parse(
        options.get("lang"), options.get("task"), options.get("without"), options.get("limit"), samples
    )


def _judge_options(options: JudgingOptions, replay: PathLike | None) -> JudgeOptions:
    return JudgeOptions(
        model=options.get("judge"),
        url=options.get("judge_url"),
        live=options.get("live", False),
        replay=os.fspath(replay) if replay else None,
        concurrency=options.get("judge_jobs"),
        confirm=options.get("confirm"),
    )


def _refuse_unknown(options: SetupOptions, known: type) -> None:
    """A misspelt option would otherwise change a score in silence."""
    if unknown := sorted(options.keys() - known.__annotations__.keys()):
        raise TypeError(f"unknown option {unknown[0]!r}; choose from {', '.join(sorted(known.__annotations__))}")


def _run(run: Run | PathLike) -> Run:
    return run if isinstance(run, Run) else load_run(run)


def _path(given: PathLike | None) -> Path | None:
    return None if given is None else Path(given)
