"""Write a report's file, but never over a run."""

from pathlib import Path

from sebench.errors import RunError, SebenchError
from sebench.files import write_whole
from sebench.report.formats.table import format_of
from sebench.run.folder import RUN_FILES


def save_text(text: str, out: Path) -> Path:
    """Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark."""
    save(text.encode("utf-8-sig" if format_of(out) == "csv" and not text.isascii() else "utf-8"), out)
    return out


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
