"""Before any model loads: match outputs to samples, and identify all the audio."""

from collections import defaultdict
from dataclasses import dataclass

from sebench.dataset.benchmark import Benchmark
from sebench.dataset.outputs import Outputs
from sebench.dataset.samples import Sample, Task
from sebench.errors import SebenchError
from sebench.measures.question import AudioId, Language
from sebench.phrases import counted, first_few
from sebench.run.recordings import Recordings
from sebench.run.records import DatasetEntry, SampleFiles
from sebench.run.results import Entry


@dataclass(frozen=True)
class Survey:
    entries: list[Entry]
    files: dict[str, SampleFiles]
    notes: list[str]


def split_attempted(samples: list[Sample], outputs: Outputs) -> tuple[list[Sample], dict[Task, list[Language]]]:
    """A task and language with no output at all was not attempted, and gets no score rather than zero."""
    tried = {(sample.task, sample.language) for sample in samples if sample.key in outputs.files}
    untried = defaultdict[Task, list[Language]](list)
    for task, language in dict.fromkeys((sample.task, sample.language) for sample in samples):
        if (task, language) not in tried:
            untried[task].append(language)
    attempted = [sample for sample in samples if (sample.task, sample.language) in tried]
    return attempted, {task: sorted(languages) for task, languages in untried.items()}


def row_paths(sample: Sample, with_diagnostics: bool) -> list[str | None]:
    """The dataset's audio that scoring reads, in the order of `DatasetEntry`'s hashes."""
    return [sample.audio_path, sample.reference_path, sample.clean_path if with_diagnostics else None]


def locate_rows(benchmark: Benchmark, with_diagnostics: bool) -> list[list[str | None]]:
    """Where each sample's `row_paths` are on disk."""
    return [
        [written and str(benchmark.locate(sample, written)) for written in row_paths(sample, with_diagnostics)]
        for sample in benchmark.samples
    ]


def survey(benchmark: Benchmark, outputs: Outputs, recordings: Recordings, with_diagnostics: bool) -> Survey:
    located = locate_rows(benchmark, with_diagnostics)
    recordings.identify((path for paths in located for path in paths if path), "Reading the dataset's audio")
    notes = inspect_outputs(benchmark.samples, outputs, recordings)
    entries, files = [], {}
    for sample, (source, reference, clean) in zip(benchmark.samples, located, strict=True):
        assert source
        row = DatasetEntry(
            sample.row,
            _required(sample, "source", source, recordings),
            reference and _required(sample, "speaker reference", reference, recordings),
            clean and recordings.by_path[clean].id,
        )
        entries.append(Entry(sample, row, *identify_output(sample, outputs, recordings)))
        files[sample.key] = SampleFiles(source, outputs.files.get(sample.key, [None])[0], reference)
    return Survey(entries, files, notes)


def inspect_outputs(samples: list[Sample], outputs: Outputs, recordings: Recordings) -> list[str]:
    """Identify every output, and say what is wrong with the folder."""
    recordings.identify((path for sample in samples for path in outputs.files.get(sample.key, ())), "Reading outputs")
    by_problem = defaultdict[str, list[str]](list)
    for sample in samples:
        output, problem = identify_output(sample, outputs, recordings)
        if output is None:
            paths = [
                path.removeprefix(str(outputs.folder.absolute()))[1:] for path in outputs.files.get(sample.key, ())
            ]
            by_problem[problem or "is missing"].append(" and ".join(paths) or sample.sample_id)
    notes = [
        f"For {counted(len(names), 'sample')}, the output {problem}: {first_few(names)}."
        for problem, names in by_problem.items()
    ]
    return notes + ([outputs.describe_unmatched(samples)] if outputs.unmatched else [])


def identify_output(sample: Sample, outputs: Outputs, recordings: Recordings) -> tuple[AudioId | None, str]:
    """The output's identity, or what is wrong with it. Copies of the same audio are one output."""
    candidates = {recordings.by_path[path] for path in outputs.files.get(sample.key, ())}
    if len(candidates) > 1:
        return None, "is ambiguous, with different files under the sample's name"
    return next(((recording.id, recording.problem) for recording in candidates), (None, ""))


def _required(sample: Sample, part: str, path: str, recordings: Recordings) -> AudioId:
    recording = recordings.by_path[path]
    if recording.id is None:
        raise SebenchError(f"Bad dataset: the {part} of {sample.key}, {path}, {recording.problem}.")
    return recording.id
