"""faster-whisper and whisper.cpp on the publisher's weights, run in the environment of peers/requirements.txt."""

import os
import subprocess
import tempfile
from pathlib import Path

import msgspec

from tools.fixtures.checkpoints import published
from tools.fixtures.corpus import ROOT

PYTHON = Path(os.environ.get("SEBENCH_PEER_PYTHON", ROOT / ".venv-peer/bin/python"))
# Each peer's function in peers/transcription.py, and the module that converts weights for it.
PEERS = {"faster-whisper": ("faster_whisper", "to_ctranslate2"), "whisper.cpp": ("whisper_cpp", "to_ggml")}


class Group(msgspec.Struct):
    seconds: float  # wall time, with the model loaded and warm
    texts: list[str]


def in_peer_environment(job, **arguments):
    """What `job`, a module of peers/ and a function in it, returns."""
    if not PYTHON.exists():
        raise SystemExit(f"{PYTHON} is missing. Run `make bench`, or name another in SEBENCH_PEER_PYTHON.")
    done = subprocess.run(
        [PYTHON, Path(__file__).with_name("peers") / "jobs.py", job],
        input=msgspec.json.encode(arguments, enc_hook=str),
        capture_output=True,
        env={**os.environ, "HF_HUB_OFFLINE": "1", "OPENBLAS_NUM_THREADS": "1"},
    )
    if done.returncode:
        raise SystemExit(f"{job} failed with code {done.returncode}:\n{done.stderr.decode(errors='replace')}")
    return msgspec.json.decode(done.stdout.splitlines()[-1])


class Peer:
    """It shares out the cores in whichever way is fastest on copies of `file`. A file is a path and a language."""

    def __init__(self, name, model, cores, file):
        self.name, (self._function, converter) = name, PEERS[name]
        self._model = PYTHON.parents[1] / "models" / f"{model}.{self._function}"
        if not self._model.exists():
            self._model.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._model.parent) as scratch:
                made = Path(scratch, "model")
                in_peer_environment(f"{converter}.convert", checkpoint=published(model).folder, out=made)
                made.rename(self._model)
        splits = [(cores // threads, threads) for threads in range(1, cores + 1) if cores % threads == 0]
        if len(splits) > 1:
            splits.sort(key=lambda split: self._transcribe({"": [file] * cores}, *split)[""].seconds)
        self.workers, self.threads = splits[0]

    def __str__(self):
        return f"{self.name} ({self.workers} x {self.threads} threads)"

    def transcribe(self, groups):
        """Time each named list of files in turn."""
        return self._transcribe(groups, self.workers, self.threads)

    def _transcribe(self, groups, workers, threads):
        options = {"model": self._model, "groups": groups, "threads": threads, "workers": workers}
        return msgspec.convert(in_peer_environment(f"transcription.{self._function}", **options), dict[str, Group])
