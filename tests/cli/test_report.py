"""`report`, `show` and `compare`, as a user runs them."""

import csv
import io
import json
import os
import re
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from sebench.cli.main import app
from sebench.errors import SebenchError
from sebench.run.folder import load_run
from sebench.run.records import OFFICIAL_LABEL
from tests.command import result_bytes, sebench
from tools.fixtures.made_up_runs import HOSTILE, made_up_run

SHOWN = ("=1+1", "<script>alert(1)</script>", "[bold]", "50% & _x_", r"\x1b[31m\x07", "中文")


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("runs")
    made_up_run(root / "a", skill=0.4)
    made_up_run(root / "b", seed=1, skill=0.9)
    made_up_run(root / "odd", size=30, name=HOSTILE, text=HOSTILE, skill=0.2)
    made_up_run(root / "odd too", size=30, seed=1, name=f"{HOSTILE}2", text=HOSTILE)
    return root


def printed(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("kind", ["table", "markdown", "latex", "csv", "json"])
def test_every_format_carries_the_signature_and_names_the_rules(runs, kind):
    signature = load_run(runs / "a").summary.signature
    for command in (["report", runs / "a"], ["compare", runs / "a", runs / "b"]):
        text = printed(*command, "--format", kind, "--rules", "official")
        assert signature in text and OFFICIAL_LABEL in text


def test_several_runs_give_one_table_in_every_format(runs):
    both = "report", runs / "a", runs / "b", "--task", "content", "--measure", "precise,word_error"
    rows = table(printed(*both, "--format", "csv"))
    assert [row["run"] for row in rows] == ["a", "b"] and rows[1]["best"] == "precise word_error"
    assert printed(*both, "--format", "latex").count("\\textbf") == 2
    printed(*both, "--format", "html")
    assert (runs / "b" / "systems.html").read_text("utf-8").count("<b>") == 2
    with pytest.raises(SebenchError, match="one whole run"):
        printed(*both[:3], "--format", "official")


def test_a_latex_caption_names_the_rules_and_judges(runs):
    caption = re.search(r"\\caption\{(.*)\}", printed("report", runs / "a", "--format", "latex"))[1]
    assert "corrected rules" in caption and "whisper-small (asr-en, asr-zh)" in caption


def test_csv_and_json_hold_the_summarys_numbers(runs):
    rates = load_run(runs / "a").summary.tasks["style_editing"].languages["zh"].joint
    rows = table(printed("report", runs / "a", "--format", "csv"))
    row = next(row for row in rows if (row["task"], row["language"]) == ("style_editing", "zh"))
    assert [float(row[name]) for name in ("joint", "joint_low", "joint_high")] == [rates.rate, *rates.interval]
    assert rows[-1]["task"] == "mean" and len(rows[-1]["mean_of"].split()) == 8
    groups = json.loads(printed("report", runs / "a", "--format", "json"))["groups"]
    group = next(one for one in groups if (one["task"], one["values"]) == ("style_editing", {"language": "zh"}))
    assert group["joint"]["passed"] == rates.passed


@pytest.mark.parametrize(
    "arguments",
    [
        ("report", "odd", "--by", "transcript"),
        ("show", "odd", "--limit", "0"),
        ("show", "odd", "emotion_en_00000"),
        ("compare", "odd", "odd too"),
    ],
)
def test_users_text_stays_text_in_the_terminal(runs, monkeypatch, arguments):
    monkeypatch.chdir(runs)
    text = printed(*arguments)
    assert all(piece in text for piece in SHOWN)
    assert not re.search(r"[\x00-\x09\x0b-\x1f]", text)


def test_users_text_is_no_formula_in_any_csv(runs):
    odd = runs / "odd"
    for command in (["report", odd, "--by", "transcript"], ["show", odd], ["compare", odd, runs / "odd too"]):
        cells = [cell for row in table(printed(*command, "--format", "csv")) for cell in row.values()]
        assert any(cell.startswith("'=1+1") for cell in cells)
        assert not any(cell.startswith("=") or "\x1b" in cell for cell in cells)


def test_the_ending_of_out_chooses_the_format(runs, tmp_path):
    for name, start in (("new/t.TEX", "% Needs"), ("t.md", "**a:"), ("t.csv", "run,"), ("t.txt", "a · ")):
        assert printed("report", runs / "a", "--out", tmp_path / name) == ""
        assert (tmp_path / name).read_text("utf-8").startswith(start)
    printed("report", runs / "odd", "--out", tmp_path / "chinese.csv")
    assert (tmp_path / "chinese.csv").read_bytes().startswith(b"\xef\xbb\xbfrun,")


def test_html_and_official_go_inside_the_run_by_default(runs):
    printed("report", runs / "a", "--format", "html")
    printed("report", runs / "a", "--format", "official")
    printed("compare", runs / "a", runs / "b", "--format", "html")
    for page in (runs / "a" / "report.html", runs / "b" / "comparison.html"):
        assert "<html" in page.read_text("utf-8")
    assert (runs / "a/eval_results/a/style_editing/full/latest.json").is_file()


def test_out_never_replaces_a_runs_own_files_or_a_folder(runs):
    before = result_bytes(runs / "b")
    with pytest.raises(SebenchError, match="belongs to a run"):
        printed("report", runs / "a", "--out", runs / "b" / "summary.json")
    with pytest.raises(SebenchError, match="is a folder"):
        printed("report", runs / "a", "--format", "csv", "--out", runs / "b")
    assert result_bytes(runs / "b") == before


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_out_writes_through_a_pipe_and_leaves_it_there(runs, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    printed("report", runs / "a", "--format", "markdown", "--out", pipe)
    assert os.read(reader, 4) == b"**a:" and pipe.is_fifo()
    os.close(reader)


def test_show_gives_the_diff_the_threshold_and_the_rationale(runs):
    sample = next(
        s for s in load_run(runs / "a").samples if s.key.startswith("style") and s.heard and not s.preservation
    )
    text = printed("show", runs / "a", sample.sample_id)
    assert re.search(r"Words +\S.*\[-.+-\]\{\+(again|了)\+\}", text)
    assert re.search(r"✗ content_preservation_error +0\.\d+ +needs at most 0\.1", text)
    assert sample.measures["judge_rationale"].value in text


def test_show_says_why_the_rule_sets_differ_and_how_many_it_left_out(runs):
    text = printed("show", runs / "a", "--cause", "differ", "--task", "content", "--limit", "2")
    assert text.count(f"Under {OFFICIAL_LABEL}, it") == 2
    assert "Showing 2." in text


def test_refusals_exit_with_2_and_print_nothing(runs, tmp_path):
    assert "not a run folder" in sebench("show", tmp_path, expect=2)[1]
    stdout, stderr = sebench("compare", runs / "a", runs / "odd", expect=2)
    assert not stdout and "different samples" in stderr and "\x1b[31m" not in stderr


def test_reading_a_run_loads_no_heavy_library(runs):
    code = (
        "import sys; from sebench.cli.main import app\n"
        "for line in ('report a', 'show a', 'compare a b'): app(line.split(), standalone_mode=False)\n"
        "sys.exit(sorted({'polars', 'scipy', 'onnxruntime', 'jinja2', 'soundfile'} & set(sys.modules)) or None)"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=runs, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr
