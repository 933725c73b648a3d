"""Measurements already made. They can always be made again, so a corrupt store is named and started afresh."""

import shutil
from collections import OrderedDict
from collections.abc import Callable
from threading import Lock
from typing import Protocol, TypeVar

from sebench import folders
from sebench.progress import Progress
from sebench.store.database import DamagedStoreError, Database

T = TypeVar("T")


class Store(Protocol):
    def get(self, key: str) -> str | None: ...

    def put(self, items: dict[str, str]) -> None: ...


class MeasurementStore:
    def __init__(self, progress: Progress | None = None) -> None:
        self.folder = folders.measurements()
        self._progress = progress or Progress()
        self._lock = Lock()
        try:
            self._database = Database(self.folder)
        except DamagedStoreError as damage:
            self._start_afresh(damage)

    def get(self, key: str) -> str | None:
        return self._recovering(lambda database: database.get(key))

    def put(self, items: dict[str, str]) -> None:
        self._recovering(lambda database: database.set_many(items))

    def count(self) -> int:
        return self._recovering(len)

    def clear(self) -> int:
        return self._recovering(Database.clear)

    def _recovering(self, action: Callable[[Database], T]) -> T:
        database = self._database
        try:
            return action(database)
        except DamagedStoreError as damage:
            with self._lock:
                if self._database is database:
                    database.close()
                    self._start_afresh(damage)
            return action(self._database)

    def _start_afresh(self, damage: DamagedStoreError) -> None:
        self._progress.note(f"{damage} Measuring afresh; judgments are kept elsewhere, and are safe.")
        shutil.rmtree(self.folder, ignore_errors=True)
        self._database = Database(self.folder)


class MemoryStore:
    """The most recent measurements, for work that should leave nothing on disk or trust nothing there."""

    def __init__(self, capacity: int = 4096) -> None:
        self._capacity = capacity
        self._items = OrderedDict[str, str]()
        self._lock = Lock()

    def get(self, key: str) -> str | None:
        with self._lock:
            if key in self._items:
                self._items.move_to_end(key)
            return self._items.get(key)

    def put(self, items: dict[str, str]) -> None:
        with self._lock:
            self._items.update(items)
            while len(self._items) > self._capacity:
                self._items.popitem(last=False)
