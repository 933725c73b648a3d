import json

import pytest

import sebench
from sebench import demo
from sebench.benchmarks.benchmark import load_benchmark
from sebench.benchmarks.edits import BackgroundEdit, SpeakerEdit
from sebench.benchmarks.samples import NO_EDIT, TASKS
from sebench.benchmarks.selection import Selection
from sebench.judges.llm.judgments import write_judgments
from tests.small_models import stand_in_models
from tools.demo.judgments import judgments, made_clips
from tools.fixtures.corpus import ROOT, SHARED

SAMPLES = load_benchmark(demo.DATA, Selection()).samples
RELEASE_TASKS = [task for task in TASKS if task != NO_EDIT]


def fields(value, prefix=""):
    """The name of every field, however deep."""
    if isinstance(value, list):
        return {name for item in value for name in fields(item, prefix)}
    if isinstance(value, dict):
        return {name for key, item in value.items() for name in (prefix + key, *fields(item, f"{prefix}{key}."))}
    return set()


def needs_a_real_model(edit):
    return isinstance(edit, SpeakerEdit | BackgroundEdit)


def test_it_covers_every_task_in_both_languages_within_5_mb():
    assert {(one.task, one.language) for one in SAMPLES} == {
        (task, lang) for task in RELEASE_TASKS for lang in ("en", "zh")
    }
    assert sum(path.stat().st_size for path in demo.DATA.rglob("*") if path.is_file()) < 5_000_000


def test_every_file_is_accounted_for():
    in_rows = {path for one in SAMPLES for path in json.dumps(one.row).split('"') if path.startswith("data/")}
    made = {clip["path"] for clip in made_clips() if clip["path"]}
    assert in_rows | made == {path.relative_to(demo.DATA).as_posix() for path in demo.DATA.rglob("*.flac")}


@pytest.mark.parametrize("task", RELEASE_TASKS)
def test_rows_have_the_fields_of_the_release(task):
    lines = (ROOT / "tests/benchmarks/release-rows" / f"{task}.jsonl").read_text("utf-8").splitlines()
    ours, theirs = fields([one.row for one in SAMPLES if one.task == task]), fields([*map(json.loads, lines)])
    assert theirs - ours <= {"components.anchor.insert_after"}  # no compositional row of the demo inserts
    assert ours - theirs <= {"components.anchor.source_speaker"}


def test_the_judgments_follow_from_how_the_clips_were_made(tmp_path):
    write_judgments(tmp_path / "judgments.jsonl", judgments())
    mend = "run `python -m tools.demo.judgments`"
    assert (tmp_path / "judgments.jsonl").read_text("utf-8") == demo.JUDGMENTS.read_text("utf-8"), mend
    assert "gemini" not in demo.JUDGMENTS.read_text("utf-8").lower()


@pytest.mark.accept
def test_verdicts_match_how_the_clips_were_made(tmp_path):
    """Without the real speaker and tagger models, the rows that ask them are left out."""
    real = (SHARED / "models").is_dir()
    models = SHARED / "models" if real else stand_in_models(tmp_path / "models")
    ids = {one.sample_id for one in SAMPLES if real or not any(map(needs_a_real_model, one.edits))}
    assert len(ids) >= 30
    for system, outputs in demo.SYSTEMS.items():
        run = sebench.score(outputs, data=demo.DATA, replay=demo.JUDGMENTS, models=models, out=tmp_path / system)
        made = {clip["sample_id"]: clip["right"] for clip in made_clips() if clip["system"] == system}
        assert {one.sample_id: one.joint for one in run.samples if one.sample_id in ids} == {id: made[id] for id in ids}
