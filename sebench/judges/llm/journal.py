"""A file of JSON lines that only grows. Each line starts with its key, so finding one parses none."""

import os
import re
from pathlib import Path

_KEYED = re.compile(rb'\{"key":"(\w+)",')


class Journal:
    """The caller holds a lock around every use."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._starts: dict[str, int] = {}
        self._read_to = 0

    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def get(self, key: str) -> bytes | None:
        self._catch_up()
        if key not in self._starts:
            return None
        with self.path.open("rb") as file:
            file.seek(self._starts[key])
            return file.readline()

    def lines(self) -> list[bytes]:
        return [line for line in self.path.read_bytes().split(b"\n") if line.strip()] if self.size() else []

    def append(self, lines: list[bytes]) -> None:
        """On the disk when it returns. If it raises, the file is as it was."""
        with self.path.open("a+b", buffering=0) as file:
            end = file.seek(0, os.SEEK_END)
            file.seek(max(end - 1, 0))
            torn = file.read(1) not in (b"", b"\n")  # by a crash in the middle of a write
            rest = memoryview(b"\n" * torn + b"".join(line + b"\n" for line in lines))
            try:
                while rest:
                    rest = rest[file.write(rest) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(end)
                raise

    def _catch_up(self) -> None:
        size = self.size()
        if size < self._read_to:  # another process cleared it
            self._starts, self._read_to = {}, 0
        if size > self._read_to:
            with self.path.open("rb") as file:
                file.seek(self._read_to)
                for line in file:
                    if keyed := _KEYED.match(line):
                        self._starts[keyed[1].decode()] = self._read_to  # a key recurs only after a damaged line
                    self._read_to += len(line)
