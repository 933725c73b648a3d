"""Read a flat table: find its audio, and report every bad row at once."""

import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec.structs import replace

from sebench.benchmarks.outputs import AUDIO_SUFFIXES, folded, walk
from sebench.benchmarks.samples import Sample
from sebench.benchmarks.table.columns import mistaken_columns, read_cells
from sebench.benchmarks.table.records import Record, read_records
from sebench.benchmarks.table.rows import contradictions, make_sample, own_emotions
from sebench.errors import SebenchError
from sebench.phrases import counted

LINES_NAMED = 200  # of those with one and the same problem

_MING = {"file_name": "id", "path": "source", "original_text": "text", "edited_text": "target_text"}
_REAL_EDIT = {"wav_fn": "source", "orig_transcript": "text", "new_transcript": "target_text"}
_MING_DEPTH = 3  # its tables lie in meta/<task>/, beside wavs/

Problem = tuple[int, str, str]  # the line, the column, and what is wrong


def recognises(path: Path) -> bool:
    return True


def read_samples(path: Path, data: Path | None) -> list[Sample]:
    records, folders = _in_our_columns(path, read_records(path))
    audio = AudioFinder(path.absolute().parent, [*([data] if data else []), *folders])
    problems: list[Problem] = [(record.line, "", record.problem) for record in records if record.problem]
    first_lines = {name: record.line for record in reversed(records) for name in record.cells}
    header = [f"  column `{name}`: {advice}." for name, advice in mistaken_columns(first_lines).items()]
    rows: list[tuple[Record, dict[str, Any]]] = []
    for record in (record for record in records if not record.problem):
        values, wrong = read_cells(record.cells)
        wrong |= dict(contradictions(values)) | _locate(values, audio)
        problems += [(record.line, column, problem) for column, problem in wrong.items()]
        rows += [] if wrong else [(record, values)]
    samples, labels, id_lines = [], own_emotions([values for _, values in rows]), dict[str, int]()
    for record, values in rows:
        if (first := id_lines.setdefault(folded(values["id"]), record.line)) != record.line:
            advice = "rows that share a source need an `id` each"
            problems.append((record.line, "id", f"{values['id']!r} is already on line {first}; {advice}"))
        try:
            sample = make_sample(values | labels, _filled(record.cells))
        except ValueError as error:
            problems.append((record.line, "", str(error).replace("`sample_id`", "`id`")))
        else:
            named = (values["output"], str(audio.folder / values["output"])) if "output" in values else ()
            samples.append(replace(sample, output_paths=named))
    if header or problems:
        count = counted(len(header) + len(problems), "problem")
        raise SebenchError("\n".join([f"{path} has {count}:", *header, *_described(problems)]))
    return samples


class AudioFinder:
    """Looks beside the table, and then by file name under other folders."""

    def __init__(self, folder: Path, others: list[Path]) -> None:
        self.folder, self._others = folder, others

    def find(self, written: str) -> str:
        """Raises `ValueError` with the cause."""
        if os.path.isfile(path := os.path.normpath(self.folder / written)):  # noqa: PTH113 (it takes any name)
            return path
        wanted = PurePosixPath(written)
        found = self._by_name.get(folded(wanted.name), [])
        for depth in range(2, len(wanted.parts) + 1):  # of several, the one whose folders are also the row's
            ending = folded(os.sep + os.sep.join(wanted.parts[-depth:]))  # noqa: PTH118
            found = [one for one in found if folded(one).endswith(ending)] or found
        if len(found) == 1:
            return found[0]
        if found:
            raise ValueError(f"{len(found)} files are named {wanted.name!r}, such as {found[0]} and {found[1]}")
        elsewhere = f"nor under {self._others[0]}" if self._others else "and no --data folder was given to look in"
        raise ValueError(f"{written!r} is not beside the table, {elsewhere}")

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for folder in reversed(self._others):  # so that the first folder wins
            here = defaultdict[str, list[str]](list)
            for path, _ in walk(str(folder.absolute())):
                here[folded(os.path.basename(path))].append(path)  # noqa: PTH119
            index |= here
        return index


def _locate(values: dict[str, Any], audio: AudioFinder) -> dict[str, str]:
    """Fill in the id and where the audio is, and return what cannot be found."""
    if "source" not in values:
        return {"source": "it is empty, and must name the audio to edit"}
    values.setdefault("id", PurePosixPath(values["source"]).stem)
    problems = {}
    for column in values.keys() & {"source", "voice"}:
        try:
            values[column] = audio.find(values[column])
        except ValueError as error:
            problems[column] = str(error)
    return problems


def _in_our_columns(path: Path, records: list[Record]) -> tuple[list[Record], list[Path]]:
    """The published tables under our names, with the folders in which they keep their audio."""
    columns = {name for record in records for name in record.cells}
    if "source" not in columns and _MING.keys() <= columns:
        records = [_renamed(record, _MING) for record in records]
        if all(record.cells.get("target_text") in ("", record.cells.get("text")) for record in records):
            advice = "Add `source` and a column such as `speed`, `pitch` or `volume`, to say what its instructions ask."
            raise SebenchError(
                f"{path} changes no words, so it is not one of Ming-Freeform's semantic tables. {advice}"
            )
        for cells in (record.cells for record in records):
            if (name := PurePosixPath(str(cells.get("id")))).suffix.lower() in AUDIO_SUFFIXES:
                cells["id"] = name.stem
        above = path.absolute().parents[: _MING_DEPTH + 1]
        return records, [folder / "wavs" for folder in above if (folder / "wavs").is_dir()][:1]
    if "source" not in columns and _REAL_EDIT.keys() <= columns:
        records = [_renamed(record, _REAL_EDIT) for record in records]
        for cells in (record.cells for record in records):  # an edit in several steps joins them with a bar
            cells["text"] = str(cells.get("text") or "").split("|")[0]
            cells["target_text"] = str(cells.get("target_text") or "").split("|")[-1]
    elif "source" not in columns and columns:
        found = ", ".join(sorted(columns)[:12])
        raise SebenchError(f"{path} has no column named `source`, for the audio to edit. Its columns are: {found}")
    return records, []


def _renamed(record: Record, names: dict[str, str]) -> Record:
    return record._replace(cells={names.get(name, name): cell for name, cell in record.cells.items()})


def _filled(cells: dict[str, Any]) -> dict[str, Any]:
    tidy = {name: cell.strip() if isinstance(cell, str) else cell for name, cell in cells.items()}
    return {name: cell for name, cell in sorted(tidy.items()) if cell not in (None, "")}


def _described(problems: list[Problem]) -> list[str]:
    lines = defaultdict[tuple[str, str], list[int]](list)
    for line, column, problem in sorted(problems):
        lines[column, problem].append(line)
    described = []
    for (column, problem), numbers in lines.items():
        named = ", ".join(map(str, numbers[:LINES_NAMED])) + (" and more" if len(numbers) > LINES_NAMED else "")
        where = f"line{'s' * (len(numbers) > 1)} {named}" + (f", column `{column}`" if column else "")
        described.append(f"  {where}: {problem}.")
    return described
