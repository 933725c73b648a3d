import json

import pytest

import sebench
from sebench import demo
from sebench.benchmarks.benchmark import load_benchmark
from sebench.benchmarks.samples import TASKS
from sebench.benchmarks.selection import Selection
from sebench.judges.llm.judgment_files import write_judgments
from tests.support import SHARED, needs_shared
from tools.demo.judgments import judgments, made_clips

SAMPLES = load_benchmark(demo.DATA, Selection()).samples


def fields(value, prefix=""):
    """The name of every field, however deep."""
    if isinstance(value, list):
        return {name for item in value for name in fields(item, prefix)}
    if isinstance(value, dict):
        return {name for key, item in value.items() for name in (prefix + key, *fields(item, f"{prefix}{key}."))}
    return set()


def test_it_covers_every_task_in_both_languages_within_5_mb():
    assert {(one.task, one.language) for one in SAMPLES} == {(task, lang) for task in TASKS for lang in ("en", "zh")}
    assert sum(path.stat().st_size for path in demo.DATA.rglob("*") if path.is_file()) < 5_000_000


def test_every_file_is_accounted_for():
    in_rows = {path for one in SAMPLES for path in json.dumps(one.row).split('"') if path.startswith("data/")}
    made = {clip["path"] for clip in made_clips() if clip["path"]}
    assert in_rows | made == {path.relative_to(demo.DATA).as_posix() for path in demo.DATA.rglob("*.flac")}


@needs_shared
@pytest.mark.parametrize("task", TASKS)
def test_rows_have_the_fields_of_the_release(task):
    lines = (SHARED / "release-rows" / f"{task}.jsonl").read_text("utf-8").splitlines()
    ours, theirs = fields([one.row for one in SAMPLES if one.task == task]), fields([*map(json.loads, lines)])
    assert theirs - ours <= {"components.anchor.insert_after"}  # no compositional row of the demo inserts
    assert ours - theirs <= {"components.anchor.source_speaker"}


def test_the_judgments_follow_from_how_the_clips_were_made(tmp_path):
    write_judgments(tmp_path / "judgments.jsonl", judgments())
    mend = "run `python -m tools.demo.judgments`"
    assert (tmp_path / "judgments.jsonl").read_text("utf-8") == demo.JUDGMENTS.read_text("utf-8"), mend
    assert "gemini" not in demo.JUDGMENTS.read_text("utf-8").lower()


@needs_shared
@pytest.mark.accept
def test_verdicts_match_how_the_clips_were_made(tmp_path):
    for system, outputs in demo.SYSTEMS.items():
        sebench.score(outputs, data=demo.DATA, replay=demo.JUDGMENTS, models=SHARED / "models", out=tmp_path / system)
        results = [*map(json.loads, (tmp_path / system / "samples.jsonl").read_text("utf-8").splitlines())]
        made = {clip["sample_id"]: clip["right"] for clip in made_clips() if clip["system"] == system}
        assert {result["sample_id"]: result["joint"] for result in results} == made
