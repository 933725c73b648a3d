import shutil
from types import SimpleNamespace

import pytest

import sebench
from sebench import demo

_JUDGE_VARIABLES = (
    *("GEMINI_API_KEY", "GOOGLE_API_KEY", "GEMINI_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "SEBENCH_JUDGE_API_KEY"),
)


@pytest.fixture(autouse=True)
def store_folder(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's measurements and judgments, or sees their keys."""
    monkeypatch.setenv("SEBENCH_CACHE_DIR", str(folder := tmp_path_factory.mktemp("store")))
    for name in _JUDGE_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture(scope="session")
def _scored_once(tmp_path_factory):
    root = tmp_path_factory.mktemp("scored")
    options = {"data": demo.DATA, "task": "content,prosody,emotion", "replay": demo.JUDGMENTS}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEBENCH_CACHE_DIR", str(root / "store"))
        sebench.score(demo.SYSTEMS["poor"], out=root / "run", jobs=2, **options)
    return root, options


@pytest.fixture
def scored(_scored_once, tmp_path, store_folder):
    """A test's own copy of the poor example system, its run on three tasks with real models, and the warm store."""
    root, options = _scored_once
    shutil.copytree(root / "store", store_folder, dirs_exist_ok=True)
    return SimpleNamespace(
        run=shutil.copytree(root / "run", tmp_path / "run"),
        outputs=shutil.copytree(demo.SYSTEMS["poor"], tmp_path / "outputs"),
        options=options,
        flags=[part for name, value in options.items() for part in (f"--{name}", value)],
    )
