import json
import shutil

import msgspec
import pytest

import sebench
from sebench import demo
from sebench.run.folder import load_evidence, write_run
from sebench.run.results import score_item
from sebench.run.summary import rows_hash, summarise
from sebench.verify.recompute import EvidenceIndex, recorded_items
from tests.command import read_lines, write_lines
from tests.command import sebench as command
from tests.hub_server import write_profile
from tests.llm_server import LanguageModelServer, says


def problems(scored, **options):
    return sebench.verify_run(scored.run, scored.outputs, offline=True, **options).problems


def forge(folder, keep=lambda result: True):
    """Rewrite a run so that every file agrees with its evidence and rows."""
    run, lines = sebench.load_run(folder), load_evidence(folder)
    entries = [entry for entry, result in zip(recorded_items(run), run.samples, strict=True) if keep(result)]
    samples = [score_item(entry, EvidenceIndex(lines).find).result for entry in entries]
    dataset = [entry.dataset for entry in entries]
    setup = msgspec.structs.replace(run.summary.setup, rows_hash=rows_hash(dataset))
    summary = summarise(samples, dataset, setup, run.summary.not_attempted)
    write_run(sebench.Run(folder, summary, samples, dataset, run.info), map(msgspec.json.encode, lines))


def test_an_honest_run_passes_with_no_model_or_store(scored, tmp_path):
    empty = dict.fromkeys(("SEBENCH_HOME", "SEBENCH_CACHE_DIR", "HF_HUB_CACHE"), tmp_path / "empty")
    stdout, _ = command("verify", scored.run, scored.outputs, env=empty | {"HF_HUB_OFFLINE": 1})
    assert ["emotion", "on", "trust", "4", "0", "4", "0", "4"] in [line.split() for line in stdout.splitlines()]
    assert "Verified" in stdout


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
        verification = sebench.verify_run(run, scored.outputs, rejudge=4, live=True)
    checks = verification.tasks["emotion_editing"]
    assert (verification.passed, checks.rejudged, checks.flipped, checks.judgments_trusted) == (True, 4, 2, 0)
    assert any("flipped 2 of 4" in note for note in verification.notes)
