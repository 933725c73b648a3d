import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

import sebench
from sebench import demo
from sebench.errors import SebenchError
from tests.command import read_lines, result_bytes


def rescore(scored, tmp_path, **changes):
    return sebench.score(scored.outputs, **{"out": tmp_path / "again"} | scored.options | changes)


def by_id(run):
    return {sample.sample_id: sample for sample in run.samples}


def test_the_verdicts_are_those_the_clips_were_made_to_get(scored):
    made = {row["sample_id"]: row["right"] for row in read_lines(demo.DATA / "made.jsonl") if row["system"] == "poor"}
    samples = sebench.load_run(scored.run).samples
    assert {sample.sample_id: sample.joint for sample in samples} == {
        one.sample_id: made[one.sample_id] for one in samples
    }
    assert {sample.joint for sample in samples} == {True, False}


def test_one_job_and_a_cold_store_give_the_same_bytes(scored, tmp_path, monkeypatch):
    monkeypatch.setenv("SEBENCH_CACHE_DIR", str(tmp_path / "cold"))
    run = rescore(scored, tmp_path, jobs=1)
    assert run.info.measured["reading"] >= len(run.samples)
    assert result_bytes(run.folder) == result_bytes(scored.run)


def test_a_warm_run_of_a_flat_folder_of_wavs_measures_nothing_and_gives_the_same_bytes(scored, tmp_path):
    for path in list(scored.outputs.glob("*/*.flac")):
        soundfile.write(scored.outputs / f"{path.stem}.WAV", *soundfile.read(path, dtype="int16"))
        path.unlink()
    run = rescore(scored, tmp_path)
    assert run.info.measured == {}
    assert result_bytes(run.folder) == result_bytes(scored.run)


def test_overwriting_one_output_measures_that_one_alone(scored, tmp_path):
    before = by_id(rescore(scored, tmp_path))
    name = "content_editing/en_replace.flac"
    shutil.copy2(demo.SYSTEMS["good"] / name, scored.outputs / name)
    run = rescore(scored, tmp_path)
    assert set(run.info.measured.values()) == {1}
    assert [key for key, sample in by_id(run).items() if sample != before[key]] == ["en_replace"]
    assert result_bytes(run.folder / "earlier" / "1") == result_bytes(scored.run)


def test_a_bad_output_fails_its_own_sample_and_the_dry_run_sees_it_first(scored, tmp_path):
    content, prosody = scored.outputs / "content_editing", scored.outputs / "prosody_editing"
    (content / "en_replace.flac").rename(content / "en_replace_edited.flac")
    (content / "en_insert.flac").write_bytes(b"")
    (content / "zh_insert.flac").write_bytes((content / "zh_insert.flac").read_bytes()[:9000])
    (content / "zh_delete.flac").unlink()
    (content / "zh_delete.m4a").write_bytes(b"\0\0\0\x20ftypM4A " + bytes(99))
    shutil.copy(content / "zh_replace.flac", scored.outputs / "zh_faster.flac")
    shutil.copy(content / "zh_replace.flac", scored.outputs / "zh_replace.flac")  # the same audio twice is no fault
    soundfile.write(prosody / "en_higher.flac", np.full(999, np.nan), 16_000, "FLOAT", format="WAV")
    soundfile.write(content / "en_delete.flac", np.zeros(32_000), 16_000)
    expected = {
        "en_replace": ("missing", "is missing"),
        "en_insert": ("unreadable", "empty file"),
        "zh_insert": ("unreadable", "truncated"),
        "zh_delete": ("unreadable", "M4A"),
        "zh_faster": ("unreadable", "different files"),
        "en_higher": ("unreadable", "NaN"),
    }
    foreseen = " ".join(sebench.dry_run(scored.outputs, **scored.options).notes)
    assert all(cause in foreseen for _, cause in expected.values())
    assert "Remove '_edited'" in foreseen

    before, after = by_id(sebench.load_run(scored.run)), by_id(rescore(scored, tmp_path))
    for name, (status, cause) in expected.items():
        sample = after.pop(name)
        assert (sample.status, sample.target, sample.preservation, sample.joint) == (status, False, False, False)
        assert (sample.official.joint, cause in sample.reason) == (None if status == "missing" else False, True)
    silent = after.pop("en_delete")
    assert (silent.status, silent.target, silent.joint, silent.official.joint) == ("scored", False, False, True)
    assert after == {name: before[name] for name in after}


def test_missing_outputs_stay_in_the_denominator(scored, tmp_path):
    shutil.rmtree(scored.outputs)
    scored.outputs.mkdir()
    shutil.copy(demo.SYSTEMS["good"] / "content_editing/en_replace.flac", scored.outputs)
    summary = rescore(scored, tmp_path).summary
    ours, theirs = summary.tasks["content_editing"].joint, summary.official.tasks["content_editing"].joint
    assert (ours.passed, ours.total, theirs.passed, theirs.total) == (1, 3, 1, 1)
    assert summary.not_attempted == {
        "content_editing": ["zh"],
        "emotion_editing": ["en", "zh"],
        "prosody_editing": ["en", "zh"],
    }


def test_with_no_judgment_the_words_are_still_scored_and_the_rate_is_bounds(scored, tmp_path):
    run = rescore(scored, tmp_path, replay=None, task="emotion")
    copy = by_id(run)["zh_angry"]
    edits = [sample for sample in run.samples if sample is not copy]
    assert (copy.status, copy.target) == ("scored", False)
    assert {(sample.status, sample.target) for sample in edits} == {("unscored", None)}
    assert {(sample.preservation, sample.joint) for sample in edits} == {(True, None), (False, False)}
    joint = run.summary.tasks["emotion_editing"].joint
    assert (joint.rate, joint.bounds) == (None, (0, joint.unscored / 4))
    assert run.summary.official.tasks["emotion_editing"].target.total == 4


def test_a_judge_that_cannot_be_loaded_costs_only_its_own_samples(scored, tmp_path):
    (tmp_path / "models/speaker").mkdir(parents=True)
    (tmp_path / "models/speaker/model.onnx").write_text("not a model")
    run = rescore(scored, tmp_path, task="speaker,content", lang="en", models=tmp_path / "models")
    statuses = {(sample.task, sample.status) for sample in run.samples}
    assert statuses == {("speaker_editing", "unscored"), ("content_editing", "scored")}
    assert any("model.onnx" in note for note in run.info.notes)
    assert not any(str(tmp_path).encode() in content for content in map(Path.read_bytes, run.folder.glob("*.json*")))


def test_an_absent_dataset_file_is_named(scored, tmp_path):
    data = shutil.copytree(demo.DATA / "data", tmp_path / "copy of data")
    (gone := next((data / "speaker_editing/audio/reference").iterdir())).unlink()
    with pytest.raises(SebenchError, match=f"Bad dataset: the speaker reference of .*{gone.name}"):
        rescore(scored, tmp_path, data=data, task="speaker")


def test_the_baseline_keeps_the_words_and_earns_no_edit(scored, tmp_path):
    run = sebench.baseline(out=tmp_path / "baseline", **scored.options | {"lang": "en"})
    assert {(sample.target, sample.preservation) for sample in run.samples} == {(False, True)}
    assert sebench.compare(run, scored.run, common=True).frame().height > 0


def test_a_misspelt_option_is_refused(scored):
    with pytest.raises(TypeError, match="unknown option 'language'"):
        sebench.score(scored.outputs, language="en")
