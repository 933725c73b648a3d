import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from huggingface_hub import constants

from sebench.errors import RunError
from sebench.models import hashes, weights
from sebench.models.cards import Card, load_card
from tests.hub_server import COMMIT, TOKEN, Cut, Hub, NoRanges, Notes, Stall, Status, Swap, serve_model

WEIGHTS = np.random.default_rng(0).bytes(400_000)


@pytest.fixture(params=[True])
def card(hub, tmp_path, request):
    (files := tmp_path / "served").mkdir()
    (files / "model.onnx").write_bytes(WEIGHTS)
    (files / "tokens.txt").write_text("a 0\n")
    return load_card(serve_model(hub, files, tmp_path / "small.toml", "paraformer", pinned=request.param), Card)


pinned_or_not = pytest.mark.parametrize("card", [True, False], ids=["pinned", "listed"], indirect=True)


def fetch(card, offline=False, progress=None):
    return (weights.obtain(card, offline, progress or Notes()) / "model.onnx").read_bytes()


def starts(hub):
    return [download.start for download in hub.downloads if download.path == "model.onnx"]


def leave_partial(card, content):
    weights.home(card).mkdir(parents=True)
    (weights.home(card) / "model.onnx.partial").write_bytes(content)


@pinned_or_not
def test_files_are_fetched_once_with_progress(hub, card):
    assert not weights.on_disk(card)
    assert fetch(card, progress=(progress := Notes())) == WEIGHTS
    assert sum(progress.advanced) == len(WEIGHTS) + 4
    hub.requests.clear()
    assert weights.on_disk(card) and fetch(card) == WEIGHTS and not hub.requests


def test_a_dropped_connection_resumes_within_the_run(hub, card):
    hub.faults["model.onnx"] = Cut(200_000, times=1)
    assert fetch(card) == WEIGHTS
    assert starts(hub) == [0, 200_000]


def test_a_failed_download_resumes_in_the_next_run(hub, card):
    hub.faults["model.onnx"] = Cut(200_000)
    with pytest.raises(RunError, match=r"connection to 127\.0\.0\.1 failed"):
        fetch(card)
    assert not weights.on_disk(card)
    hub.faults.clear()
    hub.downloads.clear()
    assert fetch(card) == WEIGHTS
    assert starts(hub) == [200_000]


@pytest.mark.parametrize(
    ("left", "expected_starts"),
    [(b"x" * 1000, [1000, 0]), (WEIGHTS, [len(WEIGHTS)]), (WEIGHTS + b"x", [len(WEIGHTS) + 1, 0])],
    ids=["damaged", "whole", "too long"],
)
def test_whatever_an_earlier_run_left_ends_in_the_right_file(hub, card, left, expected_starts):
    leave_partial(card, left)
    assert fetch(card) == WEIGHTS
    assert starts(hub) == expected_starts


def test_a_mirror_without_ranges_still_gives_the_right_file(hub, card):
    leave_partial(card, WEIGHTS[:1000])
    hub.faults["model.onnx"] = NoRanges()
    assert fetch(card) == WEIGHTS
    assert starts(hub) == [0]


@pinned_or_not
@pytest.mark.parametrize("name", ["model.onnx", "tokens.txt"])
def test_a_wrong_hash_is_refused_and_nothing_of_it_is_kept(hub, card, name):
    hub.faults[name] = Swap(b"something else")
    with pytest.raises(RunError, match=f"{name} from tests/small does not have the expected hash"):
        fetch(card)
    assert not list(weights.home(card).glob(f"{name}*"))


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_refusal_is_not_tried_again(hub, card, status):
    hub.faults["tests/small"] = Status(status)
    with pytest.raises(RunError, match=f"The hub answered {status} for tests/small"):
        fetch(card)
    assert len([path for path in hub.requests if path.startswith("/cdn/")]) == 1


def test_a_passing_server_fault_is_tried_again(hub, card):
    hub.faults["model.onnx"] = Status(503, times=1)
    assert fetch(card) == WEIGHTS


@pytest.mark.parametrize(
    ("headers", "waits"),
    [({}, [1, 2]), ({"Retry-After": 7}, [8, 8]), ({"RateLimit": '"resolvers";r=0;t=9999'}, [300, 300])],
)
def test_a_limit_on_requests_is_waited_out_with_one_note(hub, card, headers, waits):
    hub.faults["model.onnx"] = Status(429, 2, headers)
    assert fetch(card, progress=(progress := Notes())) == WEIGHTS
    assert (hub.waits, len(progress.notes)) == (waits, 1)


def test_a_file_on_another_host_is_fetched_without_the_token(hub, card):
    with Hub() as storage:
        storage.repos, hub.files_at = hub.repos, storage.url
        assert fetch(card) == WEIGHTS
    assert {(sent["Authorization"], sent["User-Agent"]) for sent in hub.headers} == {(f"Bearer {TOKEN}", "sebench")}
    assert {sent["Authorization"] for sent in storage.headers} == {None}
    assert all("/resolve/" in path for path in hub.requests)


@pytest.mark.parametrize("card", [False], indirect=True)
def test_a_redirected_listing_stays_on_the_mirror(hub, card, tmp_path):
    hub.serve("tests/renamed", tmp_path / "served")
    with Hub() as upstream:
        moved = f"{upstream.url}/api/models/tests/small/tree/{COMMIT}?recursive=true"
        hub.faults["small/tree"] = Status(308, headers={"Location": moved})
        with pytest.raises(RunError, match=f"sends the listing of tests/small to {upstream.url}"):
            fetch(card)
        hub.faults["small/tree"] = Status(307, headers={"Location": moved.replace("small", "renamed")})
        assert fetch(card) == WEIGHTS
    assert not upstream.requests


def test_the_hubs_own_offline_switch_is_obeyed(hub, card, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(RunError, match="HF_HUB_OFFLINE"):
        fetch(card)
    assert not hub.requests


@pytest.mark.parametrize("card", [False], indirect=True)
@pytest.mark.parametrize(
    ("fault", "message"), [(Stall(0), "ReadTimeout"), (Swap(b"<html>Log in</html>"), "did not come from a hub")]
)
def test_a_listing_that_hangs_or_is_a_web_page(hub, card, monkeypatch, fault, message):
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.2 if isinstance(fault, Stall) else 10)
    hub.faults["/tree/"] = fault
    with pytest.raises(RunError, match=message):
        fetch(card)


@pinned_or_not
def test_a_corrupt_file_is_named_and_fetched_again(hub, card):
    fetch(card)
    (path := weights.home(card) / "model.onnx").write_bytes(WEIGHTS[::-1])
    hub.downloads.clear()
    with pytest.raises(RunError, match=r"model\.onnx is corrupt, and this run is offline"):
        fetch(card, offline=True)
    assert fetch(card, progress=(progress := Notes())) == WEIGHTS
    assert progress.notes == [f"{path} is corrupt, so it is fetched again."]
    assert [download.path for download in hub.downloads] == ["model.onnx"]


@pinned_or_not
def test_offline_asks_the_hub_nothing(hub, card):
    with pytest.raises(RunError, match="small has not been downloaded"):
        fetch(card, offline=True)
    assert not hub.requests


@pinned_or_not
def test_runs_that_start_at_once_download_once(hub, card):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fetch, [card] * 4)) == [WEIGHTS] * 4
    assert starts(hub) == [0]


def test_the_hubs_cache_is_used_only_if_its_hashes_are_right(hub, card, tmp_path):
    snapshot = tmp_path / "hub-home/hub/models--tests--small/snapshots" / COMMIT
    shutil.copytree(tmp_path / "served", snapshot)
    assert weights.obtain(card, True, Notes()) == snapshot
    (snapshot / "model.onnx").write_bytes(b"altered")
    assert fetch(card) == WEIGHTS
    assert (snapshot / "model.onnx").read_bytes() == b"altered"


def test_a_home_that_cannot_be_written_is_named(hub, card, tmp_path):
    (tmp_path / "home").write_text("a file")
    with pytest.raises(RunError, match=r"Cannot write to .*home"):
        fetch(card)


def test_a_large_file_is_hashed_again_only_when_it_changes(hub, tmp_path, monkeypatch):
    read, real = [], hashes.sha256
    monkeypatch.setattr(hashes, "sha256", lambda path: read.append(path) or real(path))
    (path := tmp_path / "large").write_bytes(bytes(hashes.REMEMBER_FROM_BYTES))
    first = hashes.remembered_sha256(path)
    assert hashes.remembered_sha256(path) == first == real(path) and len(read) == 1
    assert hashes.remembered_sha256(path, rehash=True) == first and len(read) == 2
    path.write_bytes(b"1" * hashes.REMEMBER_FROM_BYTES)
    os.utime(path, (1, 1))
    assert hashes.remembered_sha256(path) == real(path) != first
