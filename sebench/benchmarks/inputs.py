"""Exactly what a system under test may see."""

from typing import Any

from msgspec import Struct, structs

from sebench.benchmarks.benchmark import Benchmark
from sebench.benchmarks.samples import Sample, Task
from sebench.benchmarks.table.rows import EDIT_COLUMNS
from sebench.questions.question import Language


class Input(Struct, frozen=True):
    """Of the benchmark's rows, it holds no anchor and no transcript: they give the answers away."""

    sample_id: str
    task: Task
    language: Language | None  # None where a table leaves it to the recogniser
    instruction: str
    source: str
    reference: str | None  # the voice to convert to
    output: str  # where the edited audio belongs
    id: str  # `sample_id` and `reference` again, under the names that a flat table has for them
    voice: str | None
    asked: dict[str, Any]  # a table's `text` and edit columns

    def line(self) -> dict[str, Any]:
        """For a table's row, this is again a row of a table."""
        fields: dict[str, Any] = structs.asdict(self)
        return {name: value for name, value in fields.items() if name != "asked"} | self.asked


def list_inputs(benchmark: Benchmark, outputs: str) -> list[Input]:
    return [_input(benchmark, sample, outputs) for sample in benchmark.samples]


def _input(benchmark: Benchmark, sample: Sample, outputs: str) -> Input:
    source, reference, _ = (path and str(benchmark.locate(sample, path)) for path in sample.audio_paths(False))
    named = sample.output_paths[0] if sample.output_paths else f"{sample.task}/{sample.sample_id}.wav"
    asked = {}
    if sample.from_table:
        asked = {"text": sample.transcript} if sample.transcript else {}
        asked |= {name: sample.row[name] for name in EDIT_COLUMNS if name in sample.row and name != "voice"}
    return Input(
        sample.sample_id,
        sample.task,
        None if "language_from" in sample.row else sample.language,
        sample.instruction,
        str(source),
        reference,
        named if named.startswith("/") else f"{outputs}/{named}",
        sample.sample_id,
        reference,
        asked,
    )
