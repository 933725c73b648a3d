"""A judge's files, on disk and checked."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Model:
    name: str
    folder: Path  # holds the card's files under their local names
    digest: str  # of those files' contents
    settings: dict[str, Any]  # the card's, with the profile's on top
