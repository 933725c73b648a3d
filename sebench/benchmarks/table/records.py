"""Split a CSV, TSV or JSONL file into records, as people and spreadsheets save it."""

import csv
import io
import re
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from sebench.errors import SebenchError
from sebench.files import numbered_lines, read_text
from sebench.phrases import listed

MAX_TABLE_BYTES = 256 * 2**20
MAX_TITLE_LINES = 30  # above the header
SEPARATORS = ",\t;|"
SOURCE_COLUMNS = ("source", "wav_fn", "original_text")  # ours, RealEdit's and Ming-Freeform's

_WORKBOOKS = {b"PK\x03\x04": "an .xlsx or .ods", b"\xd0\xcf\x11\xe0": "an .xls"}


class Record(NamedTuple):
    line: int
    cells: dict[str, Any]  # by column, as `column_name` spells it
    problem: str = ""  # with the line as a whole


def column_name(written: str) -> str:
    return re.sub(r"[\s_-]+", "_", written.strip().lower())


def read_records(path: Path, audio_columns: tuple[str, ...] = SOURCE_COLUMNS) -> list[Record]:
    """The header is known by one of `audio_columns`."""
    _refuse_workbook(path)
    text = read_text(path, MAX_TABLE_BYTES)
    if re.match(r"\s*\[\s*\{", text):
        raise SebenchError(f"{path} is one JSON array. Save it as JSON lines, with one object on each line.")
    records = _json_records(path) if text.lstrip().startswith("{") else _separated_records(path, text, audio_columns)
    if not records:
        raise SebenchError(f"{path} holds no rows.")
    return records


def _refuse_workbook(path: Path) -> None:
    if path.is_file():
        with path.open("rb") as file:
            kind = _WORKBOOKS.get(file.read(4))
        if kind:
            advice = 'In the spreadsheet program choose File, Save As, "CSV UTF-8", and pass that file.'
            raise SebenchError(f"{path} is {kind} workbook. {advice}")


def _json_records(path: Path) -> list[Record]:
    records = []
    for number, line in numbered_lines(path):
        try:
            cells = msgspec.json.decode(line, type=dict[str, Any])
        except (msgspec.DecodeError, RecursionError) as error:
            records.append(Record(number, {}, f"it is not a JSON object ({error})"))
        else:
            records.append(Record(number, {column_name(name): value for name, value in cells.items()}))
    return records


def _separated_records(path: Path, text: str, audio_columns: tuple[str, ...]) -> list[Record]:
    lines = io.StringIO(text).readlines()
    if not text.strip():
        return []
    start, separator = _find_header(path, lines, audio_columns)
    (_, written), *rows = _split(path, lines, start, separator)
    header = [column_name(name) for name in written]
    if twice := sorted({name for name in header if name and header.count(name) > 1}):
        raise SebenchError(f"{path}, line {start + 1}: the header has {listed(f'`{name}`' for name in twice)} twice.")
    records = []
    for number, cells in rows:
        if not any(cell.strip() for cell in cells) or cells == written:  # tables that were joined repeat the header
            continue
        problem = ""
        if any(cell.strip() for cell in cells[len(header) :]):
            advice = f"put a cell that holds {separator!r} in double quotes"
            problem = f"it has {len(cells)} cells under {len(header)} columns; {advice}"
        padded = [*cells, *[""] * len(header)]
        records.append(
            Record(number, {name: cell for name, cell in zip(header, padded, strict=False) if name}, problem)
        )
    return records


def _find_header(path: Path, lines: list[str], audio_columns: tuple[str, ...]) -> tuple[int, str]:
    """The first line that has a cell naming the audio's column, and the separator that gives it the most cells."""
    filled = [index for index, line in enumerate(lines[: 10 * MAX_TITLE_LINES]) if line.strip(f'{SEPARATORS}" \n')]
    splits = [
        (index, {separator: re.split(re.escape(separator), lines[index].replace('"', "")) for separator in SEPARATORS})
        for index in filled[:MAX_TITLE_LINES]
    ]
    for index, by_separator in splits:
        fitting = [one for one, cells in by_separator.items() if {*audio_columns} & {*map(column_name, cells)}]
        if fitting:
            return index, max(fitting, key=lambda one: len(by_separator[one]))
    first = max(splits[0][1].values(), key=len) if splits else []
    found = ", ".join(name.strip()[:40] for name in first[:12])
    raise SebenchError(f"{path} has no column named `{audio_columns[0]}`, for the audio. Its first line holds: {found}")


def _split(path: Path, lines: list[str], start: int, separator: str) -> list[tuple[int, list[str]]]:
    """Each row from the header on, with the line on which it starts."""
    rows: list[tuple[int, list[str]]] = []
    reader = csv.reader(lines[start:], delimiter=separator, strict=True, skipinitialspace=separator != "\t")
    number = start + 1
    try:
        for cells in reader:
            if any("\n" in cell and cell.count(separator) >= len(rows[0][1]) - 1 for cell in cells if rows):
                raise csv.Error("a quotation mark opens a cell that runs on over the next row")
            rows.append((number, cells))
            number = start + reader.line_num + 1
    except csv.Error as error:
        if separator in "\t|":  # scripts write these with no quoting, so a quotation mark is part of the text
            return [(at, line.rstrip("\n").split(separator)) for at, line in enumerate(lines[start:], start + 1)]
        advice = "Put a cell that holds a quotation mark in double quotes, and write that mark twice."
        raise SebenchError(f"{path}, line {number}: {error}. {advice}") from None
    return rows
