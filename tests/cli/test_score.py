import json
import subprocess
import sys

import pytest

from sebench import demo
from tests.command import result_bytes, sebench


def test_help_loads_no_heavy_library():
    probe = "import sys, sebench.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout.split()
    assert "typer" in loaded
    assert not {"numpy", "polars", "onnxruntime", "msgspec", "jinja2", "huggingface_hub"} & set(loaded)


def test_the_table_goes_to_stdout_and_the_run_to_results(scored, tmp_path):
    stdout, stderr = sebench("score", "outputs/", *scored.flags, cwd=tmp_path)
    assert all(part in stdout for part in ("content", "prosody", "Joint", "substitute judges", "sebench|data:custom"))
    assert "results/outputs" in stderr
    assert result_bytes(tmp_path / "results/outputs") == result_bytes(scored.run)


def test_the_official_flags_and_json(scored, tmp_path):
    rows = demo.DATA / "data/content_editing/samples.jsonl"
    flags = ["--output-dir", scored.outputs / "content_editing", "--samples-file", rows, "--task", "all"]
    stdout, _ = sebench("score", *flags, "--model-name", "../Mine", "--data", demo.DATA, "--json", cwd=tmp_path)
    assert stdout == (tmp_path / "results/_Mine/summary.json").read_text("utf-8")
    whole = json.loads((scored.run / "summary.json").read_text("utf-8"))
    assert json.loads(stdout)["tasks"] == {"content_editing": whole["tasks"]["content_editing"]}


def test_exit_codes(scored, tmp_path):
    def score(outputs, *more, expect):
        return sebench("score", outputs, *scored.flags, *more, expect=expect, cwd=tmp_path)[1]

    assert "does not exist" in score("nowhere", expect=2)
    assert "is not a run" in score(scored.outputs, "--out", scored.outputs, expect=2)
    (scored.outputs / "content_editing/en_insert.flac").unlink()
    assert "--strict: 1 missing" in score(scored.outputs, "--strict", expect=1)
    (tmp_path / "odd").mkdir()
    (tmp_path / "odd/[bold]0001.wav").touch()
    assert all(name in score("odd", expect=1) for name in ("[bold]0001.wav", "content_editing/en_replace.wav"))
    (tmp_path / "odd/en_replace.wav").touch()
    assert "No readable output got a verdict" in score("odd", expect=1)


def test_a_dry_run_counts_what_is_new_and_needs_no_model(scored, tmp_path):
    nothing = {"SEBENCH_HOME": tmp_path / "home", "HF_HUB_CACHE": tmp_path / "hub"}
    flags = ["--data", demo.DATA, "--task", "content,style", "--dry-run", "--offline", "--json"]
    forecast = json.loads(sebench("score", scored.outputs, *flags, env=nothing, cwd=tmp_path)[0])
    assert (forecast["samples"], forecast["readable"], forecast["judgments"]["calls"]) == (10, 9, 3)
    assert forecast["measurements"]["asr-en"] + forecast["measurements"]["asr-zh"] == 3
    assert [name for name, _ in forecast["downloads"]] == ["whisper-small", "whisper-base", "campplus"]
    assert not (tmp_path / "results").exists()
    assert "whisper-small" in sebench("score", scored.outputs, *flags[:-1], env=nothing, cwd=tmp_path)[0]


@pytest.mark.parametrize("task", ["speaker", "acoustic", "compositional"])
def test_inputs_hold_no_answers(task):
    lines = [json.loads(line) for line in sebench("inputs", "--data", demo.DATA, "--task", task)[0].splitlines()]
    assert lines
    for line in lines:
        assert " ".join(line) == "sample_id task language instruction source reference output id voice"
        assert line["output"] == f"outputs/{task}_editing/{line['sample_id']}.wav"
        assert (line["reference"] is not None) == (task == "speaker" or "speaker" in line["sample_id"])


def test_help_lists_every_command_and_so_does_no_command():
    stdout, _ = sebench("--help")
    commands = "score demo inputs baseline report show compare verify audit data models cache"
    assert all(f"\n  {name} " in stdout for name in commands.split())
    assert sebench()[0] == stdout
