import shutil

import pytest

from sebench.errors import RunError, SebenchError
from sebench.models.profiles import load_profile
from tests.hub_server import Notes, serve_model
from tools.fixtures.context import local_judges, model_files

WHISPER_FILES = ("model.safetensors", "config.json", "generation_config.json", "tokenizer.json")


@pytest.fixture(params=[True, False], ids=["pinned", "listed"])
def profile(hub, tmp_path, request):
    (files := tmp_path / "served").mkdir()
    for name in WHISPER_FILES:
        (files / name).write_text(name * 1000)
    serve_model(hub, files, tmp_path / "own.toml", "whisper", pinned=request.param)
    (tmp_path / "profile.toml").write_text('asr-en.card = "own.toml"\nasr-zh.card = "own.toml"')
    return load_profile(tmp_path / "profile.toml")


@pytest.fixture
def carried(profile, tmp_path):
    files = model_files(profile)
    for role in ("asr-en", "asr-zh") * 2:
        files.carry(role, tmp_path / "packed")
    shutil.rmtree(tmp_path / "home")
    return shutil.move(tmp_path / "packed", tmp_path / "carried")


def test_a_carried_folder_holds_one_whisper_with_the_hubs_identity(hub, profile, carried):
    hub.requests.clear()
    judges = local_judges(profile, carried, offline=True)
    assert len(list(carried.rglob("model.safetensors"))) == 1
    assert not any(path.is_symlink() for path in carried.rglob("*"))
    for role in ("asr-en", "asr-zh"):
        assert judges.identity(role) == local_judges(profile).identity(role)
        assert judges._files.model(role).folder == carried / "asr-en"
    assert judges.downloads(["asr-en", "asr-zh", "timing", "dnsmos"]) == []
    assert not hub.requests


def test_a_folder_carried_twice_keeps_its_identity(profile, carried, tmp_path):
    model_files(profile, carried, offline=True).carry("asr-zh", tmp_path / "again")
    assert local_judges(profile, tmp_path / "again").identity("asr-zh") == local_judges(profile).identity("asr-zh")


def test_a_file_damaged_on_the_way_is_named_and_a_new_pull_mends_it(profile, carried):
    (carried / "asr-en" / "config.json").write_text("cut sh")
    with pytest.raises(RunError, match=r"config\.json is corrupt"):
        model_files(profile, carried).model("asr-zh")
    model_files(profile).carry("asr-en", carried)
    assert model_files(profile, carried).model("asr-zh").name == "own"


def test_other_weights_are_called_custom_and_are_not_overwritten(profile, carried):
    (carried / "asr-en" / "receipt.json").unlink()
    (carried / "asr-en" / "model.safetensors").write_text("fine-tuned")
    name, code = local_judges(profile, carried).identity("asr-en").split("@")
    assert name == "custom-whisper" and code not in local_judges(profile).identity("asr-en")
    with pytest.raises(RunError, match="holds another model"):
        model_files(profile).carry("asr-en", carried)
    assert (carried / "asr-en" / "model.safetensors").read_text() == "fine-tuned"


def test_a_role_folder_with_files_missing_never_falls_back_to_the_hub(hub, profile, carried):
    (carried / "asr-en" / "tokenizer.json").unlink()
    hub.requests.clear()
    with pytest.raises(RunError, match=r"asr-en lacks tokenizer\.json"):
        model_files(profile, carried).model("asr-en")
    assert not hub.requests


def test_weights_that_another_card_pins_are_known_by_it(hub, tmp_path):
    (tmp_path / "models" / "dnsmos").mkdir(parents=True)
    shutil.copy(model_files(load_profile()).model("dnsmos").folder / "sig_bak_ovr.onnx", tmp_path / "models" / "dnsmos")
    card = f'judge = "dnsmos"\nrepo = "a/b"\nrevision = "1"\nfiles."sig_bak_ovr.onnx".sha256 = "{"0" * 64}"'
    (tmp_path / "other.toml").write_text(card)
    (tmp_path / "profile.toml").write_text('dnsmos.card = "other.toml"')
    judges = local_judges(load_profile(tmp_path / "profile.toml"), tmp_path / "models")
    assert judges.identity("dnsmos") == local_judges(load_profile()).identity("dnsmos")


def test_a_wrong_models_folder_is_not_passed_over(hub, tmp_path):
    with pytest.raises(SebenchError, match="does not exist"):
        local_judges(load_profile(), tmp_path / "models")
    (tmp_path / "models" / "whisper").mkdir(parents=True)
    with pytest.raises(SebenchError, match="no folder named after a role"):
        local_judges(load_profile(), tmp_path / "models")
    (tmp_path / "models" / "ASR_en").mkdir()
    judges = local_judges(load_profile(), tmp_path / "models", progress=(progress := Notes()))
    assert "whisper is not used" in progress.notes[0]
    assert judges.identity("asr-en").startswith("custom-whisper@") and judges.identity("asr-zh").startswith(
        "whisper-base+whisper-small@"
    )
