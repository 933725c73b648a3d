"""The options that the commands and the public functions share."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

from sebench.errors import SebenchError
from sebench.progress import Progress

Rules = Literal["corrected", "official"]
Names = str | Iterable[str] | None

# Each command or function takes some of these groups.
SELECTION = ("lang", "task", "without", "limit", "samples", "data")
LOCAL_JUDGES = ("profile", "models", "offline", "jobs")
LANGUAGE_MODEL = ("judge", "judge_url", "judge_jobs", "live")
SCORING = (*SELECTION, *LOCAL_JUDGES, *LANGUAGE_MODEL, "replay", "out", "name", "rules", "diagnostics")

_CALLBACKS = ("progress", "confirm")
_PATHS = ("samples", "data", "models", "out")


@dataclass(frozen=True, kw_only=True)
class Options:
    lang: str | None = None
    task: Names = None
    without: Names = None
    limit: int | None = None
    samples: Path | None = None
    data: Path | None = None

    profile: str | Path | None = None
    models: Path | None = None
    offline: bool = False
    jobs: int | None = None

    judge: str | None = None  # a model's name, or a judge's in full, which fixes the version and the prompts too
    judge_url: str | None = None
    judge_jobs: int | None = None
    live: bool = False
    replay: str | Path | None = None

    out: Path | None = None
    name: str | None = None
    rules: Rules = "corrected"
    diagnostics: bool = False

    progress: Progress = field(default_factory=Progress)
    confirm: Callable[[Any], bool] | None = None  # given the plan before any upload, unless `live`

    def __post_init__(self) -> None:
        if self.rules not in get_args(Rules):
            raise SebenchError(f"Unknown rules {self.rules!r}. Choose corrected or official.")

    @classmethod
    def parse(cls, given: Mapping[str, Any], *known: str) -> Options:
        """An option that is misspelt, or means nothing to the caller, would otherwise be ignored in silence."""
        if unknown := sorted(given.keys() - {*known, *_CALLBACKS}):
            raise TypeError(f"unknown option {unknown[0]!r}; choose from {', '.join(sorted(known))}")
        chosen = {name: value for name, value in given.items() if value is not None}
        chosen.update({name: Path(chosen[name]) for name in _PATHS if name in chosen})
        return cls(**chosen)
