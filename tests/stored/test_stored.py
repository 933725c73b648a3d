"""What a released sebench wrote must open whole. Add a folder for each new format, and never rewrite one."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

import sebench
from sebench import folders
from sebench.judges.llm.store import JudgmentStore
from sebench.run.folder import load_evidence
from tests.command import read_lines
from tests.command import sebench as command

pytestmark = pytest.mark.parametrize(
    "stored", sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name
)
JUDGMENTS = {"format-1": 38, "format-2": 39}


def plain(value):
    return json.loads(msgspec.json.encode(value))


def test_a_run_opens_with_nothing_lost(stored):
    run = sebench.load_run(folder := stored / "run")
    assert plain(run.samples) == read_lines(folder / "samples.jsonl")
    assert plain(run.dataset) == read_lines(folder / "dataset.jsonl")
    assert plain(load_evidence(folder)) == read_lines(folder / "evidence.jsonl")
    assert plain(run.summary) == json.loads((folder / "summary.json").read_bytes())
    located = (folder / "run.json").read_text("utf-8").replace('"../', f'"{stored.resolve().as_posix()}/')
    assert plain(run.info) == json.loads(located)
    assert run.summary.signature in command("report", folder)[0]


def test_stored_judgments_are_all_found_and_agree_with_the_runs(stored):
    shutil.copytree(stored / "judgments", folders.judgments())
    assert len(JudgmentStore().all()) == len(read_lines(stored / "judgments/journal.jsonl")) == JUDGMENTS[stored.name]
    assert "Imported 0 judgments; 6 already stored; 0 in conflict" in command("cache", "import", stored / "run")[0]


def test_a_run_opens_in_show_and_compare_and_in_a_table_of_systems(stored, tmp_path):
    twin = shutil.copytree(run := stored / "run", tmp_path / "twin")
    assert "en_replace" in command("show", run, "--limit", "0")[0]
    for verb in ("compare", "report"):
        assert sebench.load_run(run).summary.signature in command(verb, run, twin)[0]
