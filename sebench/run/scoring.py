"""Score a folder of outputs into a run folder."""

import time
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from sebench.catalog import release
from sebench.catalog.profiles import load_profile
from sebench.dataset.benchmark import Benchmark
from sebench.dataset.outputs import Outputs, find_outputs
from sebench.dataset.selection import Selection
from sebench.errors import RunError
from sebench.judges.panel import Panel
from sebench.progress import Progress
from sebench.run import environment
from sebench.run.consultation import Consultation, JudgeOptions
from sebench.run.engine import Engine, no_judgment_yet
from sebench.run.folder import check_destination, write_run
from sebench.run.lab import Measurer
from sebench.run.recordings import Recordings
from sebench.run.records import Rules, Run, RunInfo, Setup
from sebench.run.results import Entry, Scored
from sebench.run.summary import rows_hash, summarise
from sebench.run.survey import Survey, row_paths, split_attempted, survey
from sebench.store.measurements import MeasurementStore
from sebench.tasks.verdicts import RULES_REVISION


@dataclass(frozen=True)
class Request:
    outputs: Path | None  # None scores the sources themselves
    name: str
    out: Path
    selection: Selection = field(default_factory=Selection)
    data: Path | None = None
    profile: str = "laptop"
    models: Path | None = None
    rules: Rules = "corrected"
    judge: JudgeOptions = field(default_factory=JudgeOptions)
    offline: bool = False
    jobs: int | None = None
    diagnostics: bool = False


class Scoring:
    """Creating one reads the rows and finds the outputs; it fetches no audio and loads no model."""

    def __init__(self, request: Request, progress: Progress) -> None:
        self._started, self._clock = datetime.now(UTC), time.monotonic()
        self.request, self._progress = request, progress
        check_destination(request.out)
        self.jobs = request.jobs or environment.usable_cores()
        self.profile = load_profile(request.profile)
        self.panel = Panel(self.profile, request.models, request.offline, progress)
        self.consultation = Consultation(request.judge, self.profile, request.offline, progress)
        selected = release.open_benchmark(request.data, request.selection, self.profile, request.offline, progress)
        self.outputs = _outputs(request.outputs, selected)
        attempted, self._not_attempted = split_attempted(selected.samples, self.outputs)
        self.benchmark = replace(selected, samples=attempted)
        self.dataset_paths = [path for row in attempted for path in row_paths(row, request.diagnostics) if path]
        store = MeasurementStore(progress)
        self.recordings = Recordings(store, self.jobs, progress)
        self.measurer = Measurer(self.panel, store)

    def run(self) -> Run:
        request = self.request
        release.fetch_audio(self.benchmark, self.dataset_paths, self.profile, request.offline, self._progress)
        surveyed = survey(self.benchmark, self.outputs, self.recordings, request.diagnostics)
        scored = self._score(surveyed.entries)
        run = self._assemble(surveyed, scored)
        if earlier := write_run(run, {line for one in scored for line in one.evidence}):
            self._progress.note(f"The run that was in {request.out} had other results, and is now in {earlier}.")
        return run

    def _score(self, entries: list[Entry]) -> list[Scored]:
        engine = Engine(self.measurer, self.recordings, self.jobs, self._progress, self.request.diagnostics)
        asked = [(question, entry.sample.key) for entry in entries for question in entry.judgments()]
        plan = self.consultation.plan([question for question, _ in asked], self.recordings.seconds, asked)
        try:
            self.consultation.start(plan, self.recordings.load)
            if plan.calls and (self.request.judge.live or self.request.judge.confirm):
                engine.score(entries, no_judgment_yet)  # fills the store while the calls are in flight
            self.consultation.wait()
            return engine.score(entries, self.consultation.evidence)
        finally:
            self.consultation.stop()

    def _assemble(self, surveyed: Survey, scored: list[Scored]) -> Run:
        request = self.request
        samples, dataset = [one.result for one in scored], [entry.dataset for entry in surveyed.entries]
        judges = dict(sorted({pair for one in scored for pair in one.judges.items()}))
        setup = Setup(
            release.dataset_name(self.benchmark, self.profile),
            rows_hash(dataset),
            request.selection.describe(),
            RULES_REVISION,
            judges,
            request.diagnostics,
        )
        causes = dict.fromkeys(cause for _, cause in sorted(self.measurer.failures.items()))
        info = RunInfo(
            name=request.name,
            rules=request.rules,
            profile=request.profile,
            outputs=str(self.outputs.folder.absolute()),
            data=str(self.benchmark.data),
            started=self._started.isoformat(timespec="seconds"),
            seconds=round(time.monotonic() - self._clock, 2),
            jobs=self.jobs,
            versions=environment.versions(),
            processor=environment.processor(),
            measured=dict(sorted(self.measurer.measured.items())),
            language_model=self.consultation.usage(),
            differs_from_paper=self.panel.differs_from_paper(list(judges)),
            notes=[*surveyed.notes, *causes, *self.consultation.notes()],
            files=surveyed.files,
            recordings=self.recordings.marks,
        )
        return Run(request.out, summarise(samples, dataset, setup, self._not_attempted), samples, dataset, info)


def _outputs(folder: Path | None, benchmark: Benchmark) -> Outputs:
    samples = benchmark.samples
    if folder is None:
        return Outputs(benchmark.data, {row.key: [str(benchmark.locate(row, row.audio_path))] for row in samples}, [])
    outputs = find_outputs(folder, samples, benchmark.unselected_ids, skip=benchmark.data)
    if not outputs.files:
        raise RunError(outputs.nothing_matches(samples))
    return outputs
