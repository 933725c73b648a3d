"""Verify a run, and say what was checked and what was taken on trust."""

import os
import secrets
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from sebench.benchmarks.benchmark import Benchmark
from sebench.benchmarks.outputs import Outputs, find_outputs
from sebench.benchmarks.samples import Sample
from sebench.benchmarks.selection import Selection
from sebench.benchmarks.speecheditbench import release
from sebench.benchmarks.table.reader import AudioFinder
from sebench.benchmarks.table.rows import with_audio, with_speech
from sebench.errors import RunError, SebenchError
from sebench.models.cards import bundled_names
from sebench.options import Options
from sebench.questions.ratings import LLM_ROLE
from sebench.rules.verdicts import RULES_REVISION
from sebench.run import environment
from sebench.run.answers import Answers
from sebench.run.folder import load_evidence
from sebench.run.items import identify_output, inspect_outputs, read_items
from sebench.run.recordings import Recordings
from sebench.run.records import Run, SampleFiles
from sebench.run.results import Item
from sebench.run.transcripts import all_transcribed
from sebench.store.measurements import MemoryStore
from sebench.text.edit import sounds_the_same
from sebench.verify import repeat
from sebench.verify.recompute import (
    EvidenceIndex,
    RowCheck,
    against_dataset,
    against_hashes,
    disagreements,
    recompute,
    recorded_items,
)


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


def verify(
    run: Run, outputs: Path, options: Options, remeasure: int | Literal["all"], rejudge: int, seed: int | None
) -> Verification:
    if (revision := run.summary.setup.rules_revision) != RULES_REVISION:
        version = run.info.versions.get("sebench")
        raise SebenchError(f"The run used revision {revision} of the rules. Verify it with sebench {version}.")
    if seed is None:  # with a seed that authors could know, they could forge only the samples that it never draws
        seed = secrets.randbelow(10**6)
    if not options.profile and run.info.profile in bundled_names("profiles"):  # someone else's path is not followed
        options = replace(options, profile=run.info.profile)
    answers = Answers(options, MemoryStore())
    recordings = Recordings(answers.store, answers.jobs, options.progress)
    evidence = EvidenceIndex(load_evidence(run.folder))
    if not (items := recorded_items(run)):
        raise RunError(f"{run.folder} holds no samples.")
    benchmark, row_check = _check_rows(run, items, answers, may_download=bool(remeasure))
    items, problems = _check_outputs(_with_paths(run, items, benchmark, options), outputs, options, recordings)
    scored = recompute(run, items, evidence)
    problems += [*row_check.problems, *disagreements(run, items, scored)]

    by_key = {one.result.key: one for one in scored}
    measured = [item for item in items if item.output in recordings.seconds]
    judged = [item for item in measured if LLM_ROLE in by_key[item.sample.key].judges]
    remeasured = rejudged = repeat.Repeat()
    if remeasure:
        drawn = repeat.draw(measured, None if remeasure == "all" else remeasure, seed)
        _load_sources(drawn, benchmark, answers, recordings, run.summary.setup.diagnostics)
        problems += _check_transcripts(drawn, answers, recordings)
        remeasured = repeat.remeasure(run, drawn, by_key, evidence, answers, recordings)
    if rejudge:
        rejudged = repeat.rejudge(repeat.draw(judged, rejudge, seed), evidence, answers.language_model, recordings)

    total, local, judgments = (Counter(item.sample.task for item in group) for group in (items, measured, judged))
    repeated = remeasured.done, rejudged.done, rejudged.changed
    again, reasked, flips = (Counter(one.task for one in done) for done in repeated)
    tasks: dict[str, TaskChecks] = {}
    for task, count in total.items():
        measuring = again[task], local[task] - again[task]
        judging = reasked[task], flips[task], judgments[task] - reasked[task]
        tasks[task] = TaskChecks(task in row_check.confirmed, count, *measuring, *judging)
    notes = [f"Samples were drawn with --seed {seed}."] if rejudge or remeasure not in (0, "all") else []
    if asked := len(rejudged.done):
        flipped = len(rejudged.changed)
        notes.append(f"Asked again, the language model flipped {flipped} of {asked} verdicts ({flipped / asked:.1%}).")
    if not all(checks.rows_confirmed for checks in tasks.values()):
        needed = "the table as --samples" if items[0].sample.from_table else "the dataset as --data"
        notes.append(f"To check the rows too, pass {needed}.")
    if not remeasure:
        notes.append("Evidence can be forged consistently; --remeasure N reruns the local judges.")
    elif not environment.measures_alike(run.info.processor, run.info.versions):
        notes.append("The run names another processor or other libraries, so only verdicts and means were compared.")
    return Verification(tasks, problems + remeasured.messages, notes + rejudged.messages)


def _check_outputs(
    items: list[Item], folder: Path, options: Options, recordings: Recordings
) -> tuple[list[Item], list[str]]:
    """The items, each with what is wrong with its output now; and where that is not the audio that was scored."""
    samples = [item.sample for item in items]
    outputs = find_outputs(folder, samples, skip=options.data)
    if not outputs.files:
        raise RunError(outputs.nothing_matches(samples))
    inspect_outputs(samples, outputs, recordings)
    checked, problems = [], []
    for item in items:
        found, problem = identify_output(item.sample, outputs, recordings)
        checked.append(replace(item, problem=problem))
        if found != item.output:
            state = "is not the audio that was scored" if found else problem or "is missing"
            problems.append(f"{item.sample.key}: the output {state}.")
    return checked, problems


def _check_rows(run: Run, items: list[Item], answers: Answers, may_download: bool) -> tuple[Benchmark | None, RowCheck]:
    setup, options, profile = run.summary.setup, answers.options, answers.profile
    selection = Selection.from_description(setup.selection)
    whole = not selection.samples_file or bool(options.samples)  # a file of samples may hold any rows of the dataset
    wanted = replace(selection, samples_file=options.samples) if whole else Selection(tasks=tuple(run.summary.tasks))
    benchmark = None
    if options.samples or (options.data and not items[0].sample.from_table):
        benchmark = release.open_benchmark(options.data, wanted, profile, True, options.progress)
    elif setup.dataset == profile.dataset.name:
        with suppress(SebenchError):
            offline = options.offline or not may_download
            benchmark = release.open_benchmark(None, wanted, profile, offline, options.progress)
    if benchmark is None:
        pinned = profile.dataset.tasks if setup.dataset == profile.dataset.name else {}
        return None, against_hashes(run, items, {task: files.sha256 for task, files in pinned.items()})
    benchmark = replace(benchmark, samples=_as_heard(benchmark.samples, items, selection))
    check = against_dataset(run, items, benchmark, whole)
    if setup.dataset == profile.dataset.name != release.dataset_name(benchmark, profile):
        check.problems.append(f"The run claims {setup.dataset}, but {options.data} does not match its hashes.")
    return benchmark, check


def _as_heard(samples: list[Sample], items: list[Item], selection: Selection) -> list[Sample]:
    """Where a table gives no text, the run's reading stands until it is remeasured."""
    recorded = {item.sample.key: item.sample for item in items}
    heard = [
        with_speech(sample, found.transcript, found.language)
        if sample.text_is_heard and (found := recorded.get(sample.key))
        else sample
        for sample in samples
    ]
    # With --lang, a row of no stated language was left out if it was spoken in the other.
    return [one for one in heard if one.key in recorded or not (selection.language and "language_from" in one.row)]


def _with_paths(run: Run, items: list[Item], benchmark: Benchmark | None, options: Options) -> list[Item]:
    """A table's row names no folder. Without the table, its audio is sought where the run saw it, and then by name.

    Whatever is found there is only compared with the recorded hashes.
    """
    if not items[0].sample.from_table:
        return items
    if benchmark:
        by_key = {sample.key: sample for sample in benchmark.samples}
        pairs = ((item, by_key.get(item.sample.key, item.sample)) for item in items)
        return [
            replace(item, sample=with_audio(item.sample, row.audio_path, row.reference_path, row.output_paths))
            for item, row in pairs
        ]
    finder = AudioFinder(Path(), [options.data] if options.data else [])
    return [replace(item, sample=_where_the_run_saw_it(run, item.sample, finder)) for item in items]


def _where_the_run_saw_it(run: Run, sample: Sample, finder: AudioFinder) -> Sample:
    def find(path: str) -> str:
        with suppress(ValueError):
            return finder.find(path)
        return path

    files = run.info.files.get(sample.key, SampleFiles(sample.audio_path))
    outputs = (os.path.relpath(files.output, run.info.outputs),) if files.output else ()
    return with_audio(sample, find(files.source), files.reference and find(files.reference), outputs)


def _load_sources(
    items: list[Item], benchmark: Benchmark | None, answers: Answers, recordings: Recordings, diagnostics: bool
) -> None:
    options, samples = answers.options, [item.sample for item in items]
    if benchmark is None and not all(sample.from_table for sample in samples):
        raise SebenchError("Remeasuring needs the dataset's audio. Pass its folder as --data.")
    drawn = replace(benchmark, samples=samples) if benchmark else Benchmark(Path.cwd(), samples)
    paths = [path for sample in samples for path in sample.audio_paths(diagnostics) if path]
    release.fetch_audio(drawn, paths, answers.profile, options.offline, options.progress)
    here, files = read_items(drawn, Outputs(drawn.data, {}, []), recordings, diagnostics)
    for item, found in zip(items, here, strict=True):
        if found.dataset != item.dataset:
            key = item.sample.key
            raise RunError(f"{key}: {files[key].source}, or its reference, is not the audio that the run used.")


def _check_transcripts(items: list[Item], answers: Answers, recordings: Recordings) -> Iterator[str]:
    """A forged reading of the source could make any output look right."""
    for item, sample in zip(items, all_transcribed([one.sample for one in items], answers, recordings), strict=True):
        if not sounds_the_same(item.sample.transcript, sample.transcript, sample.language):
            yield f'{sample.key}: the source is now heard as "{sample.transcript}", not "{item.sample.transcript}".'
