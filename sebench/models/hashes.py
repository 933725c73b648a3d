"""Hash files, and remember the answer, so that a start does not read a gigabyte again."""

import hashlib
from contextlib import suppress
from pathlib import Path

from sebench import folders
from sebench.files import digest, write_whole

REMEMBER_FROM_BYTES = 4_000_000  # a smaller file is hashed about as fast as a note is read

Listing = dict[str, tuple[str, int]]  # each file's hash and size, as the hub states them


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def matches(path: Path, expected: str) -> bool:
    """The hub lists a large file by its SHA-256, and a small one by its git object id."""
    if len(expected) == 64:
        return sha256(path) == expected
    git_object = hashlib.sha1(b"blob %d\0" % path.stat().st_size, usedforsecurity=False)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: git_object).hexdigest() == expected


def remembered_sha256(path: Path, rehash: bool = False) -> str | None:
    """None if there is no file to read. The note holds while the file's size and times stay as they were."""
    try:
        stat = path.stat()
        if stat.st_size < REMEMBER_FROM_BYTES:
            return sha256(path)
        note = folders.models() / "hashes" / digest(ascii(str(path.resolve())))[:32]
        state = f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} "
        with suppress(OSError, UnicodeDecodeError):
            if not rehash and (text := note.read_text("ascii")).startswith(state) and len(text) == len(state) + 64:
                return text.removeprefix(state)
        found = sha256(path)
    except OSError:
        return None
    with suppress(OSError):  # with a read-only home, the file is hashed each time
        write_whole(note, (state + found).encode())
    return found
