import numpy as np
import onnx
import pytest

from sebench.audio import RATE, Clip
from sebench.errors import JudgeUnavailableError
from sebench.judges.acoustic.tagger import LABELS_FILE, MODEL_FILE, TaggerJudge
from sebench.judges.judge import Model
from sebench.questions.acoustics import BACKGROUND_LABELS, Tag
from tests import sounds
from tests.support import MemoryContext, needs_shared

EMOTIONS = [label for group in BACKGROUND_LABELS.values() for label in group][::-1]
TABLE = "index,mid,display_name\n" + "".join(f'{index},/m/0,"{label}"\n' for index, label in enumerate(EMOTIONS))


def small_tagger(folder, table=TABLE, shape="1, 64, T", classes=None):
    """CED's interface. Class i has the probability i / 100, but the last has the number of frames / 2000."""
    count = classes or len(EMOTIONS)
    fixed = ", ".join(str(index / 100) for index in range(count - 1))
    graph = f"""
        <ir_version: 8, opset_import: ["" : 17]>
        tagger (float[{shape}] feats) => (float[1, {count}] prob)
        <float[1, {count - 1}] fixed = {{{fixed}}}, float[1, 1] scale = {{2000}}> {{
            frames = Shape <start = 2> (feats)
            real = Cast <to = 1> (frames)
            last = Div (real, scale)
            prob = Concat <axis = 1> (fixed, last)
        }}"""
    onnx.save(onnx.parser.parse_model(graph), folder / MODEL_FILE)
    (folder / LABELS_FILE).write_bytes(table.encode())
    return Model("tagger", folder, "", {})


def tag(model, samples, levelled=True):
    context = MemoryContext({"tagger": TaggerJudge(model)})
    return context.ask(Tag(context.add(samples), levelled))


@pytest.mark.parametrize(
    "table",
    [TABLE, "\ufeff" + TABLE.replace("\n", "\r\n").replace('"Music"', "Music") + "\r\n"],
    ids=["plain", "excel"],
)
def test_classes_are_found_by_name(tmp_path, table):
    scene = tag(small_tagger(tmp_path, table), sounds.hiss(10 * RATE))
    assert scene.groups == {"outdoor": pytest.approx(0.5, abs=0.005), "crowd": 0.1, "music": 0.05}
    assert scene.top_labels[0][0] == "Outside, urban or manmade"


@pytest.mark.parametrize(("seconds", "window"), [(0.01, 1), (12, 6), (25, 25 / 3)])
def test_windows_are_from_one_to_ten_seconds(tmp_path, seconds, window):
    scene = tag(small_tagger(tmp_path), sounds.hiss(int(seconds * RATE)))
    last = tag(small_tagger(tmp_path), sounds.hiss(int(window * RATE)))
    assert scene == last
    assert scene.groups["outdoor"] == pytest.approx(max(window / 20, 0.18), abs=0.005)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"table": "Speech\nMusic\n"}, "not a list of AudioSet classes"),
        ({"table": TABLE.replace("\n3,", "\n33,")}, "not a list of AudioSet classes"),
        ({"table": TABLE.replace('"Crowd"', '"Throng"')}, "lacks the AudioSet class `Crowd`"),
        ({"classes": 25}, "lists 20 classes"),
        ({"shape": "1, T, 80"}, "CED's interface"),
        ({"shape": "1, 64, 97"}, "CED's interface"),
    ],
)
def test_wrong_files_are_refused_before_sherpa_sees_them(tmp_path, fault, message):
    with pytest.raises(JudgeUnavailableError, match=message):
        TaggerJudge(small_tagger(tmp_path, **fault))


@pytest.mark.parametrize("name", [MODEL_FILE, LABELS_FILE])
def test_corrupt_and_missing_files_are_named(tmp_path, name):
    model = small_tagger(tmp_path)
    (tmp_path / name).write_bytes(b"\xff\xfe<html>")
    with pytest.raises(JudgeUnavailableError, match=name):
        TaggerJudge(model)
    (tmp_path / name).unlink()
    with pytest.raises(JudgeUnavailableError, match=name):
        TaggerJudge(model)


@needs_shared
def test_levelled_scores_do_not_depend_on_level():
    mixed = sounds.with_noise(sounds.speech("en/61-70968-0009.flac"), sounds.speech("backgrounds/music_choice.flac"), 0)
    loud, faint = (tag(sounds.TAGGER, mixed * gain).groups for gain in (1, 1 / 128))
    assert loud == faint
    assert loud["music"] > 0.1 > loud["crowd"]


@needs_shared
def test_one_silent_sample_has_no_background():
    assert max(tag(sounds.TAGGER, Clip(np.zeros(1, np.float32), 48_000)).groups.values()) < 0.1
