import itertools
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest

from sebench.errors import SebenchError
from sebench.run.folder import load_run, write_run


class Killed(BaseException):
    pass


def shortened(run):
    summary = msgspec.structs.replace(run.summary, signature="another")
    return replace(run, summary=summary, samples=run.samples[:2], dataset=run.dataset[:2])


def test_a_crash_at_any_step_leaves_the_old_run_or_the_new_one(scored, monkeypatch):
    old = load_run(scored.run)
    new, seen = shortened(old), []
    (scored.run / "my notes.txt").write_text("kept")
    for fatal_step in range(22):
        steps = itertools.count()

        def dying(method, steps=steps, fatal_step=fatal_step):
            def step(*arguments):
                if next(steps) == fatal_step:
                    raise Killed
                return method(*arguments)

            return step

        with monkeypatch.context() as patch:
            for name in ("write_bytes", "rename", "replace"):
                patch.setattr(Path, name, dying(getattr(Path, name)))
            try:
                write_run(new)
            except Killed:
                seen.append([old, new].index(load_run(scored.run)))
        write_run(old)
    assert set(seen) == {0, 1}
    assert (scored.run / "my notes.txt").read_text() == "kept"


@pytest.mark.parametrize("name", ["thesis.tex", "summary.json"])
def test_a_folder_that_is_not_a_run_is_left_alone(scored, tmp_path, name):
    (folder := tmp_path / "mine").mkdir()
    (folder / name).write_text("{}")
    with pytest.raises(SebenchError, match="is not a run"):
        write_run(replace(load_run(scored.run), folder=folder))
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [(name, "{}")]


def test_a_newer_format_asks_for_an_upgrade(scored):
    (scored.run / "summary.json").write_text('{"format": 99, "signature": ""}')
    with pytest.raises(SebenchError, match="Upgrade sebench"):
        load_run(scored.run)
