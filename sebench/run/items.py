"""Before any model loads: match outputs to samples, and identify all the audio."""

from collections import defaultdict
from pathlib import Path

from sebench.benchmarks.benchmark import Benchmark
from sebench.benchmarks.outputs import Outputs
from sebench.benchmarks.samples import Sample, Task
from sebench.errors import SebenchError
from sebench.phrases import counted, first_few
from sebench.questions.question import AudioId, Language
from sebench.run.recordings import Recordings
from sebench.run.records import DatasetRow, SampleFiles
from sebench.run.results import Item


def split_attempted(samples: list[Sample], outputs: Outputs) -> tuple[list[Sample], dict[Task, list[Language]]]:
    """A task and language with no output at all was not attempted, and gets no score rather than zero."""
    tried = {(sample.task, sample.language) for sample in samples if sample.key in outputs.files}
    untried = defaultdict[Task, list[Language]](list)
    for task, language in dict.fromkeys((sample.task, sample.language) for sample in samples):
        if (task, language) not in tried:
            untried[task].append(language)
    attempted = [sample for sample in samples if (sample.task, sample.language) in tried]
    return attempted, {task: sorted(languages) for task, languages in untried.items()}


def read_items(
    benchmark: Benchmark,
    outputs: Outputs,
    recordings: Recordings,
    diagnostics: bool,
    builtin_judge: bool = False,
    fetched: bool = True,
) -> tuple[list[Item], dict[str, SampleFiles]]:
    """The outputs are identified already. Until the dataset is `fetched`, its absent audio goes by its path."""
    located = [
        [written and str(benchmark.locate(sample, written)) for written in sample.audio_paths(diagnostics)]
        for sample in benchmark.samples
    ]
    paths = (path for some in located for path in some if path and (fetched or Path(path).exists()))
    recordings.identify(paths, "Reading the dataset's audio")

    def required(sample: Sample, part: str, path: str) -> AudioId:
        recording = recordings.by_path.get(path)
        if recording and recording.id is None:
            raise SebenchError(f"Bad dataset: the {part} of {sample.key}, {path}, {recording.problem}.")
        return (recording and recording.id) or ascii(path)

    items, files = [], {}
    for sample, (source, reference, clean) in zip(benchmark.samples, located, strict=True):
        assert source
        row = DatasetRow(
            sample.row,
            required(sample, "source", source),
            reference and required(sample, "speaker reference", reference),
            clean and (recordings.by_path[clean].id if clean in recordings.by_path else ascii(clean)),
        )
        items.append(Item(sample, row, *identify_output(sample, outputs, recordings), builtin_judge))
        files[sample.key] = SampleFiles(source, outputs.files.get(sample.key, [None])[0], reference)
    return items, files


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
