"""Paths in `run.json`. A run gets published and moved, so on disk it names no absolute path."""

import os
import sys
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote_to_bytes

from msgspec.structs import replace

from sebench import folders
from sebench.phrases import encodable
from sebench.run.records import RunInfo, SampleFiles

_DATASETS = "<datasets>"  # sebench's own folder of downloads, wherever that is on the machine that reads the run
_HOME = "~"
_ESCAPED = "<bytes>"  # starts a percent-encoded path, whose name is not UTF-8


def portable(info: RunInfo, run_folder: Path, private: Iterable[Path] = ()) -> RunInfo:
    """`private` holds folders that the notes may name."""
    here, home, datasets = (Path(os.path.realpath(path)) for path in (run_folder, Path.home(), folders.datasets()))

    @cache
    def relative(folder: str) -> str:
        real = Path(os.path.realpath(folder))
        if real.is_relative_to(datasets):
            return Path(_DATASETS, real.relative_to(datasets)).as_posix()
        if home.name and real.is_relative_to(home) and not here.is_relative_to(home):  # the way there names the user
            return Path(_HOME, real.relative_to(home)).as_posix()
        way = Path(os.path.relpath(real, here) if real.drive == here.drive else real.name)
        return way.as_posix() if way.parts[:1] in ((), ("..",)) else f"./{way.as_posix()}"

    def stored(path: str) -> str:
        folder, name = os.path.split(path)
        text = f"{relative(folder)}/{name}"
        return text if encodable(text) == text else _ESCAPED + quote(os.fsencode(text))

    known = {*private, *(folder.parent for folder in folders.every()), Path.cwd(), Path.home(), Path(sys.prefix)}
    prefixes = sorted((encodable(f"{folder}{os.sep}") for folder in known if folder.name), key=len, reverse=True)
    notes, usage = (_without(prefixes, value) for value in (info.notes, info.language_model))
    return replace(_with_paths(info, stored), notes=notes, language_model=usage)


def located(info: RunInfo, run_folder: Path) -> RunInfo:
    """With paths that this machine can open. Absolute ones, as format 1 has them, stand."""
    here = Path(os.path.realpath(run_folder))
    starts = {_DATASETS: folders.datasets().absolute(), _HOME: Path.home(), ".": here, "..": here.parent}

    def opened(text: str) -> str:
        if text.startswith(_ESCAPED):
            text = os.fsdecode(unquote_to_bytes(text.removeprefix(_ESCAPED)))
        first, _, rest = text.partition("/")
        return os.path.normpath(f"{starts[first]}/{rest}") if first in starts else text

    return _with_paths(info, opened)


def _with_paths(info: RunInfo, change: Callable[[str], str]) -> RunInfo:
    change = cache(change)
    return replace(
        info,
        outputs=change(info.outputs),
        data=change(info.data),
        files={
            key: SampleFiles(
                change(one.source), one.output and change(one.output), one.reference and change(one.reference)
            )
            for key, one in info.files.items()
        },
        recordings={change(path): marks for path, marks in info.recordings.items()},
    )


def _without(prefixes: list[str], value: Any) -> Any:
    if isinstance(value, list):
        return [_without(prefixes, item) for item in value]
    if isinstance(value, dict):
        return {name: _without(prefixes, item) for name, item in value.items()}
    if isinstance(value, str):
        value = encodable(value)
        for prefix in prefixes:
            value = value.replace(prefix, f"...{os.sep}")
    return value
