"""Verify a run, and say what was checked and what was taken on trust."""

import secrets
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from sebench.catalog import release
from sebench.catalog.profiles import Profile, load_profile
from sebench.dataset.benchmark import Benchmark
from sebench.dataset.outputs import find_outputs
from sebench.dataset.selection import Selection
from sebench.errors import RunError, SebenchError
from sebench.judges.panel import Panel
from sebench.progress import Progress
from sebench.run import environment
from sebench.run.consultation import Consultation, JudgeOptions
from sebench.run.engine import Engine
from sebench.run.folder import load_evidence
from sebench.run.lab import Measurer
from sebench.run.recordings import Recordings
from sebench.run.records import Run
from sebench.run.results import Entry
from sebench.run.survey import identify_output, inspect_outputs, row_paths
from sebench.store.measurements import MemoryStore
from sebench.tasks.verdicts import RULES_REVISION
from sebench.verify import repeat, rows
from sebench.verify.recompute import EvidenceIndex, recompute, recorded_entries


def fresh_seed() -> int:
    """With a seed that authors could know, they could forge only the samples that it never draws."""
    return secrets.randbelow(10**6)


@dataclass(frozen=True)
class Request:
    outputs: Path
    data: Path | None = None
    profile: str | None = None
    models: Path | None = None
    remeasure: int | Literal["all"] = 0
    rejudge: int = 0
    seed: int = field(default_factory=fresh_seed)
    judge: JudgeOptions = field(default_factory=JudgeOptions)
    offline: bool = False
    jobs: int | None = None


@dataclass(frozen=True)
class TaskChecks:
    """Counts of samples."""

    rows_confirmed: bool
    recomputed: int
    remeasured: int
    measurements_trusted: int
    rejudged: int
    flipped: int
    judgments_trusted: int


@dataclass(frozen=True)
class Verification:
    tasks: dict[str, TaskChecks]
    problems: list[str]
    notes: list[str]

    @property
    def passed(self) -> bool:
        return not self.problems


def verify_run(run: Run, request: Request, progress: Progress) -> Verification:
    if (revision := run.summary.setup.rules_revision) != RULES_REVISION:
        version = run.info.versions.get("sebench")
        raise SebenchError(f"The run used revision {revision} of the rules. Verify it with sebench {version}.")
    # A path in someone else's run is not followed to a profile.
    profile = load_profile(request.profile or ("paper" if run.info.profile == "paper" else "laptop"))
    jobs, store = request.jobs or environment.usable_cores(), MemoryStore()
    recordings = Recordings(store, jobs, progress)
    entries, evidence = recorded_entries(run), EvidenceIndex(load_evidence(run.folder))
    benchmark, row_check = _check_rows(run, entries, request, profile, progress)
    problems = [*_check_outputs(entries, request, recordings), *row_check.problems, *recompute(run, entries, evidence)]
    measured = [entry for entry in entries if entry.output in recordings.seconds]
    judged = repeat.judged_entries(measured, evidence)
    remeasured = rejudged = repeat.Repeat()
    if request.remeasure:
        drawn = repeat.draw(measured, None if request.remeasure == "all" else request.remeasure, request.seed)
        _load_sources(drawn, benchmark, request, profile, recordings, progress)
        measurer = Measurer(Panel(profile, request.models, request.offline, progress), store)
        remeasured = repeat.remeasure(run, drawn, evidence, Engine(measurer, recordings, jobs, progress))
    if request.rejudge:
        consultation = Consultation(request.judge, profile, request.offline, progress)
        drawn = repeat.draw(judged, request.rejudge, request.seed)
        rejudged = repeat.rejudge(drawn, evidence, consultation, recordings)
    total, local, asked = (Counter(entry.sample.task for entry in group) for group in (entries, measured, judged))
    again, reasked, flips = (
        Counter(result.task for result in group) for group in (remeasured.done, rejudged.done, rejudged.changed)
    )
    tasks: dict[str, TaskChecks] = {
        task: TaskChecks(
            task in row_check.confirmed,
            count,
            again[task],
            local[task] - again[task],
            reasked[task],
            flips[task],
            asked[task] - reasked[task],
        )
        for task, count in total.items()
    }
    return Verification(tasks, problems + remeasured.messages, [*_notes(request, tasks), *rejudged.messages])


def _notes(request: Request, tasks: dict[str, TaskChecks]) -> Iterator[str]:
    if request.rejudge or request.remeasure not in (0, "all"):
        yield f"Samples were drawn with --seed {request.seed}."
    if asked := sum(checks.rejudged for checks in tasks.values()):
        flipped = sum(checks.flipped for checks in tasks.values())
        yield f"Asked again, the language model flipped {flipped} of {asked} verdicts ({flipped / asked:.1%})."
    if not all(checks.rows_confirmed for checks in tasks.values()):
        yield "To check the rows too, pass the dataset as --data."
    if not request.remeasure:
        yield "Evidence can be forged consistently; --remeasure N reruns the local judges."


def _check_outputs(entries: list[Entry], request: Request, recordings: Recordings) -> Iterator[str]:
    samples = [entry.sample for entry in entries]
    outputs = find_outputs(request.outputs, samples, skip=request.data)
    if not outputs.files:
        raise RunError(outputs.nothing_matches(samples))
    inspect_outputs(samples, outputs, recordings)
    for entry in entries:
        found, problem = identify_output(entry.sample, outputs, recordings)
        if found != entry.output:
            state = "is not the audio that was scored" if found else problem or "is missing"
            yield f"{entry.sample.key}: the output {state}."


def _check_rows(
    run: Run, entries: list[Entry], request: Request, profile: Profile, progress: Progress
) -> tuple[Benchmark | None, rows.RowCheck]:
    setup = run.summary.setup
    selection = Selection.from_description(setup.selection)
    wanted = selection or Selection(tasks=tuple(run.summary.tasks))
    benchmark = None
    if request.data:
        benchmark = release.open_benchmark(request.data, wanted, profile, True, progress)
    elif setup.dataset == profile.dataset.name:
        with suppress(SebenchError):  # only remeasuring may download
            offline = request.offline or not request.remeasure
            benchmark = release.open_benchmark(None, wanted, profile, offline, progress)
    if benchmark is None:
        pinned = profile.dataset.tasks if setup.dataset == profile.dataset.name else {}
        return None, rows.against_hashes(run, entries, {task: files.sha256 for task, files in pinned.items()})
    check = rows.against_dataset(run, entries, benchmark, selection is not None)
    if setup.dataset == profile.dataset.name != release.dataset_name(benchmark, profile):
        check.problems.append(f"The run claims {setup.dataset}, but {request.data} does not match its hashes.")
    return benchmark, check


def _load_sources(
    entries: list[Entry],
    benchmark: Benchmark | None,
    request: Request,
    profile: Profile,
    recordings: Recordings,
    progress: Progress,
) -> None:
    if benchmark is None:
        raise SebenchError("Remeasuring needs the dataset's audio. Pass its folder as --data.")
    wanted = [
        (entry.sample, written, recorded)
        for entry in entries
        for written, recorded in zip(
            row_paths(entry.sample, False), (entry.dataset.source_hash, entry.dataset.reference_hash), strict=False
        )
        if written
    ]
    drawn = replace(benchmark, samples=[entry.sample for entry in entries])
    release.fetch_audio(drawn, [written for _, written, _ in wanted], profile, request.offline, progress)
    paths = [str(benchmark.locate(sample, written)) for sample, written, _ in wanted]
    recordings.identify(paths, "Reading the dataset's audio")
    for (sample, _, recorded), path in zip(wanted, paths, strict=True):
        if (found := recordings.by_path[path]).id != recorded:
            raise RunError(f"{sample.key}: {path} {found.problem or 'is not the audio that the run used'}.")
