import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from sebench import demo
from sebench.benchmarks.selection import Selection
from sebench.benchmarks.speecheditbench import release
from sebench.errors import RunError, SebenchError
from sebench.models.profiles import load_profile
from tests.hub_server import Notes, Status, Swap, serve_release

SPEAKER_EN = Selection.parse("en", "speaker")


@pytest.fixture
def profile(hub, tmp_path):
    return load_profile(serve_release(hub, demo.DATA, tmp_path))


def paths(benchmark):
    return {path for sample in benchmark.samples for path in (sample.audio_path, sample.reference_path) if path}


def get(profile, selection=SPEAKER_EN, offline=False, progress=None):
    benchmark = release.open_benchmark(None, selection, profile, offline, progress or Notes())
    release.fetch_audio(benchmark, paths(benchmark), profile, offline, progress or Notes())
    return benchmark


def check(profile, data=None, offline=True):
    return release.check(data, SPEAKER_EN, profile, False, offline, Notes())


def test_only_what_the_selection_needs_is_fetched_and_only_once(hub, profile):
    benchmark = get(profile, selection := Selection.parse("en", "compositional"))
    assert any(path.startswith("data/speaker_editing/audio/reference/") for path in paths(benchmark))
    expected = sorted({"data/compositional_editing/samples.jsonl", *paths(benchmark)})
    assert sorted(download.path for download in hub.downloads) == expected
    assert all((benchmark.data.parent / path).read_bytes() == (demo.DATA / path).read_bytes() for path in expected)
    hub.requests.clear()
    assert get(profile, selection, offline=True).samples == get(profile, selection).samples == benchmark.samples
    assert not hub.requests


def test_the_size_of_a_download_is_estimated_and_later_known(hub, profile):
    benchmark = release.open_benchmark(None, SPEAKER_EN, profile, False, Notes())
    size = sum((demo.DATA / path).stat().st_size for path in paths(benchmark))
    assert release.missing_audio(benchmark, paths(benchmark), profile) == (4, pytest.approx(size, rel=0.5))
    get(profile, Selection.parse("zh", "speaker"))
    assert release.missing_audio(benchmark, paths(benchmark), profile) == (4, size)
    get(profile)
    assert release.missing_audio(benchmark, paths(benchmark), profile) == (0, 0)


def test_offline_names_the_command_and_asks_the_hub_nothing(hub, profile):
    with pytest.raises(RunError, match=r"rows of test-release .* `sebench data pull --profile .*profile\.toml`"):
        get(profile, offline=True)
    assert not hub.requests
    get(profile, Selection.parse("zh", "speaker"))
    hub.requests.clear()
    with pytest.raises(RunError, match="4 audio files of test-release have not been downloaded"):
        get(profile, offline=True)
    assert not hub.requests


@pytest.mark.parametrize("name", ["samples.jsonl", ".flac"])
def test_a_wrong_hash_is_refused(hub, profile, tmp_path, name):
    hub.faults[name] = Swap(b"altered")
    with pytest.raises(RunError, match="does not have the expected hash"):
        get(profile)
    assert not list((tmp_path / "home").rglob(f"*{name}*"))


def test_a_refusal_stops_the_other_downloads_and_the_next_run_goes_on(hub, profile):
    hub.faults[".flac"] = Status(403)
    with pytest.raises(RunError, match="The hub answered 403"):
        get(profile, Selection())
    refused = [path for path in hub.requests if path.startswith("/cdn/") and path.endswith(".flac")]
    hub.faults.clear()
    hub.downloads.clear()
    assert len(refused) < len(paths(get(profile, Selection()))) == len(hub.downloads)


def test_runs_that_start_at_once_download_each_file_once(hub, profile):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(get, [profile] * 3))
    assert len(hub.downloads) == 5


def test_corrupt_rows_are_named_and_fetched_again(profile):
    benchmark = get(profile)
    (rows := benchmark.data / "speaker_editing" / "samples.jsonl").write_text("{")
    assert get(profile, progress=(progress := Notes())).samples == benchmark.samples
    assert progress.notes == [f"{rows} is corrupt, so it is fetched again."]


@pytest.mark.parametrize("path", ["data/../../out.flac", "../out.flac", "data/.. /out.flac", "data/C:/out.flac", None])
def test_no_path_in_a_row_or_a_listing_leads_outside(hub, profile, tmp_path, path):
    path = path or str(tmp_path / "out.flac")
    benchmark = release.open_benchmark(None, SPEAKER_EN, profile, False, Notes())
    hub.faults["/tree/"] = Swap(json.dumps([{"type": "file", "path": path, "oid": "0" * 40}]).encode())
    release.pull_audio(benchmark, [path, "data/absent.flac"], profile, False, Notes(), again=[path])
    assert not [request for request in hub.requests if "out.flac" in request]
    assert not list(tmp_path.rglob("out.flac*"))


def test_a_samples_file_takes_its_audio_from_the_release(hub, profile, tmp_path):
    row = (demo.DATA / "data/content_editing/samples.jsonl").read_text("utf-8").splitlines()[0]
    (tmp_path / "one.jsonl").write_text(row, "utf-8")
    benchmark = get(profile, Selection(samples_file=tmp_path / "one.jsonl"))
    assert [download.path for download in hub.downloads] == [json.loads(row)["audio_path"]]
    assert benchmark.locate(benchmark.samples[0], benchmark.samples[0].audio_path).is_file()
    assert release.dataset_name(benchmark, profile) == "custom"


def test_a_users_folder_is_named_by_its_hashes_and_never_written_to(hub, profile, tmp_path):
    shutil.copytree(demo.DATA / "data/speaker_editing", own := tmp_path / "own/data/speaker_editing")
    shutil.rmtree(own / "audio")
    benchmark = release.open_benchmark(tmp_path / "own", SPEAKER_EN, profile, False, Notes())
    release.fetch_audio(benchmark, paths(benchmark), profile, False, Notes())
    assert release.dataset_name(benchmark, profile) == "test-release" and not hub.requests
    (own / "samples.jsonl").write_bytes(edited := (own / "samples.jsonl").read_bytes() + b"\n")
    assert release.dataset_name(benchmark, profile) == "custom"
    with pytest.raises(SebenchError, match="is not the release's"):
        release.pull(tmp_path / "own", SPEAKER_EN, profile, False, Notes())
    assert (own / "samples.jsonl").read_bytes() == edited


def test_audio_that_a_user_changed_in_a_copy_of_their_own_is_not_overwritten(profile, tmp_path):
    shutil.copytree(demo.DATA / "data/speaker_editing", tmp_path / "own/data/speaker_editing")
    (changed := next(tmp_path.glob("own/**/source/en_*.flac"))).write_bytes(b"resampled")
    for _ in range(2):
        with pytest.raises(SebenchError, match="is not the release's"):
            release.pull(tmp_path / "own", SPEAKER_EN, profile, False, Notes())
    assert changed.read_bytes() == b"resampled"


def test_offline_names_diagnostics_if_they_are_what_lacks_and_lets_an_unlisted_path_be(profile):
    benchmark = get(profile, Selection.parse("en", "acoustic"))
    clean = [sample.clean_path for sample in benchmark.samples if sample.clean_path]
    with pytest.raises(RunError, match="--diagnostics`"):
        release.fetch_audio(benchmark, clean, profile, True, Notes())
    release.fetch_audio(benchmark, ["data/absent.flac"], profile, True, Notes())


def test_a_copy_to_carry_reuses_what_was_downloaded_and_is_checked_offline(hub, profile, tmp_path):
    benchmark = get(profile)
    hub.downloads.clear()
    release.pull(carried := tmp_path / "carried", SPEAKER_EN, profile, False, Notes())
    assert not hub.downloads
    assert check(profile, carried) == release.Findings([], samples=2, hashed=4)
    lost, damaged = (carried / path for path in sorted(paths(benchmark))[:2])
    lost.unlink()
    damaged.write_bytes(damaged.read_bytes()[:-1])
    assert sorted(check(profile, carried).problems) == [f"{lost} is absent.", f"{damaged} differs from the hub's."]
    release.pull(carried, SPEAKER_EN, profile, False, Notes())
    assert not check(profile, carried).problems


def test_a_copy_from_elsewhere_is_checked_against_the_hub_or_else_decoded(profile):
    assert check(profile, demo.DATA, offline=False) == release.Findings([], samples=2, hashed=4)
    assert check(profile, demo.DATA) == release.Findings([], samples=2, decoded=4)
    assert "differs from that of speecheditbench-v1.1" in check(load_profile(), demo.DATA).problems[0]


def test_clean_recordings_come_only_with_diagnostics(profile, tmp_path):
    acoustic = Selection.parse("en", "acoustic")
    counts = [release.pull(tmp_path / "to", acoustic, profile, wanted, Notes())[1] for wanted in (False, True)]
    assert counts[1] == counts[0] + 1
