"""Measurements already made. They can always be made again, so a corrupt store is named and started afresh."""

import errno
import shutil
import sqlite3
import zlib
from collections import OrderedDict
from collections.abc import Callable
from threading import Lock
from typing import Any, Protocol

import diskcache

from sebench import folders
from sebench.errors import RunError, write_failure
from sebench.progress import Progress

_SETTINGS = {"eviction_policy": "none", "cull_limit": 0, "sqlite_mmap_size": 0, "sqlite_cache_size": 512}
_FAULTS_OF_THE_DISK = {
    sqlite3.SQLITE_FULL: errno.ENOSPC,
    sqlite3.SQLITE_IOERR: errno.EIO,
    **dict.fromkeys((sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM), errno.EACCES),
    **dict.fromkeys((sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL), errno.EBUSY),
}


class Store(Protocol):
    def get(self, key: str) -> str | None: ...

    def put(self, items: dict[str, str]) -> None: ...


class MeasurementStore:
    """On disk, and never evicted. Safe across threads and processes; every write survives a killed process."""

    def __init__(self, progress: Progress | None = None) -> None:
        self.folder = folders.measurements()
        self._progress = progress or Progress()
        self._lock = Lock()
        self._cache: diskcache.Cache | None = None
        self._use(lambda _: None)  # a folder that cannot be written is named before any work is done

    def get(self, key: str) -> str | None:
        value: str | None = self._use(lambda cache: cache.get(key, retry=True))
        return value

    def put(self, items: dict[str, str]) -> None:
        def write(cache: diskcache.Cache) -> None:
            with cache.transact(retry=True):
                for key, value in items.items():
                    cache.set(key, value)

        self._use(write)

    def count(self) -> int:
        return self._use(len)

    def clear(self) -> int:
        return self._use(lambda cache: int(cache.clear(retry=True)))

    def _use[T](self, action: Callable[[diskcache.Cache], T]) -> T:
        for _ in range(2):
            cache = None
            try:
                return action(cache := self._opened())
            except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
                code = _FAULTS_OF_THE_DISK.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
                if isinstance(fault := OSError(code, "") if code else error, OSError):
                    advice = write_failure(fault, "SEBENCH_CACHE_DIR")
                    raise RunError(f"Cannot write to the store in {self.folder}: {advice}") from None
            corrupt = f"The store {self.folder / diskcache.core.DBNAME} is corrupt."
            with self._lock:
                if self._cache is cache:  # or else another thread has already started afresh
                    self._progress.note(f"{corrupt} Measuring afresh; judgments are kept elsewhere, and are safe.")
                    if cache is not None:
                        cache.close()
                    shutil.rmtree(self.folder, ignore_errors=True)
                    self._cache = None
        raise RunError(corrupt)

    def _opened(self) -> diskcache.Cache:
        with self._lock:
            if self._cache is None:
                self._cache = diskcache.Cache(self.folder, disk=_TextOnly, **_SETTINGS)
            return self._cache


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


class _TextOnly(diskcache.Disk):  # type: ignore[misc]
    """diskcache unpickles, opens or deletes whatever a row tells it to. Here a row is its checked text, or nothing."""

    def get(self, key: Any, raw: bool) -> str:
        return key if isinstance(key, str) else ""

    def store(self, value: str, read: bool, key: Any = None) -> tuple[int, int, None, str]:
        return 0, diskcache.core.MODE_RAW, None, f"{_checksum(value)}{value}"

    def fetch(self, mode: int, filename: Any, value: Any, read: bool) -> str | None:
        return value[8:] if isinstance(value, str) and value[:8] == _checksum(value[8:]) else None

    def remove(self, file_path: str) -> None:
        pass


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"
