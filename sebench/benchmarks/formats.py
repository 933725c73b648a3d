"""The formats of a file of samples. Each is a module with these two functions, listed once."""

from pathlib import Path
from typing import Protocol

from sebench.benchmarks.samples import Sample
from sebench.benchmarks.speecheditbench import rows


class Format(Protocol):
    def recognises(self, path: Path) -> bool: ...

    def read_samples(self, path: Path) -> list[Sample]: ...


FORMATS: list[Format] = [rows]  # the first that recognises a file reads it


def read_samples(path: Path) -> list[Sample]:
    return next(format for format in FORMATS if format.recognises(path)).read_samples(path)
