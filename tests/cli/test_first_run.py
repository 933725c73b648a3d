"""A user who has nothing yet, against a hub on loopback."""

import json
import math
import os
import shutil
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest

from sebench import demo
from sebench.models.profiles import load_profile
from tests.command import read_lines, sebench, start
from tests.hub_server import TOKEN, Cut, Hub, Stall, Status, Swap, serve_model, serve_release
from tests.small_models import SPEAKER_SETTINGS, write_speaker
from tools.fixtures.context import model_files

GOOD = demo.SYSTEMS["good"]
JUDGES = 'asr-en.card = "whisper-tiny"\nasr-zh.card = "whisper-tiny"\nspeaker.card = "voice.toml"\n'
CHUNK = 2**16

# Runs the command, and reports each use of the network that Python sees.
WATCHED = """
import os, sys
def watch(event, _):
    if event in ("socket.__new__", "socket.connect", "socket.getaddrinfo"):
        os.write(2, b"NETWORK\\n")
sys.addaudithook(watch)
from sebench.cli.main import main
main()
"""


@pytest.fixture
def user(tmp_path):
    with Hub() as hub:
        serve_model(hub, write_speaker(tmp_path / "voice"), tmp_path / "voice.toml", "speaker", True, SPEAKER_SETTINGS)
        profile = ["--profile", serve_release(hub, demo.DATA, tmp_path, JUDGES)]
        place = {"env": hub.env(tmp_path) | {"SEBENCH_HOME": tmp_path / "home"}, "cwd": tmp_path}
        yield SimpleNamespace(
            hub=hub,
            profile=profile,
            place=place,
            run=lambda *arguments, expect=0: sebench(*arguments, *profile, expect=expect, **place),
            start=lambda *arguments: start(*arguments, *profile, **place),
        )


def serve_whisper_tiny(user):
    files = model_files(load_profile(user.profile[1]))
    card = files.of("asr-en").card
    user.hub.serve(card.repo, files.model("asr-en").folder, revision=card.revision)


def fetched(user, name):
    return [download.start for download in user.hub.downloads if download.path == name]


@pytest.mark.accept
def test_a_first_score_fetches_what_it_needs_from_a_mirror_alone_and_scores(user, tmp_path):
    serve_whisper_tiny(user)
    user.hub.faults |= {"model.safetensors": Cut(50_000_000, times=1), "ced-mini": Status(403)}
    with Hub() as upstream:
        upstream.repos, user.hub.links_to = user.hub.repos, upstream.url
        user.hub.page = math.ceil(len(list(demo.DATA.rglob("*"))) / 6)
        _, stderr = user.run("score", GOOD, "--lang", "en", "--name", "first")
    assert not upstream.requests and len([path for path in user.hub.requests if "/tree/" in path]) == 6
    assert {sent["Authorization"] for sent in user.hub.headers} == {f"Bearer {TOKEN}"}
    assert "Downloading whisper-tiny" in stderr and "audio files" in stderr
    assert fetched(user, "model.safetensors") == [0, 50_000_000]
    audio = [download.path for download in user.hub.downloads if download.path.endswith(".flac")]
    assert len(audio) == len(set(audio)) and all("/en_" in path for path in audio)

    run = tmp_path / "results/first"
    assert json.loads((run / "summary.json").read_bytes())["setup"]["dataset"] == "test-release"
    samples = {sample["sample_id"]: sample for sample in read_lines(run / "samples.jsonl")}
    assert samples["en_replace"]["joint"] and samples["en_af_heart_to_am_puck"]["status"] == "scored"
    assert (samples["en_music"]["status"], samples["en_music"]["preservation"]) == ("unscored", True)
    [note] = [note for note in json.loads((run / "run.json").read_bytes())["notes"] if "403" in note]
    assert "sebench models pull tagger" in note

    user.hub.requests.clear()
    user.run("score", GOOD, "--lang", "en", "--task", "content,speaker", "--name", "second")
    assert not user.hub.requests


@pytest.mark.accept
def test_check_passes_a_sound_judge_and_fails_one_that_tells_no_voices_apart(user):
    serve_whisper_tiny(user)
    stdout, stderr = user.run("models", "check", "asr-en", "timing", "dnsmos", "speaker", "stoi", expect=1)
    outcomes = {line.split()[1]: line.split()[0] for line in stdout.splitlines()}
    assert outcomes == {"asr-en": "ok", "timing": "ok", "dnsmos": "ok", "stoi": "ok", "speaker": "FAILED"}
    assert "It passes an unedited clip" in stdout and "failed the check: speaker" in stderr


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_download_resumes(user, tmp_path, stop):
    content = np.random.default_rng(0).bytes(20 * CHUNK)
    (tmp_path / "voice/model.onnx").write_bytes(content)
    serve_model(user.hub, tmp_path / "voice", tmp_path / "voice.toml", "speaker", True, SPEAKER_SETTINGS)
    user.hub.faults["model.onnx"] = Stall(7 * CHUNK, times=1)
    with user.start("models", "pull", "speaker") as process:
        while not [path for path in tmp_path.rglob("model.onnx.partial") if path.stat().st_size == 7 * CHUNK]:
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(stop)
    user.run("models", "pull", "speaker", "--to", "carried")
    assert fetched(user, "model.onnx") == [0, 7 * CHUNK]
    assert (tmp_path / "carried/speaker/model.onnx").read_bytes() == content


def test_ctrl_c_does_not_wait_for_stalled_audio(user):
    user.hub.faults[".flac"] = Stall(100)
    with user.start("data", "pull") as process:
        assert user.hub.stalled.wait(60)
        process.send_signal(signal.SIGINT)
        assert process.wait(8) == 130  # sooner than the download's own time-out


@pytest.mark.parametrize(
    ("fault", "message"),
    [(Status(403), "The hub answered 403 for tests/release"), (Swap(b"{}"), "does not have the expected hash")],
)
def test_a_refusal_or_a_wrong_hash_gives_one_message(user, fault, message):
    user.hub.faults["tests/release"] = fault
    stdout, stderr = user.run("score", GOOD, "--lang", "en", expect=1)
    [said] = [line for line in stderr.splitlines() if not line.startswith("Downloading")]
    assert message in said and not stdout
    assert len(user.hub.requests) == len(set(user.hub.requests))


@pytest.mark.accept
def test_a_lasting_limit_on_requests_takes_two_lines_that_name_the_token(user):
    user.hub.faults[".flac"] = Status(429, headers={"Retry-After": 0})
    _, stderr = user.run("data", "pull", expect=1)
    said = [line for line in stderr.splitlines() if not line.startswith(("Downloading", "Checking"))]
    assert ["HF_TOKEN" in line for line in said] == [True, True]


def test_one_model_that_cannot_be_had_does_not_hold_back_the_others(user):
    user.hub.faults["whisper-tiny"] = Status(403)
    stdout, stderr = user.run("models", "pull", "asr-en", "asr-zh", "speaker", expect=1)
    assert stderr.count("403") == 1 and stdout.startswith("speaker: voice in ")
    rows = {line.split()[0]: line for line in user.run("models", "list")[0].splitlines()}
    assert "154 MB to fetch" in rows["asr-en"] and "downloaded" in rows["speaker"]


def test_data_is_pulled_to_a_folder_and_checked_there(user, tmp_path):
    selection = ("--lang", "zh", "--task", "speaker")
    assert "2 samples and 4 audio files" in user.run("data", "pull", *selection, "--to", "kit")[0]
    shutil.move(tmp_path / "kit", tmp_path / "moved")
    check = ("data", "check", *selection, "--data", "moved", "--offline")
    assert "4 audio files have the hub's hashes" in user.run(*check)[0]
    (damaged := next((tmp_path / "moved").rglob("*.flac"))).write_bytes(b"")
    assert user.run(*check, expect=1)[0] == f"{damaged} differs from the hub's.\n"


def test_offline_opens_no_socket(user):
    def uses_network(*arguments):
        command = [sys.executable, "-c", WATCHED, *map(str, [*arguments, *user.profile])]
        environment = {name: str(value) for name, value in user.place["env"].items()}
        ended = subprocess.run(command, env=os.environ | environment, cwd=user.place["cwd"], capture_output=True)
        assert b"offline" in ended.stdout + ended.stderr or "--offline" not in arguments
        return b"NETWORK" in ended.stderr

    assert not uses_network("score", GOOD, "--offline")
    assert not uses_network("score", GOOD, "--data", demo.DATA, "--task", "speaker", "--limit", 1, "--offline")
    assert uses_network("models", "pull", "speaker")
