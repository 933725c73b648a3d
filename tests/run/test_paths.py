"""A run folder gets published and moved, and its files may have any name."""

import json
import os
import shutil
from pathlib import Path

import pytest

import sebench
from sebench import demo, folders
from sebench.run import paths
from sebench.run.records import SampleFiles
from tests.command import result_bytes
from tests.command import sebench as command


def test_a_run_names_no_absolute_path_and_survives_being_moved_with_its_outputs(scored, tmp_path):
    shutil.copytree(scored.outputs, tmp_path / "paper/outputs")
    replay = shutil.copy(demo.JUDGMENTS, tmp_path / "paper/empty.jsonl")
    replay.write_text("")
    options = scored.options | {"replay": replay, "out": tmp_path / "paper/run"}
    assert "empty.jsonl" in " ".join(sebench.score(tmp_path / "paper/outputs", **options).info.notes)
    assert str(tmp_path) not in (tmp_path / "paper/run/run.json").read_text("utf-8")
    assert '"/' not in (tmp_path / "paper/run/run.json").read_text("utf-8")
    (tmp_path / "paper/outputs/content_editing/en_replace.flac").unlink()
    sebench.score(tmp_path / "paper/outputs", **options)

    moved = (tmp_path / "paper").rename(tmp_path / "moved")
    for folder in (moved / "run", moved / "run/earlier/1"):
        files = sebench.load_run(folder).info.files["content_editing/en_insert"]
        assert Path(files.output).samefile(moved / "outputs/content_editing/en_insert.flac")
        assert Path(files.source).is_file()


def test_the_way_to_a_file_does_not_name_the_user(scored, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(home := tmp_path / "someone"))
    monkeypatch.setenv("SEBENCH_HOME", str(home / "cache"))
    info = sebench.load_run(scored.run).info
    info.files["x"] = files = SampleFiles(str(folders.datasets() / "v1/a.wav"), str(home / "outputs/a.wav"))
    stored = paths.portable(info, tmp_path / "run")
    assert stored.files["x"] == SampleFiles("<datasets>/v1/a.wav", "~/outputs/a.wav")
    assert paths.located(stored, tmp_path / "run").files["x"] == files


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="other systems refuse such names")
def test_names_that_are_not_utf_8_give_the_same_results(scored, tmp_path):
    name = os.fsdecode("输出".encode("gbk") + b"\xff")
    outputs = scored.outputs.rename(tmp_path / name)
    (outputs / "content_editing").rename(outputs / name)
    shutil.copy(demo.SYSTEMS["good"] / "content_editing/en_replace.flac", outputs / f"{name}.flac")
    (tmp_path / f"data{name}").symlink_to(demo.DATA)
    stdout, _ = command("score", outputs, *scored.flags, "--data", tmp_path / f"data{name}", cwd=tmp_path)
    [run] = (tmp_path / "results").iterdir()
    assert result_bytes(run) == result_bytes(scored.run)
    assert "\\xff.flac" in stdout
    assert json.loads((run / "run.json").read_bytes())["name"].endswith("\\xff")
    assert Path(sebench.load_run(run).info.files["content_editing/en_insert"].output).is_file()
    command("verify", run, outputs)
    command("report", run, "--out", tmp_path / f"{name}.html")
    command("inputs", "--data", tmp_path / f"data{name}", "--outputs", outputs, "--limit", 1)
