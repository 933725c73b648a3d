"""Judge edits held in memory, with the models kept loaded."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

from sebench.audio import Clip
from sebench.benchmarks.samples import COMPOSITIONAL, Sample, task_id
from sebench.benchmarks.speecheditbench.rows import parse_row
from sebench.benchmarks.table.columns import mistaken_columns, read_cells
from sebench.benchmarks.table.records import column_name
from sebench.benchmarks.table.rows import contradictions, make_sample, own_emotions
from sebench.errors import SebenchError, UnreadableAudioError
from sebench.options import LANGUAGE_MODEL, LOCAL_JUDGES, Options
from sebench.phrases import encodable
from sebench.run.answers import Answers, JudgeContext
from sebench.run.given_audio import Audio, as_clip
from sebench.run.records import DatasetRow, SampleResult
from sebench.run.results import Item, score_item
from sebench.run.transcripts import transcribed
from sebench.run.workers import map_in_threads
from sebench.store.measurements import MemoryStore

Row = Mapping[str, Any]

_AUDIO_COLUMNS = ("source", "output", "voice")


class Scorer:
    """For a training loop. Measurements stay in memory, threads may share one scorer, and it can be pickled."""

    def __init__(self, **options: Any) -> None:
        self._options = Options.parse(options, *LOCAL_JUDGES, *LANGUAGE_MODEL, "replay", "diagnostics")
        self._given = options
        self._answers = Answers(self._options, MemoryStore())
        self._language_model = self._answers.language_model
        self._planning = Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        """The copy loads the models for itself, perhaps in another working folder."""
        paths = {name: self._given.get(name) for name in ("profile", "models", "replay")}
        absolute = {name: Path(path).absolute() for name, path in paths.items() if path and Path(path).exists()}
        return partial(Scorer, **self._given | absolute), ()

    @property
    def notes(self) -> list[str]:
        """Why verdicts are None, and what mends it."""
        return [*self._answers.failures.values(), *self._language_model.notes()]

    def judge(
        self,
        row: Row | None = None,
        *,
        source: Audio = None,
        output: Audio = None,
        reference: Audio = None,
        clean: Audio = None,
        rate: int | None = None,
    ) -> SampleResult:
        """`row` is a row of a flat table or of the benchmark. With none, nothing may change.

        Audio is a path or a pair of samples and their rate; `rate` is that of any bare samples. It may stand in the row
        as `source`, `output` and `voice`. `clean` is the recording behind an enhancement, for diagnostics.
        """
        return self.judge_with_row(row, source, output, reference, clean, rate)[0]

    def judge_batch(
        self,
        rows: Row | Sequence[Row],
        *,
        sources: Sequence[Audio] | None = None,
        outputs: Sequence[Audio] | None = None,
        references: Sequence[Audio] | None = None,
        rate: int | None = None,
    ) -> list[SampleResult]:
        """As `judge` for each, on every core. One row serves all outputs, and so does a list of one source."""
        given = {"rows": [rows] if isinstance(rows, Mapping) else rows}
        columns = [
            _as_list(name, values, rate)
            for name, values in (given | {"sources": sources, "outputs": outputs, "references": references}).items()
        ]
        if len(sizes := {len(column) for column in columns} - {1}) > 1:
            raise SebenchError(f"The batch's lists differ in length: {', '.join(map(str, sorted(sizes)))}.")

        def judge(index: int) -> SampleResult:
            row, source, output, reference = (column[index % len(column)] for column in columns)
            return self.judge(row, source=source, output=output, reference=reference, rate=rate)

        return map_in_threads(
            judge, range(max(sizes, default=1)), self._answers.jobs, self._options.progress, "Scoring"
        )

    def judge_with_row(
        self, row: Row | None, source: Audio, output: Audio, reference: Audio, clean: Audio, rate: int | None
    ) -> tuple[SampleResult, DatasetRow]:
        if not isinstance(row, Mapping | None):
            raise SebenchError(f"A row is a mapping of columns to values, not {type(row).__name__}.")
        cells = {column_name(str(name)): cell for name, cell in (row or {}).items() if cell is not None}
        source, output, reference = (
            cells.get(name) if given is None else given
            for name, given in zip(_AUDIO_COLUMNS, (source, output, reference), strict=True)
        )
        if isinstance(reference, float) or (isinstance(reference, str) and not reference):  # a table's empty cell
            reference = None
        sample = _sample(row or {}, cells, source, reference)
        if sample.reference_path and reference is None:
            raise SebenchError("A speaker edit needs `reference`, a clip of the voice to convert to.")
        before = _required("source", source, rate)
        voice = _required("reference", reference, rate) if sample.reference_path else None
        original = _required("clean recording", clean, rate) if clean is not None else None
        after, problem = None, ""
        try:
            after = as_clip("output", _present("output", output), rate)
        except UnreadableAudioError as error:
            problem = str(error)

        clips = {clip.id: clip for clip in (before, voice, original, after) if clip}
        sample = transcribed(sample, before.id, JudgeContext(self._answers, clips.__getitem__).ask)
        dataset = DatasetRow(sample.row, before.id, voice.id if voice else None, original.id if original else None)
        item = Item(sample, dataset, after.id if after else None, problem, self._answers.builtin_judge)
        if after and (asked := item.judgments()):
            with self._planning:
                plan = self._language_model.plan(asked, {after.id: after.seconds})
                self._language_model.start(plan, clips.__getitem__)
        find = partial(self._answers.find, load_clip=clips.__getitem__)
        return score_item(item, find, self._options.diagnostics).result, dataset


def _sample(row: Row, cells: dict[str, Any], source: Audio, reference: Audio) -> Sample:
    try:
        if "anchor" in cells or "components" in cells:
            return _benchmark_sample({name: value for name, value in row.items() if value is not None})
        return _table_sample(cells, source, reference)
    except ValueError as error:
        raise SebenchError(f"Bad row: {error}") from None


def _benchmark_sample(row: dict[str, Any]) -> Sample:
    """Fill in the fields that only say where files are."""
    anchor, components, paths = row.get("anchor"), row.get("components"), {"reference_audio_path": "reference"}
    task = task_id(str(anchor.get("type"))) if isinstance(anchor, dict) else COMPOSITIONAL
    if isinstance(components, list | tuple):
        row["components"] = [paths | part if isinstance(part, dict) else part for part in components]
    return parse_row({"sample_id": "edit", "task": task, "audio_path": "source", **paths, **row})


def _table_sample(cells: dict[str, Any], source: Audio, reference: Audio) -> Sample:
    others = {name: cell for name, cell in cells.items() if name not in _AUDIO_COLUMNS}
    values, wrong = read_cells(others)
    if wrong := mistaken_columns([*cells, *_AUDIO_COLUMNS[:2]]) | wrong | dict(contradictions(values)):
        raise ValueError("; ".join(f"`{column}`: {problem}" for column, problem in wrong.items()) + ".")
    for name, given in (("source", source), ("voice", reference)):
        if given is not None:
            values[name] = encodable(Path(given).name) if isinstance(given, str | os.PathLike) else name
    values.setdefault("source", "source")
    values.setdefault("id", Path(values["source"]).stem.replace(":", "_").replace("\\", "_"))
    plain = {name: cell for name, cell in others.items() if isinstance(cell, str | int | float)}
    return make_sample(values | own_emotions([values]), plain)


def _present(part: str, given: Audio) -> Audio:
    if given is None:
        raise SebenchError(f"There is no {part}. Pass `{part}=`, or put it in the row.")
    return given


def _required(part: str, given: Audio, rate: int | None) -> Clip:
    try:
        return as_clip(part, _present(part, given), rate)
    except UnreadableAudioError as problem:
        raise SebenchError(f"The {part} {problem}.") from None


def _as_list(name: str, values: Any, rate: int | None) -> list[Any]:
    """A batch of samples may come with one rate, as `(array, rate)`."""
    if values is None or isinstance(values, str | os.PathLike):
        return [values]
    if isinstance(values, tuple) and len(values) == 2 and isinstance(values[1], int):
        values, rate = values
        return [(one, rate) for one in _as_list(name, values, rate)]
    if getattr(values, "ndim", None) == 1 and getattr(values, "dtype", object) != object:  # noqa: E721
        return [values]
    try:
        return list(values)
    except TypeError:
        raise SebenchError(f"`{name}` must be a list, or an array with one clip in each row.") from None
