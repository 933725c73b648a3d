import numpy as np
import pytest

from sebench.audio import RATE, Clip
from sebench.errors import JudgeUnavailableError
from sebench.judges.acoustic.tagger import LABELS_FILE, MODEL_FILE, TaggerJudge
from sebench.questions.acoustics import Tag
from tests import demo_speech
from tests.small_models import TAGGER_TABLE, write_tagger
from tests.support import needs_shared
from tools.demo.sounds import music
from tools.fixtures import sounds
from tools.fixtures.context import MemoryContext


def tag(model, samples, levelled=True):
    context = MemoryContext({"tagger": TaggerJudge(model)})
    return context.ask(Tag(context.add(samples), levelled))


@pytest.mark.parametrize(
    "table",
    [TAGGER_TABLE, "\ufeff" + TAGGER_TABLE.replace("\n", "\r\n").replace('"Music"', "Music") + "\r\n"],
    ids=["plain", "excel"],
)
def test_classes_are_found_by_name(tmp_path, table):
    scene = tag(write_tagger(tmp_path, table), sounds.hiss(10 * RATE))
    assert scene.groups == {"outdoor": pytest.approx(0.5, abs=0.005), "crowd": 0.1, "music": 0.05}
    assert scene.top_labels[0][0] == "Outside, urban or manmade"


@pytest.mark.parametrize(("seconds", "window"), [(0.01, 1), (12, 6), (25, 25 / 3)])
def test_windows_are_from_one_to_ten_seconds(tmp_path, seconds, window):
    scene = tag(write_tagger(tmp_path), sounds.hiss(int(seconds * RATE)))
    last = tag(write_tagger(tmp_path), sounds.hiss(int(window * RATE)))
    assert scene == last
    assert scene.groups["outdoor"] == pytest.approx(max(window / 20, 0.18), abs=0.005)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"table": "Speech\nMusic\n"}, "not a list of AudioSet classes"),
        ({"table": TAGGER_TABLE.replace("\n3,", "\n33,")}, "not a list of AudioSet classes"),
        ({"table": TAGGER_TABLE.replace('"Crowd"', '"Throng"')}, "lacks the AudioSet class `Crowd`"),
        ({"classes": 25}, "lists 20 classes"),
        ({"shape": "1, T, 80"}, "CED's interface"),
        ({"shape": "1, 64, 97"}, "CED's interface"),
    ],
)
def test_wrong_files_are_refused_before_sherpa_sees_them(tmp_path, fault, message):
    with pytest.raises(JudgeUnavailableError, match=message):
        TaggerJudge(write_tagger(tmp_path, **fault))


@pytest.mark.parametrize("name", [MODEL_FILE, LABELS_FILE])
def test_corrupt_and_missing_files_are_named(tmp_path, name):
    model = write_tagger(tmp_path)
    (tmp_path / name).write_bytes(b"\xff\xfe<html>")
    with pytest.raises(JudgeUnavailableError, match=name):
        TaggerJudge(model)
    (tmp_path / name).unlink()
    with pytest.raises(JudgeUnavailableError, match=name):
        TaggerJudge(model)


@needs_shared
def test_a_real_tagger_hears_music_at_any_level_and_nothing_in_one_silent_sample():
    mixed = sounds.with_noise(demo_speech.speech(), music(3), 0)
    loud, faint = (tag(sounds.TAGGER, mixed * gain).groups for gain in (1, 1 / 128))
    assert loud == faint
    assert loud["music"] > 0.1 > loud["crowd"]
    assert max(tag(sounds.TAGGER, Clip(np.zeros(1, np.float32), 48_000)).groups.values()) < 0.1
