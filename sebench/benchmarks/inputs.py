"""Exactly what a system under test may see."""

from msgspec import Struct

from sebench.benchmarks.benchmark import Benchmark
from sebench.benchmarks.samples import Task
from sebench.questions.question import Language


class Input(Struct, frozen=True):
    """No anchor and no transcript: they hold the answers."""

    sample_id: str
    task: Task
    language: Language
    instruction: str
    source: str
    reference: str | None  # the voice to convert to
    output: str  # where the edited audio belongs


def list_inputs(benchmark: Benchmark, outputs: str) -> list[Input]:
    return [
        Input(
            sample.sample_id,
            sample.task,
            sample.language,
            sample.instruction,
            str(benchmark.locate(sample, sample.audio_path)),
            sample.reference_path and str(benchmark.locate(sample, sample.reference_path)),
            f"{outputs}/{sample.task}/{sample.sample_id}.wav",
        )
        for sample in benchmark.samples
    ]
