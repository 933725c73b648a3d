"""`sebench score` with a language model, as a user runs it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time

import pytest
import soundfile

from sebench import audio, demo
from sebench.judges.llm.store import JudgmentStore
from tests.command import SEBENCH, read_lines, result_bytes, sebench, start
from tests.llm_support import server, write_benchmark  # noqa: F401
from tools.fixtures.llm_server import KEY, says

# ruff: noqa: F811

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and terminals")


def speech(count):
    """One short sentence, at as many levels."""
    said = audio.decode(demo.SYSTEMS["good"] / "emotion_editing" / "en_happy.flac")
    return [audio.Clip(said.samples * (1 - number / 1000), said.rate) for number in range(count)]


def command(root, count):
    """The recogniser's folder is empty, so that the time goes to the language model."""
    paths = write_benchmark(root, speech(count))
    (root / "models" / "asr-en").mkdir(parents=True)
    return paths, ["score", root / "outputs", "--data", root, "--models", root / "models", "--out", root / "run"]


def hang_after(server, answered):
    """Answer so many calls, and hold the rest. The semaphore counts those held."""
    held = threading.Semaphore(0)
    server.script, server.respond = [says()] * answered, lambda request: (held.release(), says(after=600)(request))[1]
    return held


@posix_only
@pytest.mark.accept
def test_after_kill_9_halfway_through_200_judgments_no_answered_call_is_repeated(server, tmp_path):
    _, score = command(tmp_path, 200)
    held = hang_after(server, 100)
    process = start(*score, "--live")
    assert all(held.acquire(timeout=120) for _ in range(8))
    process.kill()
    process.communicate()
    answered = {request.fingerprint for request in server.requests[:100]}
    assert len(JudgmentStore().all()) == len(answered) == 100

    server.requests, server.respond = [], says()
    sebench(*score, "--live")
    assert len(server.requests) == len({request.fingerprint for request in server.requests} - answered) == 100
    second = result_bytes(tmp_path / "run")
    assert second["evidence.jsonl"].count(b"gemini-3.8-flash@") == 200

    sebench(*score, "--live")
    assert len(server.requests) == 100
    assert result_bytes(tmp_path / "run") == second


@posix_only
@pytest.mark.accept
def test_ctrl_c_ends_a_run_with_calls_in_flight_within_2_s(server, tmp_path):
    _, score = command(tmp_path, 12)
    held = hang_after(server, 3)
    process = start(*score, "--live", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler))
    try:
        assert all(held.acquire(timeout=120) for _ in range(8))
        process.send_signal(signal.SIGINT)
        _, stderr = process.communicate(timeout=2)
    finally:
        process.kill()
    assert (process.returncode, len(JudgmentStore().all())) == (130, 3)
    assert "Traceback" not in stderr


@posix_only
@pytest.mark.accept
@pytest.mark.parametrize(("typed", "calls"), [(b"\n", 0), (b"y\n", 3)])
def test_the_prompt_shows_calls_and_cost_and_defaults_to_no(server, tmp_path, typed, calls):
    _, score = command(tmp_path, 3)
    ours, theirs = os.openpty()
    with subprocess.Popen([*SEBENCH, *map(str, score)], stdin=theirs, stderr=theirs, stdout=subprocess.PIPE) as process:
        os.close(theirs)
        shown = b""
        while b"[y/N]" not in shown:
            shown += os.read(ours, 4096)
        time.sleep(0.2)
        assert not server.requests
        os.write(ours, typed)
        process.communicate()
    os.close(ours)
    assert b"3 calls to gemini-3.8-flash" in shown
    assert b"Estimated cost: $0.02 to $0.04" in shown
    assert len(server.requests) == calls


@pytest.mark.accept
def test_a_judgment_follows_the_audio_and_not_its_path(server, tmp_path):
    paths, score = command(tmp_path, 3)
    sebench(*score, "--live")
    soundfile.write(paths[0], speech(4)[3].samples, speech(1)[0].rate, "FLOAT")
    score[1] = shutil.move(tmp_path / "outputs", tmp_path / "moved")
    sebench(*score, "--live")
    assert len(server.requests) == 4
    assert server.requests[3].wav not in [request.wav for request in server.requests[:3]]


@pytest.mark.accept
@pytest.mark.parametrize("own_server", [False, True], ids=["gemini", "openai"])
def test_a_live_run_replays_to_the_same_bytes_elsewhere(server, tmp_path, own_server):
    score = ["score", demo.SYSTEMS["good"], "--data", demo.DATA, "--task", "emotion,style,paralinguistic", "--limit", 1]
    judge = ["--judge", "omni", "--judge-url", server.openai_url] if own_server else []
    assert "6 calls" in sebench(*score, *judge, "--live", "--dry-run")[0]
    unasked = "".join(sebench(*score, *judge, "--out", tmp_path / "open"))
    assert (server.requests, "To close the bounds" in unasked) == ([], True)
    samples = read_lines(tmp_path / "open" / "samples.jsonl")
    assert {(one["status"], one["target"], one["preservation"]) for one in samples} == {("unscored", None, True)}

    said = sebench(*score, *judge, "--live", "--strict", "--out", tmp_path / "live")
    usage = json.loads((tmp_path / "live" / "run.json").read_bytes())["language_model"]
    assert (usage["calls"], usage["input_tokens"], usage["output_tokens"]) == (6, 2400, 600)
    assert KEY not in "".join([*said, *(path.read_text("utf-8") for path in (tmp_path / "live").iterdir())])

    sebench("cache", "clear", "--judgments")
    no_key = {"GEMINI_API_KEY": ""}
    sebench(
        *score, "--offline", "--replay", tmp_path / "live" / "evidence.jsonl", "--out", tmp_path / "new", env=no_key
    )
    assert result_bytes(tmp_path / "new") == result_bytes(tmp_path / "live")
    assert len(server.requests) == 6
