import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import pytest

from sebench.errors import JudgeUnavailableError
from sebench.judges.asr.whisper.build import MANIFEST, built_graphs
from sebench.progress import Progress
from tools.fixtures.checkpoints import SMALL, write_random

BUILD_UNTIL_KILLED = """
import contextlib, pickle, sys, time
from sebench.judges.asr.whisper.build import built_graphs
from sebench.progress import Progress

class Stalling(Progress):
    @contextlib.contextmanager
    def step(self, *_):
        yield lambda _: (print("building", flush=True), time.sleep(600))

built_graphs(pickle.loads(bytes.fromhex(sys.argv[1])), "int8", Stalling())
"""


class Recorded(Progress):
    def __init__(self):
        self.total, self.steps, self.notes = None, [], []

    @contextmanager
    def step(self, description, total=None, unit="items"):
        self.total = total
        yield self.steps.append

    def note(self, message):
        self.notes.append(message)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != MANIFEST}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_random(tmp_path_factory.mktemp("random"), **SMALL)


@pytest.fixture(scope="module")
def raced(model):
    """The folder from two builds at once, and what each reported."""
    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(2) as pool:
        patch.setenv("SEBENCH_HOME", str(model.folder))
        reports = [Recorded(), Recorded()]
        (folder,) = set(pool.map(built_graphs, [model] * 2, ["int8"] * 2, reports))
    return folder, reports


@pytest.fixture(autouse=True)
def built(tmp_path, monkeypatch):
    monkeypatch.setenv("SEBENCH_HOME", str(tmp_path))
    return tmp_path / "built"


def test_of_two_runs_at_once_one_builds_and_fills_its_bar(raced):
    _, reports = raced
    assert sorted(sum(report.steps) for report in reports) == [0, reports[0].total]


def test_a_copied_build_is_used_as_it_is(model, raced, built):
    folder, progress = shutil.copytree(raced[0], built / raced[0].name, copy_function=shutil.copy), Recorded()
    assert built_graphs(model, "int8", progress) == folder
    assert (progress.total, progress.notes, list(built.iterdir())) == (None, [], [folder])


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("name", "damage"),
    [("decoder.weights", flip_a_bit), ("stem.onnx", os.remove), (MANIFEST, lambda path: os.truncate(path, 9))],
)
def test_a_damaged_file_is_named_and_built_again_the_same(model, raced, built, name, damage):
    folder, progress = shutil.copytree(raced[0], built / raced[0].name), Recorded()
    damage(folder / name)
    assert contents(built_graphs(model, "int8", progress)) == contents(raced[0])
    assert progress.notes == [f"{folder / name} is damaged, so it is being built again."]


def test_a_killed_build_is_cleared_away_and_done_again(model, raced, built):
    command = [sys.executable, "-c", BUILD_UNTIL_KILLED, pickle.dumps(model).hex()]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        assert run.stdout.readline().strip() == b"building"
        run.kill()
    assert [path.suffix for path in built.iterdir() if path.is_dir()] == [".partial"]
    folder = built_graphs(model, "int8", Progress())
    assert contents(folder) == contents(raced[0])
    assert [path for path in built.iterdir() if path.is_dir()] == [folder]


def test_cut_off_weights_are_named_and_leave_nothing_built(model, tmp_path, built):
    folder = shutil.copytree(model.folder, tmp_path / "cut", ignore=shutil.ignore_patterns("built"))
    os.truncate(folder / "model.safetensors", 100_000)
    with pytest.raises(JudgeUnavailableError, match=r"Cannot build .*model\.safetensors.*header"):
        built_graphs(replace(model, folder=folder), "int8", Progress())
    assert not [path for path in built.iterdir() if path.is_dir()]


def test_a_home_that_cannot_be_written_says_how_to_move_it(model, built):
    built.touch()
    with pytest.raises(JudgeUnavailableError, match="SEBENCH_HOME"):
        built_graphs(model, "int8", Progress())
