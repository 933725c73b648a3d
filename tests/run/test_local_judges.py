from concurrent.futures import ThreadPoolExecutor

import pytest

from sebench.errors import JudgeUnavailableError
from sebench.judges.asr.whisper.recogniser import WhisperJudge
from sebench.judges.table import ROLES
from sebench.models.profiles import load_profile
from sebench.questions.voice import EmbedVoice
from tests.hub_server import Status, hub, serve_model  # noqa: F401
from tests.small_models import write_speaker, write_utmos
from tools.fixtures.context import local_judges

pytestmark = pytest.mark.usefixtures("hub")


def judges_of(folder, text):
    (folder / "profile.toml").write_text(text)
    return local_judges(load_profile(folder / "profile.toml"))


def test_identity_covers_weights_settings_and_code(tmp_path, monkeypatch):
    changes = ["", 'asr-en.card = "whisper-base"', 'asr-en.window = "full"', 'asr-en.reading = "free"']
    seen = [judges_of(tmp_path, change).identity("asr-en") for change in changes]
    assert judges_of(tmp_path, "speaker.threshold = 0.6").identity("asr-en") == seen[0]
    monkeypatch.setattr(WhisperJudge, "revision", 1000)
    seen.append(local_judges(load_profile()).identity("asr-en"))
    assert len({identity.split("@")[1] for identity in seen}) == 5
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(("change", "count"), [("", 1), ('asr-zh.reading = "free"', 2)])
def test_both_languages_share_one_whisper_when_all_agrees(tmp_path, monkeypatch, change, count):
    built, judges = [], judges_of(tmp_path, change)
    monkeypatch.setattr(judges._files, "model", lambda role: role)
    monkeypatch.setattr(WhisperJudge, "__init__", lambda self, model: built.append(self.kind))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(judges.load, ["asr-en", "asr-zh"] * 4))
    assert built == ["whisper"] * count


def test_a_judge_that_cannot_be_loaded_is_tried_once_and_says_what_mends_it(hub):  # noqa: F811
    hub.faults["speaker-embedding-models"] = Status(403)
    judges = local_judges(load_profile("paper"))
    with pytest.raises(JudgeUnavailableError):
        judges.load("speaker")
    asked = len(hub.requests)
    with pytest.raises(JudgeUnavailableError, match=r"answered 403 .* `sebench models pull speaker --profile paper`"):
        judges.measure(EmbedVoice("x"), None)
    assert len(hub.requests) == asked
    assert judges.load("timing").kind == "timing"


@pytest.mark.parametrize(
    "write",
    [
        write_utmos,
        lambda folder: write_speaker(folder, dimensions=256),
        lambda folder: write_speaker(folder, dimensions=192, bins=40),
        lambda folder: (write_utmos(folder) / "model.onnx").write_text("version https://git-lfs.github.com/spec/v1"),
    ],
    ids=["another kind", "another card's", "other features", "not ONNX"],
)
def test_a_model_with_the_wrong_interface_is_refused(tmp_path, write):
    write(tmp_path / "models" / "speaker")
    with pytest.raises(JudgeUnavailableError, match=r"model\.onnx is not a speaker model"):
        local_judges(load_profile(), tmp_path / "models").measure(EmbedVoice("x"), None)


def test_downloads_list_each_absent_model_once():
    assert dict(local_judges(load_profile()).downloads(["asr-en", "asr-zh", "speaker", "tagger", "llm"])) == {
        "whisper-base": 293_000_000,
        "whisper-small": 969_000_000,
        "campplus": 28_000_000,
        "ced-mini": 10_000_000,
    }


def test_the_judges_that_differ_from_the_papers_are_named(tmp_path):
    everywhere = {"asr-zh", "speaker", "tagger", "emotion", "utmos"}
    assert local_judges(load_profile()).differs_from_paper(ROLES).keys() == everywhere | {"asr-en", "pitch"}
    paper = local_judges(load_profile("paper")).differs_from_paper([*ROLES, "llm"])
    assert paper.keys() == everywhere | {"asr-en"} and paper["asr-en"] == "Whisper large-v3 in plain fp32"
    assert (
        judges_of(tmp_path, 'extends = "paper"\nasr-en.weights = "fp32"').differs_from_paper(ROLES).keys() == everywhere
    )
