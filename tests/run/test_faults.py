"""Whatever stops a run, the next one resumes and gives the same bytes."""

import random
import shlex
import signal
import subprocess
import time

import pytest

from sebench import demo, folders, load_run
from sebench.judges.llm.store import JudgmentStore
from sebench.store.measurements import MeasurementStore
from tests.command import SEBENCH, result_bytes, sebench, start

pytestmark = pytest.mark.accept


@pytest.fixture
def cold(scored, tmp_path, monkeypatch):
    """The arguments that make `scored.run` again, with an empty store."""
    monkeypatch.setenv("SEBENCH_CACHE_DIR", str(tmp_path / "cold"))
    return ["score", scored.outputs, *scored.flags, "--out", tmp_path / "again"]


def wait_for_a_measurement(process, store, beyond):
    while store.count() <= beyond:
        assert process.poll() is None, process.communicate()
        time.sleep(0.02)


def test_ctrl_c_stops_without_finishing_the_work(scored, cold, tmp_path):
    sebench(*cold, "--dry-run")  # stores the files' identities, so that what follows is measurements
    store = MeasurementStore()
    process = start(*cold, "--jobs", 1)
    wait_for_a_measurement(process, store, store.count() + 4)
    process.send_signal(signal.SIGINT)
    _, stderr = process.communicate()
    assert (process.returncode, "resumes" in stderr, "Traceback" in stderr) == (130, True, False)
    assert not (tmp_path / "again").exists()
    sebench(*cold)
    assert result_bytes(tmp_path / "again") == result_bytes(scored.run)
    resumed, whole = (sum(load_run(run).info.measured.values()) for run in (tmp_path / "again", scored.run))
    assert 0 < resumed < whole


def test_kills_at_random_moments_damage_nothing(scored, cold):
    sebench("cache", "import", demo.JUDGMENTS)
    judgments, expected, moments = len(JudgmentStore().all()), result_bytes(scored.run), random.Random(0)
    over_the_earlier_run = [*cold[:-1], scored.run]
    for _ in range(10):
        process = start(*over_the_earlier_run)
        time.sleep(moments.uniform(0.2, 2.5))
        process.kill()
        process.communicate()
        assert len(load_run(scored.run).samples) == 16
    sebench(*over_the_earlier_run)
    assert result_bytes(scored.run) == expected
    assert len(JudgmentStore().all()) == judgments > 0


@pytest.mark.parametrize("on_the_small_disk", ["store", "run"])
def test_a_full_disk_is_named_and_the_rerun_resumes(scored, cold, tmp_path, on_the_small_disk):
    (disk := tmp_path / "disk").mkdir()
    store, run = (disk / name if name == on_the_small_disk else tmp_path / f"roomy {name}" for name in ("store", "run"))
    score = shlex.join(map(str, ["env", f"SEBENCH_CACHE_DIR={store}", *SEBENCH, *cold[:-1], run]))
    size = "400k" if on_the_small_disk == "store" else "16k"
    script = f"""mount -t tmpfs -o size={size} none disk && {{ {score}; echo "exit $?"; }} &&
        mount -o remount,size=50m disk && {score} && cp -r {shlex.quote(str(run))} resumed"""
    ended = subprocess.run(["unshare", "-rm", "sh", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    assert ("exit 1" in ended.stdout, "Cannot write" in ended.stderr, "Traceback" in ended.stderr) == (
        True,
        True,
        False,
    )
    assert result_bytes(tmp_path / "resumed") == result_bytes(scored.run)


def test_two_runs_at_once_share_the_store_and_the_first_build(scored, cold, tmp_path):
    (home := tmp_path / "home").mkdir()
    if folders.models().is_dir():
        (home / "models").symlink_to(folders.models())
    runs = [tmp_path / "first", tmp_path / "second"]
    for process in [start(*cold[:-1], run, env={"SEBENCH_HOME": home}) for run in runs]:
        _, stderr = process.communicate()
        assert process.returncode == 0, stderr
    assert [result_bytes(run) for run in runs] == [result_bytes(scored.run)] * 2


def test_a_corrupt_store_is_named_and_the_judgments_are_kept(scored, tmp_path):
    sebench("cache", "import", demo.JUDGMENTS)
    judgments = len(JudgmentStore().all())
    for path in folders.measurements().iterdir():
        path.write_bytes(b"\xa5" * 5000)
    _, stderr = sebench("score", scored.outputs, *scored.flags, "--out", tmp_path / "again")
    assert f"{folders.measurements() / 'cache.db'} is corrupt" in stderr
    assert result_bytes(tmp_path / "again") == result_bytes(scored.run)
    assert len(JudgmentStore().all()) == judgments > 0
