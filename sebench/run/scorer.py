"""Judge one edit held in memory, with the models kept loaded."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

import numpy.typing as npt

from sebench import audio
from sebench.catalog.profiles import load_profile
from sebench.dataset.rows import parse_row
from sebench.dataset.samples import Sample
from sebench.errors import SebenchError, UnreadableAudioError
from sebench.files import PathLike
from sebench.judges.panel import Panel
from sebench.progress import Progress
from sebench.run.consultation import Consultation, JudgeOptions
from sebench.run.engine import by_role
from sebench.run.lab import Measurer
from sebench.run.records import DatasetEntry, SampleResult
from sebench.run.results import Entry, score_entry
from sebench.store.measurements import MemoryStore

Audio = PathLike | tuple[npt.ArrayLike, int]


class Scorer:
    """For a training loop or a reward. Measurements stay in memory, and threads may share one scorer."""

    def __init__(
        self,
        *,
        profile: PathLike = "laptop",
        models: PathLike | None = None,
        offline: bool = False,
        judge: str | None = None,
        judge_url: str | None = None,
        live: bool = False,
        replay: PathLike | None = None,
    ) -> None:
        chosen, progress = load_profile(os.fspath(profile)), Progress()
        self._measurer = Measurer(Panel(chosen, Path(models) if models else None, offline, progress), MemoryStore())
        options = JudgeOptions(judge, judge_url, live, os.fspath(replay) if replay else None)
        self._consultation = Consultation(options, chosen, offline, progress)
        self._planning = Lock()

    @property
    def notes(self) -> list[str]:
        """Why verdicts were left open, and what mends it."""
        return [*self._measurer.failures.values(), *self._consultation.notes()]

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
        dataset = DatasetEntry(sample.row, before.id, voice.id if voice else None)
        try:
            after = _clip(output)
        except UnreadableAudioError as problem:
            return score_entry(Entry(sample, dataset, None, str(problem)), self._consultation.evidence).result
        clips = {clip.id: clip for clip in (before, voice, after) if clip}
        entry = Entry(sample, dataset, after.id)
        if asked := entry.judgments():
            with self._planning:
                self._consultation.start(self._consultation.plan(asked, {after.id: after.seconds}), clips.__getitem__)
        local = partial(self._measurer.answer, load_clip=clips.__getitem__)
        return score_entry(entry, by_role(local, self._consultation.evidence)).result


def _sample(row: Mapping[str, Any]) -> Sample:
    """Fill in the fields that only say where files are."""
    kind = row["anchor"].get("type") if isinstance(row.get("anchor"), dict) else "compositional"
    paths = {"reference_audio_path": "reference"}
    full = {"sample_id": "edit", "task": f"{kind}_editing", "audio_path": "source", **paths, **row}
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
