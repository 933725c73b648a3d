"""Judgments already paid for. Each is kept twice, in a journal and in a database, and neither is ever overwritten."""

import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from threading import RLock
from typing import TypeVar

import msgspec
from filelock import FileLock

from sebench import folders
from sebench.errors import RunError
from sebench.judges.llm.journal import Journal
from sebench.judges.llm.judgment import JudgeName, Judgment
from sebench.judges.llm.judgment_files import parse_line
from sebench.phrases import counted
from sebench.progress import Progress
from sebench.questions.ratings import RatingQuestion
from sebench.store.database import DamagedStoreError, Database

T = TypeVar("T")

_CONTENTS = "contents"


class _Contents(msgspec.Struct):
    journal_bytes: int  # how much of the journal the database holds
    judges: set[str]


class JudgmentStore:
    """Safe across threads and processes. Nothing is created until a judgment is added."""

    def __init__(self, progress: Progress | None = None) -> None:
        self.folder = folders.judgments()
        self._progress = progress or Progress()
        self._journal = Journal(self.folder / "journal.jsonl")
        self._threads, self._processes = RLock(), FileLock(self.folder / "lock")
        self._database: Database | None = None

    def judges(self) -> set[JudgeName]:
        if not self.folder.exists():
            return set()
        with self._locked():
            return {judge for name in self._contents().judges if (judge := JudgeName.parse(name))}

    def find(self, judge: JudgeName, question: RatingQuestion) -> Judgment | None:
        with self._threads:
            return self._find(judge.key(question))

    def add(self, judgments: Iterable[Judgment]) -> list[Judgment]:
        """Store those that are new, and return what the store now holds in the place of each."""
        with self._locked():
            contents, held, new = self._contents(), [], dict[str, Judgment]()
            for judgment in judgments:
                key = judgment.key
                held.append(new.get(key) or self._find(key) or new.setdefault(key, judgment))
            if new:
                lines = {key: _line(judgment) for key, judgment in new.items()}
                self._journal.append([line.encode() for line in lines.values()])
                self._index(lines, contents.judges | {str(judgment.judge) for judgment in new.values()})
        return held

    def check_writable(self) -> None:
        """Before money is spent."""
        with self._locked():
            self._journal.append([])

    def all(self) -> list[Judgment]:
        if not self.folder.exists():
            return []
        with self._locked():
            rows = self._with_database(lambda database: [line for _, line in database.items()]) or []
            lines = dict.fromkeys([*self._journal.lines(), *(row.encode() for row in rows)])
        return list({judgment.key: judgment for line in lines if (judgment := _parsed(line))}.values())

    def clear(self) -> None:
        with self._locked():
            self._close()
            for database in self.folder.glob("database*"):
                shutil.rmtree(database)
            self._journal.path.unlink(missing_ok=True)

    def _find(self, key: str) -> Judgment | None:
        row = self._with_database(lambda database: database.get(key))
        found = _parsed(row) or _parsed(self._journal.get(key))
        return found if found and found.key == key else None

    def _contents(self) -> _Contents:
        """First give the database what a crash, a full disk or corruption kept from it."""
        row = self._with_database(lambda database: database.get(_CONTENTS))
        contents = msgspec.json.decode(row, type=_Contents) if row else _Contents(-1, set())
        if contents.journal_bytes != self._journal.size():
            if damaged := sum(_parsed(line) is None for line in self._journal.lines()):
                self._progress.note(
                    f"{self._journal.path} has {counted(damaged, 'damaged line')}, which sebench skips."
                )
            every = self.all()
            contents.judges = {str(judgment.judge) for judgment in every}
            self._index({judgment.key: _line(judgment) for judgment in every}, contents.judges)
        return contents

    def _index(self, lines: dict[str, str], judges: set[str]) -> None:
        contents = msgspec.json.encode(_Contents(self._journal.size(), judges)).decode()
        self._with_database(lambda database: database.set_many(lines | {_CONTENTS: contents}))

    def _with_database(self, action: Callable[[Database], T]) -> T | None:
        """None when the database fails, since the journal can stand in for it."""
        folder = self.folder / "database"
        try:
            if self._database is None:
                self._database = Database(folder)
            return action(self._database)
        except DamagedStoreError as damage:
            self._close()
            with suppress(OSError):
                aside = folder.rename(folder.with_name(f"database-corrupt-{time.time_ns()}"))
                self._progress.note(f"{damage} It is now in {aside}; the judgments are kept in {self._journal.path}.")
        except RunError:
            pass
        return None

    def _close(self) -> None:
        if self._database is not None:
            self._database.close()
        self._database = None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with self._threads, self._processes:
                yield
        except OSError as error:
            advice = "Free some space, or set SEBENCH_CACHE_DIR to another folder; a rerun resumes."
            raise RunError(f"Cannot store judgments in {self.folder}: {error.strerror}. {advice}") from None


def _line(judgment: Judgment) -> str:
    fields = {"key": judgment.key, **msgspec.structs.asdict(judgment.evidence()), "via": judgment.via}
    return msgspec.json.encode(fields).decode()


def _parsed(line: str | bytes | None) -> Judgment | None:
    try:
        return parse_line(line) if line else None
    except ValueError:
        return None
