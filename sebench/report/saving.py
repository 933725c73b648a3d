"""Where a report goes."""

import io
import sys
from pathlib import Path
from typing import Literal

from rich.console import Console, RenderableType

from sebench.errors import RunError, SebenchError
from sebench.files import write_whole
from sebench.run.folder import RUN_FILES

FILE_COLUMNS = 120
FileFormat = Literal["table", "markdown", "latex", "csv", "json", "html"]
_FORMATS: dict[str, FileFormat] = {
    ".md": "markdown",
    ".tex": "latex",
    ".csv": "csv",
    ".json": "json",
    ".html": "html",
    ".htm": "html",
}


def format_of(out: Path | None) -> FileFormat:
    return _FORMATS.get(out.suffix.lower(), "table") if out else "table"


def display(renderable: RenderableType, console: Console, out: Path | None) -> None:
    """On the console, or else in `out` as plain text."""
    if out is None:
        console.print(renderable, crop=False)
        return
    plain = Console(width=FILE_COLUMNS, file=(text := io.StringIO()), force_terminal=False, legacy_windows=False)
    plain.print(renderable, crop=False)
    deliver("".join(f"{line.rstrip()}\n" for line in text.getvalue().splitlines()), out)


def deliver(text: str, out: Path | None) -> None:
    """To `out`, or else to stdout; as UTF-8, whatever the locale."""
    if out is None:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()
    else:  # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark
        save(text.encode("utf-8-sig" if format_of(out) == "csv" and not text.isascii() else "utf-8"), out)


def save(content: bytes, out: Path) -> None:
    try:
        path = out.resolve()
        if path.name.lower() in RUN_FILES and any(
            (path.parent / name).exists() for name in ("run.json", "samples.jsonl")
        ):
            raise SebenchError(f"{out} belongs to a run or a dataset, so it was left alone. Choose another --out.")
        if out.is_dir():
            raise SebenchError(f"{out} is a folder. Give --out the name of a file.")
        if out.exists() and not out.is_file():  # a pipe or a device must not be replaced
            out.write_bytes(content)
        else:
            write_whole(path, content)
    except OSError as error:
        raise RunError(f"Cannot write {out}: {error.strerror}.") from None
