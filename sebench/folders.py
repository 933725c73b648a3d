"""Where sebench keeps things, and how it takes turns to write there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from sebench.errors import RunError, SebenchError, write_failure
from sebench.progress import Progress


def utf8_named(folder: Path, remedy: str = "Rename it") -> Path:
    """The libraries that load models open no other path."""
    try:
        str(folder.absolute()).encode()
    except UnicodeEncodeError:
        shown = os.fsencode(folder.absolute()).decode(errors="backslashreplace")
        raise SebenchError(f"The name of the folder {shown} is not UTF-8. {remedy}.") from None
    return folder


def _under_home(name: str, default: Path) -> Path:
    home = os.environ.get("SEBENCH_HOME")
    return utf8_named(Path(home).expanduser() if home else default, "Set SEBENCH_HOME to another") / name


def _stored(name: str, default: Path) -> Path:
    moved = os.environ.get("SEBENCH_CACHE_DIR")
    return utf8_named(Path(moved).expanduser()) / name if moved else _under_home(name, default)


def models() -> Path:
    return _under_home("models", platformdirs.user_cache_path("sebench"))


def built() -> Path:
    """Graphs built from downloaded weights."""
    return _under_home("built", platformdirs.user_cache_path("sebench"))


def datasets() -> Path:
    return _under_home("datasets", platformdirs.user_cache_path("sebench"))


def measurements() -> Path:
    return _stored("measurements", platformdirs.user_cache_path("sebench"))


def crashes() -> Path:
    """Tracebacks of judges that crashed."""
    return _stored("crashes", platformdirs.user_cache_path("sebench"))


def judgments() -> Path:
    """Judgments cost money, so they live in the data folder, which cleaners leave alone."""
    return _stored("judgments", platformdirs.user_data_path("sebench"))


def every() -> list[Path]:
    return [folder.absolute() for folder in (models(), built(), datasets(), measurements(), crashes(), judgments())]


@contextmanager
def writing_to(folder: Path, progress: Progress) -> Iterator[None]:
    """Let one process at a time download into a folder."""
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
        ours = any(map(folder.absolute().is_relative_to, every()))
        raise RunError(f"Cannot write to {folder}: {write_failure(error, 'SEBENCH_HOME' if ours else '')}") from None
    finally:
        lock.release()
