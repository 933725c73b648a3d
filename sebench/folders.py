"""Where sebench keeps things."""

import os
from pathlib import Path

import platformdirs


def _under_home(name: str, default: Path) -> Path:
    home = os.environ.get("SEBENCH_HOME")
    return (Path(home).expanduser() if home else default) / name


def _stored(name: str, default: Path) -> Path:
    moved = os.environ.get("SEBENCH_CACHE_DIR")
    return Path(moved).expanduser() / name if moved else _under_home(name, default)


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
