import pytest


@pytest.fixture(autouse=True)
def _private_store(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's measurements and judgments, or sees their keys."""
    monkeypatch.setenv("SEBENCH_CACHE_DIR", str(tmp_path_factory.mktemp("store")))
    for name in (
        "GEMINI_API_KEY",
        "GOOGLE_API_KEY",
        "GEMINI_BASE_URL",
        "GOOGLE_GEMINI_BASE_URL",
        "SEBENCH_JUDGE_API_KEY",
    ):
        monkeypatch.delenv(name, raising=False)
