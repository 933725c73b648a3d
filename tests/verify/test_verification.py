import contextlib
import json
import random
import shutil

import msgspec
import pytest

import sebench
from sebench import demo
from sebench.judges.asr.activity import ActivityJudge
from sebench.run.folder import RESULT_FILES, load_evidence, write_run
from sebench.run.results import score_item
from sebench.run.summary import rows_hash, summarise
from sebench.store.measurements import MeasurementStore
from sebench.verify import verification
from sebench.verify.recompute import EvidenceIndex, recorded_items
from tests.command import read_lines, write_lines
from tests.command import sebench as command
from tests.hub_server import write_profile
from tests.small_models import write_speaker
from tools.fixtures.llm_server import LanguageModelServer, says


def problems(scored, **options):
    return sebench.verify_run(scored.run, scored.outputs, offline=True, **options).problems


def forge(folder, keep=lambda result: True):
    """Rewrite a run so that every file agrees with its evidence and rows."""
    run, lines = sebench.load_run(folder), load_evidence(folder)
    entries = [entry for entry, result in zip(recorded_items(run), run.samples, strict=True) if keep(result)]
    scored = [score_item(entry, EvidenceIndex(lines).find) for entry in entries]
    samples = [one.result for one in scored]
    dataset = [entry.dataset for entry in entries]
    setup = msgspec.structs.replace(run.summary.setup, rows_hash=rows_hash(dataset))
    summary = summarise(samples, dataset, setup, run.summary.not_attempted)
    write_run(
        sebench.Run(folder, summary, samples, dataset, run.info), {line for one in scored for line in one.evidence}
    )


def test_an_honest_run_passes_with_no_model_or_store(scored, tmp_path):
    empty = dict.fromkeys(("SEBENCH_HOME", "SEBENCH_CACHE_DIR", "HF_HUB_CACHE"), tmp_path / "empty")
    stdout, _ = command("verify", scored.run, scored.outputs, env=empty | {"HF_HUB_OFFLINE": 1})
    assert ["emotion", "on", "trust", "4", "0", "4", "0", "4"] in [line.split() for line in stdout.splitlines()]
    assert "Verified" in stdout


def test_a_run_by_an_earlier_releases_judges_verifies_but_names_that_release_for_remeasuring(scored, monkeypatch):
    info = json.loads((scored.run / "run.json").read_bytes())
    info["versions"]["sebench"] = "0.1.9"
    (scored.run / "run.json").write_text(json.dumps(info))
    monkeypatch.setattr(ActivityJudge, "revision", ActivityJudge.revision + 1)
    assert problems(scored) == []
    with pytest.raises(sebench.SebenchError, match=r"activity judge .* remeasure it with sebench 0\.1\.9"):
        problems(scored, remeasure=1, data=demo.DATA)


def test_another_output_is_caught(scored):
    shutil.copy(demo.SYSTEMS["good"] / "content_editing/en_replace.flac", scored.outputs / "content_editing")
    stdout, _ = command("verify", scored.run, scored.outputs, expect=1)
    assert "content_editing/en_replace: the output is not the audio that was scored." in stdout


def test_an_altered_verdict_is_caught(scored):
    first, *rest = read_lines(scored.run / "samples.jsonl")
    write_lines(scored.run / "samples.jsonl", [first | {"joint": True}, *rest])
    assert problems(scored) == ["content_editing/en_replace: joint is true, but the evidence gives false."]


def test_an_altered_rate_is_caught(scored):
    summary = json.loads((scored.run / "summary.json").read_text("utf-8"))
    summary["tasks"]["prosody_editing"]["languages"]["zh"]["joint"]["rate"] = 0.99
    (scored.run / "summary.json").write_text(json.dumps(summary))
    [problem] = problems(scored)
    assert problem.startswith("summary.json: tasks.prosody_editing.languages.zh.joint.rate is 0.99")


def test_a_transcript_forged_in_every_file_is_caught_only_by_remeasuring(scored):
    run, lines = sebench.load_run(scored.run), read_lines(scored.run / "evidence.jsonl")
    for line in lines:
        if line["kind"] == "reading" and line["question"]["audio"] == run.samples[0].output_hash:
            line["answer"] = {"text": line["question"]["expected"], "words": []}
    write_lines(scored.run / "evidence.jsonl", lines)
    forge(scored.run)
    assert sebench.load_run(scored.run).samples[0].joint
    assert problems(scored) == []
    [problem] = problems(scored, remeasure="all", data=demo.DATA)
    assert problem.startswith("content_editing/en_replace: ")


def test_a_measure_that_the_rules_never_gave_is_caught(scored):
    first, *rest = read_lines(scored.run / "samples.jsonl")
    first["measures"]["utmos"] = {"value": 4.9, "rules": "diagnostic"}
    write_lines(scored.run / "samples.jsonl", [first, *rest])
    [problem] = problems(scored)
    assert problem.startswith("content_editing/en_replace: measures.utmos is ")


@pytest.mark.parametrize("processor", [None, "another"])
def test_failures_dropped_through_their_evidence_are_caught_by_remeasuring(scored, processor):
    lines, before = read_lines(scored.run / "evidence.jsonl"), sebench.load_run(scored.run)
    for line in lines:
        if line["kind"] == "file-pitch":
            line["answer"]["median_hz"] = None
    write_lines(scored.run / "evidence.jsonl", lines)
    info = json.loads((scored.run / "run.json").read_bytes())
    (scored.run / "run.json").write_text(json.dumps(info | {"processor": processor or info["processor"]}))
    forge(scored.run)
    totals = [
        run.summary.official.tasks["prosody_editing"].joint.total for run in (before, sebench.load_run(scored.run))
    ]
    assert totals == [6, 4]
    assert len(problems(scored, remeasure="all", data=demo.DATA)) == 2


@pytest.mark.parametrize(("scale", "caught"), [(1.001, False), (0.8, True)])
def test_a_forged_mean_is_caught_whatever_machine_the_run_names(scored, scale, caught):
    lines = read_lines(scored.run / "evidence.jsonl")
    for line in lines:
        if line["kind"] == "locality" and line["answer"]["decibels"]:
            line["answer"]["decibels"] *= scale
    write_lines(scored.run / "evidence.jsonl", lines)
    info = json.loads((scored.run / "run.json").read_bytes())
    (scored.run / "run.json").write_text(json.dumps(info | {"processor": "another"}))
    forge(scored.run)
    found = problems(scored, remeasure="all", data=demo.DATA)
    assert ["mean change_outside_edit" in problem for problem in found] == [True] * caught


def test_a_run_made_without_a_model_passes_once_that_model_is_there(tmp_path):
    (tmp_path / "models/speaker").mkdir(parents=True)
    options = {"data": demo.DATA, "models": tmp_path / "models", "offline": True}
    run = sebench.score(demo.SYSTEMS["good"], task="compositional", lang="en", out=tmp_path / "run", **options)
    assert "speaker" not in run.summary.setup.judges
    write_speaker(tmp_path / "models/speaker", dimensions=192)
    assert sebench.verify_run(run.folder, demo.SYSTEMS["good"], remeasure="all", **options).problems == []


def test_files_saved_again_with_other_line_ends_and_a_byte_order_mark_pass(scored):
    for path in (scored.run / name for name in RESULT_FILES):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert problems(scored) == []


def change_one_thing(value, rng):
    """Alter, remove, repeat or add one value, somewhere inside a list or an object."""
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    inner = value[key]
    if isinstance(inner, dict | list) and inner and rng.random() < 0.9:
        change_one_thing(inner, rng)
        return
    action = rng.choice(["alter", "alter", "null", "remove", "add"])
    if action == "remove":
        del value[key]
    elif action == "add":
        value.insert(key, inner) if isinstance(value, list) else value.update({f"{key}_too": inner})
    elif inner is None or isinstance(inner, bool):
        value[key] = not inner
    elif action == "null" or isinstance(inner, dict | list):
        value[key] = None
    else:
        value[key] = inner + {str: "x", int: 1, float: 0.01}[type(inner)]


def test_any_single_change_to_the_first_four_files_is_caught(scored, monkeypatch):
    store = MeasurementStore()  # warm, so that remeasuring takes no time
    monkeypatch.setattr(verification, "MemoryStore", lambda: store)
    assert problems(scored, remeasure="all", data=demo.DATA) == []
    for seed in range(120):
        path = scored.run / RESULT_FILES[seed % 4]
        honest = path.read_bytes()
        value = read_lines(path) if path.suffix == ".jsonl" else json.loads(honest)
        change_one_thing(value, random.Random(seed))
        write_lines(path, value if path.suffix == ".jsonl" else [value])
        with contextlib.suppress(sebench.SebenchError):
            assert problems(scored, remeasure="all", data=demo.DATA), f"seed {seed} in {path.name}"
        path.write_bytes(honest)


def test_the_reviewers_seed_draws_the_samples(scored):
    def drawn(seed):
        checks = sebench.verify_run(scored.run, scored.outputs, remeasure=2, seed=seed, data=demo.DATA).tasks
        return [task.remeasured for task in checks.values()]

    assert drawn(0) == drawn(0) != drawn(2)
    assert sum(drawn(2)) == 2


@pytest.mark.parametrize("with_data", [False, True])
def test_failures_left_out_of_every_file_are_caught_by_the_releases_rows(scored, tmp_path, monkeypatch, with_data):
    monkeypatch.setenv("SEBENCH_CACHE_DIR", str(tmp_path))
    options = {"profile": write_profile(tmp_path, demo.DATA), "data": demo.DATA if with_data else None}
    summary = json.loads((scored.run / "summary.json").read_text("utf-8"))
    summary["setup"]["dataset"] = "test-release"
    (scored.run / "summary.json").write_text(json.dumps(summary))
    forge(scored.run)
    honest = sebench.verify_run(scored.run, scored.outputs, offline=True, **options)
    assert honest.passed
    assert all(checks.rows_confirmed for checks in honest.tasks.values())
    forge(scored.run, keep=lambda result: result.sample_id != "en_replace")
    [problem] = problems(scored, **options)
    assert problem.startswith("content_editing/en_replace: " if with_data else "content_editing: ")


def test_rejudging_reports_flips_and_uploads_only_when_live(scored, tmp_path, monkeypatch):
    def always(emotion):
        return says(json.dumps({"predicted_emotion": emotion, "confidence": 1, "rationale": "Scripted."}))

    with LanguageModelServer(always("happy")) as server:
        for name, value in server.gemini_environment.items():
            monkeypatch.setenv(name, value)
        run = sebench.score(scored.outputs, data=demo.DATA, task="emotion", live=True, out=tmp_path / "live")
        with pytest.raises(sebench.SebenchError, match="--live"):
            sebench.verify_run(run, scored.outputs, rejudge=4)
        assert len(server.requests) == 4
        server.respond = always("neutral")
        verified = sebench.verify_run(run, scored.outputs, rejudge=4, live=True)
    checks = verified.tasks["emotion_editing"]
    assert (verified.passed, checks.rejudged, checks.flipped, checks.judgments_trusted) == (True, 4, 2, 0)
    assert any("flipped 2 of 4" in note for note in verified.notes)
