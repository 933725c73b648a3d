"""Read JSON lines as users save them, and write files so that a crash leaves the old one whole."""

import hashlib
import os
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from sebench.errors import SebenchError

MAX_LINE_CHARACTERS = 1_000_000
_SETTLED_SECONDS = 2  # on a coarse file system, a fresher file could change again and keep its time stamp

PathLike = str | os.PathLike[str]


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, each with its number."""
    with _reading(path), path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
            if len(line) > MAX_LINE_CHARACTERS:
                raise SebenchError(f"{path}, line {number}: over the limit of {MAX_LINE_CHARACTERS:,} characters.")
            if line.strip():
                yield number, line


def read_text(path: Path, max_bytes: int) -> str:
    with _reading(path):
        if path.stat().st_size > max_bytes:
            raise SebenchError(f"{path} is over the limit of {max_bytes:,} bytes.")
        return path.read_text("utf-8-sig")


def is_present(path: Path) -> bool:
    """For a file that may be absent. `Path.exists` would also pass over one that is there but cannot be reached."""
    with _reading(path):
        try:
            path.stat()
        except FileNotFoundError, NotADirectoryError:
            return False
    return True


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise SebenchError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise SebenchError(f"Cannot read {path}: {error.strerror}.") from None


def read_jsonl[T](path: Path, kind: type[T]) -> list[T]:
    decoder, items = msgspec.json.Decoder(kind), []
    for number, line in numbered_lines(path):
        try:
            items.append(decoder.decode(line))
        except msgspec.DecodeError as error:
            raise SebenchError(f"{path}, line {number}: {error}") from None
    return items


def jsonl(items: Iterable[object]) -> bytes:
    return msgspec.json.Encoder().encode_lines(items)


def write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def file_marks(path: str) -> str | None:
    """Changes whenever the file does. None if the file is absent, or too fresh to tell."""
    try:
        stat = os.stat(path)  # noqa: PTH116 (pathlib is slow at this volume)
    except OSError:
        return None
    if abs(time.time() - stat.st_mtime) < _SETTLED_SECONDS:
        return None
    return f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}:{stat.st_ino}"


def digest(value: object) -> str:
    """SHA-256 of a JSON value, whatever the order of its keys."""
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()
