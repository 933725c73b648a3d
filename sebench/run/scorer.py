"""Judge one edit held in memory, with the models kept loaded."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

import numpy.typing as npt

from sebench import audio
from sebench.benchmarks.samples import Sample, task_id
from sebench.benchmarks.speecheditbench.rows import parse_row
from sebench.errors import SebenchError, UnreadableAudioError
from sebench.files import PathLike
from sebench.options import LANGUAGE_MODEL, LOCAL_JUDGES, Options
from sebench.run.answers import Answers
from sebench.run.records import DatasetRow, SampleResult
from sebench.run.results import Item, score_item
from sebench.store.measurements import MemoryStore

Audio = PathLike | tuple[npt.ArrayLike, int]


class Scorer:
    """For a training loop or a reward. Measurements stay in memory, and threads may share one scorer."""

    def __init__(self, **options: Any) -> None:
        self._answers = Answers(Options.parse(options, *LOCAL_JUDGES, *LANGUAGE_MODEL, "replay"), MemoryStore())
        self._language_model = self._answers.language_model
        self._planning = Lock()

    @property
    def notes(self) -> list[str]:
        """Why verdicts were left open, and what mends it."""
        return [*self._answers.failures.values(), *self._language_model.notes()]

    def judge(
        self, row: Mapping[str, Any], *, source: Audio, output: Audio, reference: Audio | None = None
    ) -> SampleResult:
        """`row` is a benchmark row, or just its `transcript`, `language` and `anchor` (or `components`).

        Audio is a path, or a pair of samples and their rate.
        """
        sample = _sample(row)
        if sample.reference_path and reference is None:
            raise SebenchError("A speaker edit needs `reference`, a clip of the voice to convert to.")
        before = _required("source", source)
        voice = _required("reference", reference) if reference is not None else None
        dataset = DatasetRow(sample.row, before.id, voice.id if voice else None)
        try:
            after = _clip(output)
        except UnreadableAudioError as problem:
            return score_item(Item(sample, dataset, None, str(problem)), self._answers.find).result
        clips = {clip.id: clip for clip in (before, voice, after) if clip}
        item = Item(sample, dataset, after.id)
        if asked := item.judgments():
            with self._planning:
                self._language_model.start(
                    self._language_model.plan(asked, {after.id: after.seconds}), clips.__getitem__
                )
        return score_item(item, partial(self._answers.find, load_clip=clips.__getitem__)).result


def _sample(row: Mapping[str, Any]) -> Sample:
    """Fill in the fields that only say where files are."""
    kind = row["anchor"].get("type") if isinstance(row.get("anchor"), dict) else "compositional"
    paths = {"reference_audio_path": "reference"}
    full = {"sample_id": "edit", "task": task_id(kind), "audio_path": "source", **paths, **row}
    if "components" in row:
        full["components"] = [paths | component for component in row["components"]]
    try:
        return parse_row(full)
    except ValueError as error:
        raise SebenchError(f"Bad row: {error}") from None


def _clip(given: Audio) -> audio.Clip:
    return audio.from_samples(*given) if isinstance(given, tuple) else audio.decode(Path(given))


def _required(part: str, given: Audio) -> audio.Clip:
    try:
        return _clip(given)
    except UnreadableAudioError as problem:
        raise SebenchError(f"The {part} {problem}.") from None
