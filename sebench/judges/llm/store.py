"""Judgments already paid for: one file of JSON lines, which only grows."""

import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from threading import RLock

import msgspec
from filelock import FileLock

from sebench import folders
from sebench.errors import RunError, write_failure
from sebench.judges.llm.judgments import JudgeName, Judgment, parse_line
from sebench.phrases import counted
from sebench.progress import Progress
from sebench.questions.ratings import RatingQuestion


class _Heading(msgspec.Struct):
    """Enough to find a line by. The rest is checked only when it is wanted."""

    key: str
    judge: str


class JudgmentStore:
    """Safe across threads and processes. Nothing is created until a judgment is added."""

    def __init__(self, progress: Progress | None = None) -> None:
        self.folder = folders.judgments()
        self._journal = self.folder / "journal.jsonl"
        self._progress = progress or Progress()
        self._threads, self._processes = RLock(), FileLock(self.folder / "lock")
        self._lines: dict[str, bytes] = {}
        self._judges: set[str] = set()
        self._read_to: int | None = None

    def judges(self) -> set[JudgeName]:
        self._catch_up()
        return {judge for name in list(self._judges) if (judge := JudgeName.parse(name))}

    def find(self, judge: JudgeName, question: RatingQuestion) -> Judgment | None:
        self._catch_up()
        return self._judgment(judge.key(question))

    def all(self) -> list[Judgment]:
        self._catch_up()
        return [judgment for key in list(self._lines) if (judgment := self._judgment(key))]

    def add(self, judgments: Iterable[Judgment]) -> list[Judgment]:
        """Store those that are new, and return what the store now holds in the place of each."""
        new: dict[str, Judgment] = {}
        with self._locked():
            self._catch_up()
            held = [self._judgment(one.key) or new.setdefault(one.key, one) for one in judgments]
            lines = ({"key": key, **msgspec.structs.asdict(one.evidence()), "via": one.via} for key, one in new.items())
            self._append(msgspec.json.Encoder().encode_lines(lines))
        return held

    def clear(self) -> None:
        with self._locked():
            for database in self.folder.glob("database*"):
                shutil.rmtree(database)
            self._journal.unlink(missing_ok=True)
            self._read_to = None

    def _judgment(self, key: str) -> Judgment | None:
        try:
            found = parse_line(self._lines[key])
        except KeyError, ValueError:
            return None
        return found if found and found.key == key else None

    def _append(self, lines: bytes) -> None:
        """On the disk when it returns. If it raises, the file is as it was."""
        with self._journal.open("a+b", buffering=0) as file:
            end = file.seek(0, os.SEEK_END)
            file.seek(max(end - 1, 0))
            torn = file.read(1) not in (b"", b"\n")  # by a crash in the middle of a write
            rest = memoryview(b"\n" * torn + lines)
            try:
                while rest:
                    rest = rest[file.write(rest) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(end)
                raise

    def _catch_up(self) -> None:
        """Read what any process has added since last time."""
        with self._threads:
            size = self._journal.stat().st_size if self._journal.exists() else 0
            if self._read_to is None or size < self._read_to:  # new, or cleared
                self._lines, self._judges, self._read_to = {}, set(), 0
                self._index(self._database_rows())
            if size > self._read_to:
                with self._locked(), self._journal.open("rb") as file:
                    file.seek(self._read_to)
                    damaged, self._read_to = self._index(file), file.tell()
                if damaged:
                    self._progress.note(f"{self._journal} has {counted(damaged, 'damaged line')}, which sebench skips.")

    def _index(self, lines: Iterable[bytes]) -> int:
        """Returns how many are damaged."""
        damaged = 0
        for line in filter(bytes.strip, lines):
            try:
                heading = msgspec.json.decode(line, type=_Heading)
            except ValueError:
                damaged += 1
            else:
                self._lines[heading.key] = line  # a key recurs only after a damaged line
                self._judges.add(heading.judge)
        return damaged

    def _database_rows(self) -> list[bytes]:
        """Older stores have a second copy of each line, after a checksum. It may outlive a damaged journal."""
        if (path := self.folder / "database" / "cache.db").exists():
            with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as database:
                return [line for [line] in database.execute("SELECT CAST(substr(value, 9) AS BLOB) FROM Cache") if line]
        return []

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with self._threads, self._processes:
                yield
        except OSError as error:
            advice = write_failure(error, "SEBENCH_CACHE_DIR")
            raise RunError(f"Cannot store judgments in {self.folder}: {advice}") from None
