"""Build a checkpoint's graphs once, and keep them whole through crashes and concurrent runs."""

import os
import shutil
import subprocess
import sys
import uuid
import zlib
from pathlib import Path

import msgspec
from filelock import FileLock

from sebench import folders
from sebench.errors import JudgeUnavailableError, write_failure
from sebench.files import digest, write_whole
from sebench.judges.asr.whisper.checkpoint import read_shape
from sebench.judges.judge import Model
from sebench.progress import Advance, Progress

REVISION = 5  # of the graphs: raise it with any change to what `convert` writes
STEP_DONE = "done"
STEPS_BESIDE_LAYERS = 6
MANIFEST = "manifest.json"


class Stamp(msgspec.Struct, frozen=True):
    size: int
    modified_ns: int
    crc32: int


def built_graphs(model: Model, weights: str, progress: Progress) -> Path:
    """The folder that holds this model's graphs, with "int8" or "fp32" weights."""
    folder = folders.built() / f"whisper-{digest(model.digest)[:16]}-{weights}-r{REVISION}"
    try:
        if not _damaged_file(folder):
            return folder  # with no lock, so that a shared folder may be read-only
        folder.parent.mkdir(parents=True, exist_ok=True)
        steps = read_shape(model.folder).encoder_layers + STEPS_BESIDE_LAYERS
        with progress.step(f"Building {model.name} (once)", steps) as advance, FileLock(f"{folder}.lock"):
            if folder.exists() and (damaged := _damaged_file(folder)):
                progress.note(f"{damaged} is damaged, so it is being built again.")
                shutil.rmtree(folder)
            if not folder.exists():
                _build(model, weights, folder, advance)
    except OSError as error:
        raise JudgeUnavailableError(
            f"Cannot build {model.name} in {folder.parent}: {write_failure(error, 'SEBENCH_HOME')}"
        ) from None
    return folder


def _build(model: Model, weights: str, folder: Path, advance: Advance) -> None:
    for abandoned in folder.parent.glob(f"{folder.name}.*.partial"):
        shutil.rmtree(abandoned, ignore_errors=True)
    # A new name each time: the converter of a killed run may still be writing to its own folder.
    partial = folder.with_name(f"{folder.name}.{uuid.uuid4().hex[:8]}.partial")
    partial.mkdir()
    command = [sys.executable, "-P", "-m", f"{__package__}.convert", str(model.folder), str(partial), weights]
    try:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace") as converter:
            last_line = ""
            for line in converter.stdout or ():
                last_line = line.strip()
                advance(int(last_line == STEP_DONE))
        if converter.returncode:
            cause = last_line if converter.returncode == 1 else "the converter was stopped, perhaps for lack of memory"
            raise JudgeUnavailableError(
                f"Cannot build {model.folder / 'model.safetensors'} in {folder.parent}: {cause}."
            )
        for path in partial.iterdir():
            with path.open("r+b") as file:
                os.fsync(file.fileno())  # or a power cut could leave a file with the right size and time, but empty
        write_whole(partial / MANIFEST, msgspec.json.encode({path.name: _stamp(path) for path in partial.iterdir()}))
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _damaged_file(folder: Path) -> Path | None:
    """Reads a file only if its size or time has changed, since every run starts with this."""
    try:
        stamps = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=dict[str, Stamp])
    except FileNotFoundError, msgspec.DecodeError:
        return folder / MANIFEST
    for name, stamp in stamps.items():
        path = folder / name
        if not path.is_file():
            return path
        status = path.stat()
        if (status.st_size, status.st_mtime_ns) != (stamp.size, stamp.modified_ns) and _stamp(
            path
        ).crc32 != stamp.crc32:
            return path
    return None


def _stamp(path: Path) -> Stamp:
    crc32 = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            crc32 = zlib.crc32(block, crc32)
    status = path.stat()
    return Stamp(status.st_size, status.st_mtime_ns, crc32)
