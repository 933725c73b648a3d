"""Strings on disk, by string key: never evicted, never unpickled, and checked when read."""

import errno
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import diskcache

from sebench.errors import RunError, write_failure


class DamagedStoreError(RunError):
    """The database file is corrupt."""


class _TextOnly(diskcache.Disk):  # type: ignore[misc]
    """diskcache unpickles, opens or deletes whatever a row tells it to. Here a row is its text, or nothing."""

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


class Database:
    """Safe across threads and processes. A row that fails its checksum reads as absent."""

    def __init__(self, folder: Path, *, durable: bool = False) -> None:
        """Every write survives a killed process; a `durable` one also survives a power cut."""
        self.folder = folder
        with self._explained():
            self._cache = diskcache.Cache(
                folder,
                disk=_TextOnly,
                eviction_policy="none",
                cull_limit=0,
                sqlite_synchronous=2 if durable else 1,
                sqlite_mmap_size=0,
                sqlite_cache_size=512,
            )

    def get(self, key: str) -> str | None:
        with self._explained():
            value: str | None = self._cache.get(key, retry=True)
        return value

    def set(self, key: str, value: str) -> None:
        with self._explained():
            self._cache.set(key, value, retry=True)

    def set_many(self, items: dict[str, str]) -> None:
        with self._explained(), self._cache.transact(retry=True):
            for key, value in items.items():
                self._cache.set(key, value)

    def add(self, key: str, value: str) -> str:
        """Store `value` unless the key has one already, and return what the key now holds."""
        with self._explained(), self._cache.transact(retry=True):
            held: str | None = self._cache.get(key)
            if held is None:
                self._cache.set(key, value)
        return value if held is None else held

    def items(self) -> Iterator[tuple[str, str]]:
        with self._explained():
            yield from ((key, value) for key in self._cache if (value := self._cache.get(key)) is not None)

    def __len__(self) -> int:
        with self._explained():
            return len(self._cache)

    def clear(self) -> int:
        with self._explained():
            return int(self._cache.clear(retry=True))

    def close(self) -> None:
        self._cache.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            code = _FAULTS_OF_THE_DISK.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if isinstance(error, OSError) or code:
                fault = error if isinstance(error, OSError) else OSError(code, "")
                advice = write_failure(fault, "SEBENCH_CACHE_DIR")
                raise RunError(f"Cannot write to the store in {self.folder}: {advice}") from None
            raise DamagedStoreError(f"The store {self.folder / diskcache.core.DBNAME} is corrupt.") from None


_FAULTS_OF_THE_DISK = {
    sqlite3.SQLITE_FULL: errno.ENOSPC,
    sqlite3.SQLITE_IOERR: errno.EIO,
    **dict.fromkeys((sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM), errno.EACCES),
    **dict.fromkeys((sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL), errno.EBUSY),
}
