"""Score a folder of outputs into a run folder, or forecast what that would download, measure and spend."""

import os
import re
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import Any

from sebench.benchmarks.benchmark import Benchmark
from sebench.benchmarks.outputs import Outputs, find_outputs
from sebench.benchmarks.selection import Selection
from sebench.benchmarks.speecheditbench import release
from sebench.errors import JudgeUnavailableError, RunError, SebenchError
from sebench.judges.llm.notes import Plan
from sebench.options import Options
from sebench.phrases import counted, encodable
from sebench.questions.question import Evidence, Question
from sebench.questions.ratings import LLM_ROLE
from sebench.rules.verdicts import RULES_REVISION
from sebench.run import environment
from sebench.run.answers import Answers, LoadClip, NotStoredError
from sebench.run.folder import check_destination, write_run
from sebench.run.items import inspect_outputs, read_items, split_attempted
from sebench.run.recordings import Recordings
from sebench.run.records import Run, RunInfo, SampleFiles, Setup
from sebench.run.results import Item, Scored, score_item
from sebench.run.summary import rows_hash, summarise
from sebench.run.transcripts import all_transcribed
from sebench.run.workers import map_in_threads
from sebench.store.measurements import MeasurementStore

FindWithClips = Callable[[Question[Any], LoadClip | None], Evidence]

_LONG_SECONDS = 20


class Scoring:
    """Creating one reads the rows and finds the outputs; it fetches no audio, and if `dry` loads no model."""

    def __init__(self, outputs: Path | None, options: Options, dry: bool = False) -> None:
        """With no `outputs`, the sources themselves are scored."""
        self._started, self._clock = datetime.now(UTC), time.monotonic()
        self.options, self.selection = options, Selection.from_options(options)
        self._name = encodable(options.name or (Path(os.path.abspath(outputs)).name if outputs else "baseline"))  # noqa: PTH100
        self._out = options.out or Path("results", re.sub(r"[/\\:]", "_", self._name).strip(". ") or "run")
        check_destination(self._out)
        self.answers = answers = Answers(options, MeasurementStore(options.progress))
        self.language_model = answers.language_model
        selected = release.open_benchmark(
            options.data, self.selection, answers.profile, options.offline, options.progress
        )
        self.outputs = _outputs(outputs, selected)
        self.recordings = Recordings(answers.store, answers.jobs, options.progress)
        samples = selected.samples
        if not dry:
            samples = all_transcribed(samples, answers, self.recordings)
            samples = [sample for sample in samples if self.selection.language in (None, sample.language)]
        attempted, self._not_attempted = split_attempted(samples, self.outputs)
        if not attempted:
            raise SebenchError("No sample that has an output is in the selected language.")
        self.benchmark = replace(selected, samples=attempted)
        self.dataset_paths = [path for row in attempted for path in row.audio_paths(options.diagnostics) if path]

    def run(self) -> Run:
        options = self.options
        release.fetch_audio(self.benchmark, self.dataset_paths, self.answers.profile, options.offline, options.progress)
        notes = inspect_outputs(self.benchmark.samples, self.outputs, self.recordings)
        items, files = read_items(
            self.benchmark, self.outputs, self.recordings, options.diagnostics, self.answers.builtin_judge
        )
        if heard := sum(item.sample.text_is_heard for item in items):
            notes.append(
                f"For {counted(heard, 'sample')} with no `text`, it is the recogniser's reading of the source."
            )
        scored = self._score(items)
        run = self._assemble(items, scored, files, notes)
        named = self.outputs.folder, self.benchmark.data, options.models, options.replay, options.profile
        private = [Path(path).expanduser().absolute().parent for path in named if path]
        if earlier := write_run(run, {line for one in scored for line in one.evidence}, private):
            options.progress.note(f"The run that was in {self._out} had other results, and is now in {earlier}.")
        return run

    def _score(self, items: list[Item]) -> list[Scored]:
        """The language model is asked while the local judges work."""
        score = partial(score_items, items, self.answers, self.recordings, self.options.diagnostics)
        asked = [(question, item.sample.key) for item in items for question in item.judgments()]
        plan = self.language_model.plan([question for question, _ in asked], self.recordings.seconds, asked)
        try:
            self.language_model.start(plan, self.recordings.load)
            if plan.calls and (self.options.live or self.options.confirm):
                score(self._without_judgments)  # fills the store while the calls are in flight
            self.language_model.wait()
            return score(self.answers.find)
        finally:
            self.language_model.stop()

    def _without_judgments(self, question: Question[Any], load_clip: LoadClip | None) -> Evidence:
        if question.role == LLM_ROLE:
            raise JudgeUnavailableError(f"The {question.kind} judgment has not arrived.")
        return self.answers.find(question, load_clip)

    def _assemble(
        self, items: list[Item], scored: list[Scored], files: dict[str, SampleFiles], notes: list[str]
    ) -> Run:
        options, answers = self.options, self.answers
        samples, dataset = [one.result for one in scored], [item.dataset for item in items]
        judges = dict(sorted({pair for one in scored for pair in one.judges.items()}))
        setup = Setup(
            release.dataset_name(self.benchmark, answers.profile),
            rows_hash(dataset),
            self.selection.describe(),
            RULES_REVISION,
            judges,
            options.diagnostics,
        )
        causes = dict.fromkeys(cause for _, cause in sorted(answers.failures.items()))
        info = RunInfo(
            name=self._name,
            rules=options.rules,
            profile=encodable(Path(options.profile or answers.profile.name).name),
            outputs=str(self.outputs.folder.absolute()),
            data=str(self.benchmark.data),
            started=self._started.isoformat(timespec="seconds"),
            seconds=round(time.monotonic() - self._clock, 2),
            jobs=answers.jobs,
            versions=environment.versions(),
            processor=environment.processor(),
            measured=dict(sorted(answers.measured.items())),
            language_model=self.language_model.usage(),
            differs_from_paper=answers.local.differs_from_paper(judges),
            notes=[encodable(note) for note in (*notes, *causes, *self.language_model.notes())],
            files=files,
            recordings=self.recordings.marks,
            crashed=sorted(answers.crashed),
            builtin_judge=answers.builtin_judge,
        )
        return Run(self._out, summarise(samples, dataset, setup, self._not_attempted), samples, dataset, info)


def score_items(
    items: list[Item], answers: Answers, recordings: Recordings, diagnostics: bool, find: FindWithClips
) -> list[Scored]:
    """Stored answers first, since they need only Python, which threads would slow down. Then the rest on every core."""

    def score(index: int, load_clip: LoadClip | None) -> Scored:
        return score_item(items[index], lambda question: find(question, load_clip), diagnostics)

    def turn(index: int) -> tuple[bool, str]:
        """Long clips go first, so that none is left running alone; the rest in hash order, for a steady estimate."""
        output = items[index].output or ""
        return recordings.seconds[output] < _LONG_SECONDS, output

    done: dict[int, Scored] = {}
    for index in range(len(items)):
        with suppress(NotStoredError):
            done[index] = score(index, None)
    waiting = sorted((index for index in range(len(items)) if index not in done), key=turn)
    measured = map_in_threads(
        lambda index: score(index, cache(recordings.load)), waiting, answers.jobs, answers.options.progress, "Scoring"
    )
    done.update(zip(waiting, measured, strict=True))
    return [done[index] for index in range(len(items))]


def _outputs(folder: Path | None, benchmark: Benchmark) -> Outputs:
    samples = benchmark.samples
    if folder is None:
        return Outputs(benchmark.data, {row.key: [str(benchmark.locate(row, row.audio_path))] for row in samples}, [])
    outputs = find_outputs(folder, samples, benchmark.unselected_ids, skip=benchmark.data)
    if not outputs.files:
        raise RunError(outputs.nothing_matches(samples))
    return outputs


# Rough core-seconds for a second of audio; the range spans new and old laptops.
_LIGHT_PACE, _FULL_WINDOW_PACE = (0.03, 0.15), (1.5, 6.0)


@dataclass(frozen=True)
class Forecast:
    samples: int
    readable: int
    notes: list[str]  # what is wrong with the outputs folder
    downloads: list[tuple[str, int]]  # what, and its size in bytes
    measurements: dict[str, int]  # still to be made, by role
    stored: int
    seconds: tuple[float, float]
    judgments: Plan


def forecast(scoring: Scoring) -> Forecast:
    """Reads the outputs, but fetches no audio, loads no model and uploads nothing."""
    notes = inspect_outputs(scoring.benchmark.samples, scoring.outputs, scoring.recordings)
    diagnostics, answers = scoring.options.diagnostics, scoring.answers
    items, _ = read_items(
        scoring.benchmark, scoring.outputs, scoring.recordings, diagnostics, answers.builtin_judge, fetched=False
    )
    stored, new, seconds, audio = set[Question[Any]](), set[Question[Any]](), scoring.recordings.seconds, 0.0
    for item in items:
        lacking = _lacking(item, answers, stored)
        audio += seconds[item.output] if item.output and lacking else 0
        new |= lacking
    roles = Counter(question.role for question in new)
    downloads = answers.local.downloads(sorted(roles))
    files, size = release.missing_audio(scoring.benchmark, scoring.dataset_paths, answers.profile)
    low, high = _FULL_WINDOW_PACE if answers.profile.name == "paper" else _LIGHT_PACE
    return Forecast(
        len(items),
        sum(item.output is not None for item in items),
        notes,
        [*downloads, *([(f"{files:,} audio files of the dataset", size)] if files else [])],
        dict(sorted(roles.items())),
        len(stored),
        (audio * low / answers.jobs, audio * high / answers.jobs),
        answers.language_model.plan([question for item in items for question in item.judgments()], seconds),
    )


def _lacking(item: Item, answers: Answers, stored: set[Question[Any]]) -> set[Question[Any]]:
    """Each rule runs as far as the stored answers take it, so a question that hangs on a new answer is not counted."""
    lacking = set()

    def find(question: Question[Any]) -> Evidence:
        if question.role != LLM_ROLE:
            with suppress(NotStoredError):
                evidence = answers.find(question)
                stored.add(question)
                return evidence
            lacking.add(question)
        raise JudgeUnavailableError

    score_item(item, find, answers.options.diagnostics)
    return lacking
