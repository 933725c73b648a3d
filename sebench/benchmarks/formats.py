"""The formats of a file of samples. Each is a module with these two functions, listed once."""

from pathlib import Path
from typing import Protocol

from sebench.benchmarks.samples import Sample
from sebench.benchmarks.speecheditbench import rows
from sebench.benchmarks.table import reader


class Format(Protocol):
    def recognises(self, path: Path) -> bool: ...

    def read_samples(self, path: Path, data: Path | None) -> list[Sample]:
        """`data` is the folder of audio that the user named, if any."""


FORMATS: list[Format] = [rows, reader]  # the first that recognises a file reads it


def read_samples(path: Path, data: Path | None = None) -> list[Sample]:
    return next(format for format in FORMATS if format.recognises(path)).read_samples(path, data)
