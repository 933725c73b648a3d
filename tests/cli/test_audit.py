import json

import pytest

from tests.command import sebench
from tools.fixtures.audible_runs import audible_run, page_data


def answer_all(page, listener):
    data = page_data(page.read_text("utf-8"))
    answers = {item["token"]: {query["id"]: query["choices"][0] for query in item["queries"]} for item in data["items"]}
    saved = {"format": 1, "run": data["run"], "sitting": listener, "listener": listener, "answers": answers}
    (path := page.with_name(f"{len(listener)}.json")).write_text(json.dumps(saved))
    return path


def test_a_page_is_drawn_and_its_answers_are_read_back(tmp_path):
    run = audible_run(tmp_path, size=60)
    _, said = sebench("audit", run.folder, "--size", 16, cwd=tmp_path)
    assert "Wrote audit.html: 16 samples" in said
    files = [answer_all(tmp_path / "audit.html", name) for name in ("Ann", "[bold]Bo")]

    table, _ = sebench("audit", run.folder, "--answers", *files, env={"COLUMNS": 80})
    assert "2 listeners: Ann and [bold]Bo." in table
    assert "Kappa" in table
    assert "Was the rest kept?" in table
    assert "…" not in table
    found = json.loads(sebench("audit", run.folder, "--answers", files[0], "--json", "--task", "style")[0])
    assert list(found["tasks"]) == ["style_editing"]
    assert found["overall"]["target"]["samples"] == 2

    other = audible_run(tmp_path, "other", size=60)
    assert "another run" in sebench("audit", other.folder, "--answers", *files, expect=2)[1]


@pytest.mark.parametrize("arguments", [("answers.json",), ("--out", "answers.json")])
def test_a_slip_does_not_overwrite_saved_answers(tmp_path, arguments):
    (answers := tmp_path / "answers.json").write_text("an hour of listening")
    sebench("audit", audible_run(tmp_path / "work", size=2).folder, *arguments, cwd=tmp_path, expect=2)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["answers.json", "work"]
    assert answers.read_text() == "an hour of listening"
