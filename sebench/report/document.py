"""A report, in terms that every format can draw."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType

from sebench.errors import SebenchError
from sebench.files import PathLike
from sebench.progress import Progress
from sebench.report.formats.saving import save_text
from sebench.report.formats.table import find_format, format_of

if TYPE_CHECKING:
    import polars as pl

Record = dict[str, Any]


@dataclass(frozen=True)
class TableRow:
    cells: list[str]
    indented: bool = False
    strong: bool = False
    ruled: bool = False  # a rule is drawn above it
    best: tuple[int, ...] = ()  # the cells that are the best of their columns


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]  # a heading may break at "\n"
    rows: list[TableRow]
    text_columns: int = 1  # the others hold figures
    over_last_columns: tuple[str, ...] = ()  # lines above the headings, flush right; only the terminal has them
    may_split: bool = False  # in a narrow terminal, its last columns may go below the first


@dataclass(frozen=True, kw_only=True, repr=False)
class Report:
    signatures: dict[str, str]  # by run name
    judges: dict[str, str] = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)  # for CSV and data frames; rates run from 0 to 1
    data: object = None  # for JSON
    terminal: RenderableType = ""
    subject: object = None  # the Breakdown or Comparison, for formats that need more than is here

    def text(self, format: str = "table") -> str:
        if not (render := find_format(format).render):
            raise SebenchError(f"The {format} format is written to files. Use write().")
        return str(resolve_name(render)(self))

    def write(self, out: PathLike | None = None, format: str | None = None, progress: Progress | None = None) -> Path:
        """The format is by default what the ending of `out` implies. Returns where the report went."""
        path = None if out is None else Path(out)
        format = format or format_of(path)
        if write := find_format(format).write:
            return Path(resolve_name(write)(self, path, progress or Progress()))
        if path is None:
            raise SebenchError(f"Name a file for the {format} format.")
        return save_text(self.text(format), path)

    def frame(self) -> pl.DataFrame:
        return data_frame(self.records)

    def __repr__(self) -> str:
        return self.text()


def data_frame(records: Sequence[Record]) -> pl.DataFrame:
    import polars as pl  # slow to import, and only frames need it

    names = dict.fromkeys(name for record in records for name in record)
    return pl.DataFrame({name: [record.get(name) for record in records] for name in names}, strict=False)
