"""Let one process at a time download into a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sebench.errors import RunError
from sebench.progress import Progress


@contextmanager
def writing_to(folder: Path, progress: Progress) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(folder / ".lock")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            with progress.step(f"Waiting for another download into {folder}"):
                lock.acquire()
        yield
    except OSError as error:
        raise RunError(f"Cannot write to {folder}: {error.strerror}.") from None
    finally:
        lock.release()
