import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sebench.errors import SebenchError
from sebench.judges.table import ROLES
from sebench.models.cards import BUNDLED, bundled_cards
from sebench.models.profiles import choose_roles, load_profile
from tools.fixtures.context import local_judges, model_files

CARD = 'judge = "utmos"\nrepo = "a/b"\nrevision = "main"\n[files]\n"model.onnx".sha256 = "' + "a" * 64 + '"\n'


def profile(folder, text, name="mine.toml"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_profile(folder / name)


def identities(chosen):
    judges = local_judges(chosen)
    return {role: judges.identity(role) for role in ROLES}


def test_every_bundled_card_is_sound_and_pinned():
    cards = bundled_cards()
    assert all(card.pinned for card in cards)
    assert all(len(card.revision) == 40 and card.megabytes and card.licence for card in cards if card.repo)


def test_the_release_card_adds_up_to_the_published_totals():
    tasks = load_profile("laptop").dataset.tasks.values()
    assert len(tasks) == 8
    assert sum(task.audio_files for task in tasks) == 5_400
    assert sum(task.audio_bytes for task in tasks) == 2_451_888_084


def test_the_paper_profile_changes_the_recognisers_and_the_pitch_tracker():
    laptop, paper = identities(load_profile("laptop")), identities(load_profile("Paper"))
    assert {role: paper[role].split("@")[0] for role in ROLES if paper[role] != laptop[role]} == {
        "asr-en": "whisper-large-v3",
        "asr-zh": "paraformer-zh",
        "pitch": "pyin",
        "sound": "spectra",  # it uses the pitch tracker
    }


def test_a_users_profile_names_only_what_it_changes(tmp_path):
    mine = profile(tmp_path, 'extends = "paper"\n[asr-en]\ncard = "whisper-base"\n[llm]\nmodel = "Qwen/Omni"\n')
    entry = model_files(mine).of("asr-en")
    assert entry.name == "whisper-base"
    assert entry.settings == {"weights": "int8", "window": "full", "reading": "free", "chain": ()}
    assert mine.judges["pitch"].card.name == "pyin"
    assert (mine.name, mine.folder, mine.llm) == ("mine", tmp_path, {"model": "Qwen/Omni"})


def test_a_threshold_does_not_pass_to_another_speaker_model(tmp_path):
    profile(tmp_path, "speaker.threshold = 0.6", "strict.toml")
    mine = profile(tmp_path, 'extends = "strict.toml"\nspeaker.card = "wespeaker-resnet34"')
    assert model_files(mine).of("speaker").settings["threshold"] == 0.45


def test_a_profile_saved_on_windows_reads_as_a_clean_one(tmp_path):
    (tmp_path / "Cards").mkdir()
    (tmp_path / "Cards" / "Own.toml").write_text(CARD)
    clean = profile(tmp_path, '[asr-en]\ncard = "whisper-tiny"\nwindow = "full"\n[utmos]\ncard = "Cards/Own.toml"')
    messy = (
        "\ufeff\r\n[ASR-EN]\r\n\r\nCard = 'Whisper-Tiny'\r\nWINDOW = 'Full'\r\n[Utmos]\r\ncard = 'Cards\\Own.toml'\r\n"
    )
    assert identities(profile(tmp_path, messy)) == identities(clean) != identities(load_profile())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[speakr]", "unknown key `speakr`"),
        ("speaker = 3", "`speaker`: Expected `object`"),
        ("speaker.treshold = 0.4", "unknown field `treshold`"),
        ("speaker.threshold = 50", "threshold"),
        ("speaker.threshold = nan", "threshold"),
        ('asr-en.window = "half"', "'half'"),
        ('asr-en.card = "paraformer-zh"', "cannot serve as `asr-en`"),
        ('tagger.card = "cnn14"', "nor one of the bundled cards: activity, builtin"),
        ('extends = "mine.toml"', "leads back"),
        ('dataset = "C:\\Users\\me.toml"', "single quotes"),
        ("[asr-en", "not valid TOML"),
        ("speaker.threshold = 0.4".encode("utf-16"), "Save it as UTF-8"),
        pytest.param("#" * 1_000_001, "over the limit", id="huge"),
        pytest.param("llm.a = " + "[" * 5000, "not valid TOML", id="deep"),
    ],
)
def test_a_bad_profile_names_its_fault(tmp_path, text, message):
    with pytest.raises(SebenchError, match=message):
        profile(tmp_path, text)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"model.onnx"', '"../../model.onnx"', "must list model.onnx"),
        ("a/b", "../b", "repo"),
        ("a" * 64, "../" * 21 + "a", "sha256"),
        ('.sha256 = "' + "a" * 64 + '"', " = {}", "40-digit commit"),
        ('repo = "a/b"', "", "needs `repo`"),
    ],
)
def test_a_bad_card_names_its_fault(tmp_path, old, new, message):
    (tmp_path / "card.toml").write_text(CARD.replace(old, new))
    with pytest.raises(SebenchError, match=rf"card\.toml: .*{message}"):
        profile(tmp_path, 'utmos.card = "card.toml"')


LAPTOP = (BUNDLED / "profiles" / "laptop.toml").read_text()


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.integers(0, len(LAPTOP)), st.integers(0, 12), st.text('"[]{}=.,\n\\ a1~\0', max_size=4))
def test_a_damaged_profile_loads_or_is_refused_in_words(tmp_path_factory, at, cut, typed):
    try:
        damaged = profile(tmp_path_factory.mktemp("profile"), LAPTOP[:at] + typed + LAPTOP[at + cut :])
    except SebenchError as error:
        assert len(str(error)) > 20
    else:
        assert len(identities(damaged)) == len(ROLES)


def test_roles_from_the_command_line():
    assert choose_roles(["Speaker,asr_en"], False) == ["asr-en", "speaker"]
    assert set(choose_roles(None, True)) - set(choose_roles(None, False)) == {"utmos", "stoi", "pesq"}
    with pytest.raises(SebenchError, match="Unknown role 'asr'"):
        choose_roles(["asr"], False)
