"""faster-whisper (int8, greedy) on the same weights, run in the environment that requirements.txt describes.

peer = Peer(published("whisper-small"))
split = peer.best_split(files[:4], cores)  # files are (path, language) pairs
peer.transcribe({"outputs": files}, split).groups["outputs"].seconds
"""

import os
import subprocess
import tempfile
from pathlib import Path

import msgspec

from sebench import folders
from tools.fixtures.corpus import ROOT

PYTHON = os.environ.get("SEBENCH_PEER_PYTHON", str(ROOT / ".venv-peer" / "bin" / "python"))


class Split(msgspec.Struct, frozen=True):
    threads: int
    workers: int


class Group(msgspec.Struct):
    seconds: float  # wall time, with the model loaded and warm
    texts: list[str | None]  # None for a file that it cannot decode


class Transcribed(msgspec.Struct):
    start_up_seconds: float  # importing and loading
    groups: dict[str, Group]


def in_peer_environment(job, **arguments):
    """What the function of that name in peer_jobs.py returns."""
    if not Path(PYTHON).exists():
        raise SystemExit(f"{PYTHON} is missing. Run `make bench`, or name another in SEBENCH_PEER_PYTHON.")
    done = subprocess.run(
        [PYTHON, "-P", str(Path(__file__).with_name("peer_jobs.py")), job],
        input=msgspec.json.encode(arguments, enc_hook=str),
        capture_output=True,
        env={**os.environ, "HF_HUB_OFFLINE": "1", "OPENBLAS_NUM_THREADS": "1"},
    )
    if done.returncode:
        raise SystemExit(done.stderr.decode(errors="replace"))
    return msgspec.json.decode(done.stdout.splitlines()[-1])


class Peer:
    def __init__(self, model):
        self._folder = folders.built() / f"faster-whisper-{model.digest[:16]}"
        if not self._folder.exists():
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._folder.parent) as scratch:
                in_peer_environment("convert", checkpoint=model.folder, out=Path(scratch, "model"))
                Path(scratch, "model").rename(self._folder)

    def transcribe(self, groups, split):
        """Time each named list of (path, language) in turn."""
        options = {"model": self._folder, "groups": groups, "threads": split.threads, "workers": split.workers}
        return msgspec.convert(in_peer_environment("transcribe", **options), Transcribed)

    def best_split(self, files, cores):
        """The fastest way to share out the cores on these files, whose number should be a multiple of `cores`."""
        splits = [Split(threads, cores // threads) for threads in range(1, cores + 1) if cores % threads == 0]
        if len(splits) == 1:
            return splits[0]
        return min(splits, key=lambda split: self.transcribe({"trial": files}, split).groups["trial"].seconds)
