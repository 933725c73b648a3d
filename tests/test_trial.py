"""The trial, on the demo's speech laid out as the public corpora are. `make validate` runs it at full size."""

import json
from collections import Counter

import numpy as np
import pytest
import soundfile

import sebench
from sebench.audio import RATE
from tests import demo_speech
from tests.small_models import stand_in_models
from tools import validate
from tools.demo import sounds
from tools.trial import recordings
from tools.trial.build import build, write_lines
from tools.trial.corpus import Corpus
from tools.trial.grade import grade, read

BOXES, ROSES, KEY = demo_speech.SENTENCES["en"][1:4]
ENGLISH = {  # by speaker
    "11": [BOXES, (BOXES[0].replace("rain", "party"), "systems/good/content_editing/en_replace")],
    "22": [ROSES, (ROSES[0].replace("five", "five yellow"), "systems/good/content_editing/en_insert")],
    "33": [KEY],
}
# These need no real speaker or tagger model.
KINDS = ("content", "words", "prosody", "files", "compositional", "acoustic/reverb", "acoustic/enhance")


def save(path, samples):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, RATE)
    return path


@pytest.fixture
def librispeech(tmp_path):
    for speaker, clips in ENGLISH.items():
        chapter, lines = tmp_path / "LibriSpeech/test-clean" / speaker / "7", []
        for number, (text, name) in enumerate(clips):
            path = save(chapter / f"{speaker}-7-{number:04}.flac", demo_speech.clip(name))
            lines.append(f"{path.stem} {text.upper().rstrip('.')}\n")
        (chapter / f"{speaker}-7.trans.txt").write_text("".join(lines))
    return tmp_path / "LibriSpeech"


def test_a_librispeech_folder_gets_word_times_in_order(librispeech):
    rows = recordings.load([librispeech])["en"]
    assert [row["speaker"] for row in rows] == ["11", "11", "22", "22", "33"]
    row = rows[0]
    assert row["words"][-3:] == ["the", "rain", "began"] and len(row["word_times"]) == 10
    edges = np.ravel(row["word_times"])
    assert (np.diff(edges) >= 0).all() and edges[-1] == pytest.approx(len(demo_speech.speech("en", 1)) / RATE, abs=0.4)


@pytest.mark.parametrize(
    ("listing", "line"),
    [
        ("transcript/aishell_transcript_v0.8.txt", "A1 明天 早上 我们 一起 去 公园 跑步"),
        ("content.txt", "A1.wav\t" + " ".join(f"{character} yin1" for character in "明天早上我们一起去公园跑步")),
    ],
    ids=["AISHELL-1", "AISHELL-3"],
)
def test_an_aishell_folder_is_timed_by_the_character(tmp_path, listing, line):
    for name in ("A1", "untranscribed"):
        save(tmp_path / f"wav/S0002/{name}.wav", demo_speech.speech("zh"))
    (tmp_path / listing).parent.mkdir(exist_ok=True)
    (tmp_path / listing).write_text(line + "\n", "utf-8")
    [row] = recordings.load([tmp_path])["zh"]
    assert (row["speaker"], row["transcript"]) == ("S0002", "明天早上我们一起去公园跑步")
    assert len(row["word_times"]) == 13 and all(row["word_times"])


def test_a_large_manifest_gives_a_few_clips_of_each_of_some_speakers(tmp_path):
    save(tmp_path / "a.wav", np.zeros(RATE))
    rows = [{"path": "a.wav", "transcript": BOXES[0], "speaker": n // 10, "word_times": None} for n in range(1000)]
    write_lines(tmp_path / "speech.jsonl", rows)
    chosen = recordings.load([tmp_path / "speech.jsonl"])["en"]
    assert list(Counter(row["speaker"] for row in chosen).values()) == [5] * 40


def test_a_users_rooms_are_measured_and_their_sounds_come_before_synthetic_ones(librispeech, tmp_path):
    save(tmp_path / "sounds/rooms/office.wav", sounds.room(0.3) / 2)
    save(tmp_path / "sounds/music/tune.flac", np.full(RATE, 0.25))
    found = recordings.load([librispeech], tmp_path / "sounds")
    assert [row["rt60_estimate_s"] for row in found["rooms"]] == [pytest.approx(0.3, rel=0.15)]
    corpus = Corpus(found, "en", np.random.default_rng(0))
    assert corpus.sound("backgrounds", "music") == pytest.approx(0.25, abs=1e-4)
    assert all(corpus.sound("backgrounds", name).std() > 0 for name in ("crowd", "birds", "outdoor"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "is not a manifest"),
        ([{"path": "a.wav", "transcript": BOXES[0]}], "line 1: .*'speaker'"),
        ([{"path": "b.wav", "transcript": BOXES[0], "speaker": 1}], "b.wav is missing"),
        ([{"path": "a.wav", "transcript": "Too short.", "speaker": 1}], "No en clip has 10 words"),
        ([{"path": "a.wav", "transcript": BOXES[0], "speaker": 1, "word_times": None}], "too small"),
    ],
)
def test_a_corpus_that_will_not_do_says_why_and_leaves_no_trial(tmp_path, rows, message):
    save(tmp_path / "a.wav", np.zeros(RATE))
    write_lines(tmp_path / "speech.jsonl", rows)
    with pytest.raises(SystemExit, match=message):
        build(tmp_path / "trials/main", recordings.load([tmp_path / "speech.jsonl"]))
    assert not list(tmp_path.glob("trials/*"))


@pytest.mark.parametrize(("wrong", "passed"), [(0, True), (2, True), (3, False)])
def test_the_grade_holds_a_share_to_its_bar(tmp_path, wrong, passed):
    truth = {"language": "en", "kind": "content/done", "expect": {"target": True}}
    write_lines(tmp_path / "truth.jsonl", [truth | {"sample_id": n} for n in range(100)])
    results = [{"sample_id": n, "target": n >= wrong, "preservation": True, "joint": n >= wrong} for n in range(100)]
    write_lines(tmp_path / "samples.jsonl", results)
    found = grade([(tmp_path, tmp_path)])
    assert (found.shares, found.passed) == ({"real edits credited": (100 - wrong) / 100}, passed)


@pytest.mark.accept
def test_a_short_trial_is_built_scored_and_mostly_judged_rightly(librispeech, tmp_path, capsys):
    folders = {"corpus": librispeech, "trials": tmp_path / "trials", "out": tmp_path / "runs"}
    folders["models"] = stand_in_models(tmp_path / "models")
    flags = [f"--{name}={folder}" for name, folder in folders.items()]
    validate.main([*flags, "--sets", "main", "--seeds", "0", "--rounds", "1", "--jobs", "1", "--published"])
    pair = tmp_path / "trials/main-0", tmp_path / "runs/main-0"
    assert len(sebench.load_run(pair[1]).samples) == len(read(pair[0] / "truth.jsonl")) > 45
    corrected, official = (grade([pair], official, KINDS) for official in (False, True))
    assert len(corrected.shares) == 4 and not corrected.inconsistent
    assert len(corrected.wrong) <= 2 < len(official.wrong), json.dumps(corrected.wrong, indent=1)
    [line] = [line for line in capsys.readouterr().out.splitlines() if "damaged words fail" in line]
    assert line.split()[-2] == f"{grade([pair], official=True).shares['damaged words fail']:.1%}"
