"""Read and write a run folder."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock

from sebench.errors import RunError, SebenchError
from sebench.files import PathLike, jsonl, read_jsonl, read_text
from sebench.questions.question import Evidence
from sebench.run import paths
from sebench.run.records import FORMAT, DatasetRow, Run, RunInfo, SampleResult, Summary

RESULT_FILES = ("samples.jsonl", "summary.json", "evidence.jsonl", "dataset.jsonl")
RUN_FILES = (*RESULT_FILES, "run.json")

# A run is written into _DRAFT, which becomes _INCOMING in one rename. From then on readers see the new run,
# wherever each of its files is, so a crash at any moment leaves either the old run or the new one.
_DRAFT, _INCOMING, _LOCK = ".draft", ".incoming", ".lock"
_EARLIER = "earlier"
_MAX_JSON_BYTES = 2**31


class _Stamp(msgspec.Struct):
    format: int
    signature: str


def load_run(folder: PathLike) -> Run:
    folder = Path(folder)
    if not _file(folder, "summary.json").is_file():
        raise SebenchError(f"{folder} is not a run folder: it has no summary.json. `sebench score` writes one.")
    if (found := _read_json(folder, "summary.json", _Stamp).format) > FORMAT:
        raise SebenchError(f"{folder} is in format {found}, and this sebench reads up to {FORMAT}. Upgrade sebench.")
    samples = read_jsonl(_file(folder, "samples.jsonl"), SampleResult)
    dataset = read_jsonl(_file(folder, "dataset.jsonl"), DatasetRow)
    if len(samples) != len(dataset):
        raise SebenchError(f"{folder} is damaged: it has {len(samples)} results for {len(dataset)} dataset rows.")
    summary, info = _read_json(folder, "summary.json", Summary), _read_json(folder, "run.json", RunInfo)
    written_in = folder.absolute().parent.parent if folder.absolute().parent.name == _EARLIER else folder
    return Run(folder, summary, samples, dataset, paths.located(info, written_in))


def as_run(run: Run | PathLike) -> Run:
    return run if isinstance(run, Run) else load_run(run)


def as_written(folder: Path, name: str) -> Any:
    """A file's JSON with every key, known or not."""
    return read_jsonl(_file(folder, name), object) if name.endswith(".jsonl") else _read_json(folder, name, object)


def load_evidence(folder: Path) -> list[Evidence]:
    return read_jsonl(_file(folder, "evidence.jsonl"), Evidence)


def pretty_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"


def check_destination(folder: Path) -> None:
    """Refuse anything but a new folder, an empty one or a run."""
    if not folder.exists() or (folder.is_dir() and {path.name for path in folder.iterdir()} <= {_DRAFT, _LOCK}):
        return
    try:
        _read_json(folder, "summary.json", _Stamp)
    except SebenchError:
        raise SebenchError(f"{folder} exists and is not a run, so it was left alone. Choose another --out.") from None


def write_run(run: Run, evidence: Iterable[bytes] = (), private: Iterable[Path] = ()) -> Path | None:
    """Write `run.folder`. An earlier run there with other results is kept, and its new place returned.

    `private` holds folders that the notes may name, and the files must not.
    """
    folder = run.folder
    contents = {
        "samples.jsonl": jsonl(run.samples),
        "summary.json": pretty_json(run.summary),
        "evidence.jsonl": b"".join(line + b"\n" for line in sorted(evidence)),
        "dataset.jsonl": jsonl(run.dataset),
        "run.json": pretty_json(paths.portable(run.info, folder, private)),
    }
    check_destination(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / _LOCK):
            _settle(folder)
            kept = _keep_earlier(folder, contents)
            _publish(contents, folder / _DRAFT, folder / _INCOMING)
            _settle(folder)
    except OSError as error:
        advice = "The measurements are stored, so a rerun is quick."
        raise RunError(f"Cannot write the run to {folder}: {error.strerror}. {advice}") from None
    return kept


def _file(folder: Path, name: str) -> Path:
    incoming = folder / _INCOMING / name
    return incoming if incoming.exists() else folder / name


def _read_json[T](folder: Path, name: str, kind: type[T]) -> T:
    path = _file(folder, name)
    try:
        return msgspec.json.decode(read_text(path, _MAX_JSON_BYTES), type=kind)
    except msgspec.DecodeError as error:
        raise SebenchError(f"{path} is damaged: {error}") from None


def _publish(contents: dict[str, bytes], draft: Path, destination: Path) -> None:
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        for name, content in contents.items():
            (draft / name).write_bytes(content)
        destination.parent.mkdir(exist_ok=True)
        draft.rename(destination)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _settle(folder: Path) -> None:
    if (incoming := folder / _INCOMING).is_dir():
        for path in list(incoming.iterdir()):
            path.replace(folder / path.name)
        incoming.rmdir()


def _keep_earlier(folder: Path, contents: dict[str, bytes]) -> Path | None:
    """Its outputs may have been overwritten since, and then it could never be made again."""
    earlier = {name: path.read_bytes() for name in RUN_FILES if (path := folder / name).is_file()}
    if not earlier or all(earlier.get(name) == contents[name] for name in RESULT_FILES):
        return None
    numbers = [int(path.name) for path in folder.glob(f"{_EARLIER}/*") if re.fullmatch(r"[0-9]+", path.name)]
    destination = folder / _EARLIER / str(max(numbers, default=0) + 1)
    _publish(earlier, folder / _DRAFT, destination)
    return destination
