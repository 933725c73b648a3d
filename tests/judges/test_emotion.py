"""The built-in judge with the real whisper-base, from the command line and from Python."""

import json

import numpy as np
import pytest
import soundfile

import sebench
from sebench import demo
from sebench.audio import RATE
from sebench.errors import SebenchError
from sebench.judges.emotion import HEAD_FILE, Head
from sebench.models.cards import BUNDLED
from tests import command, demo_speech, small_models
from tests.support import needs_shared
from tools.fixtures.corpus import SHARED

HEAD = BUNDLED / "emotion" / HEAD_FILE
TEXT, SOURCE = demo_speech.sentence()
ROW = {"text": TEXT, "emotion": "happy"}


def livelier():
    return soundfile.read(next(demo.SYSTEMS["good"].glob("emotion_editing/en_happy.*")), dtype="float32")[0]


def probability(result):
    return result.measures["emotion_probability"].value


def judge(scorer, output, row=ROW):
    return scorer.judge(row, source=SOURCE, output=output, rate=RATE)


@pytest.fixture
def models(tmp_path):
    return small_models.stand_in_models(tmp_path / "models")


@pytest.fixture(scope="module")
def scorer(tmp_path_factory):
    return sebench.Scorer(judge="builtin", models=small_models.stand_in_models(tmp_path_factory.mktemp("models")))


def test_level_and_padding_do_not_move_the_probability(scorer):
    plain = probability(judge(scorer, livelier()))
    assert probability(judge(scorer, np.pad(livelier() * 0.03, RATE))) == pytest.approx(plain, abs=0.05)


def test_another_speaker_models_voiceprints_are_not_read_as_camplusplus(scorer):
    assert judge(scorer, livelier()).measures["emotion_voiceprints"].value is False


def test_a_copy_is_credited_with_no_emotion(scorer):
    for label in Head.read(HEAD).labels:
        assert judge(scorer, np.pad(SOURCE / 2, 999), ROW | {"emotion": label}).target is False


def test_a_head_of_ones_own_brings_its_labels(models):
    head = Head.read(HEAD)
    (models / "emotion").mkdir()
    (models / "emotion" / HEAD_FILE).write_bytes(head._replace(labels=[f"not-{x}" for x in head.labels]).to_bytes())
    scorer = sebench.Scorer(judge="builtin", models=models)
    assert judge(scorer, livelier()).target is None
    assert 0 < probability(judge(scorer, livelier(), ROW | {"emotion": "not-happy"})) < 1


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda head: b"not a head", "is not an emotion head"),
        (lambda head: head._replace(recogniser_probe=head.recogniser_probe[::-1]).to_bytes(), "another model"),
    ],
)
def test_a_head_that_does_not_fit_gives_no_verdict_and_says_why(models, spoil, cause):
    (models / "emotion").mkdir()
    (models / "emotion" / HEAD_FILE).write_bytes(spoil(Head.read(HEAD)))
    scorer = sebench.Scorer(judge="builtin", models=models)
    assert judge(scorer, livelier()).target is None
    assert any(cause in note for note in scorer.notes)


@pytest.mark.parametrize("other", [{"live": True}, {"replay": demo.JUDGMENTS}])
def test_it_is_never_mixed_with_a_language_model(other):
    with pytest.raises(SebenchError, match="cannot go with"):
        sebench.Scorer(judge="builtin", **other)


def test_a_run_names_it_repeats_and_verifies(tmp_path, models, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "unused")
    options = {"data": demo.DATA, "task": "emotion,style", "lang": "en", "limit": 1, "models": models}

    def score(name, **more):
        monkeypatch.setenv("SEBENCH_CACHE_DIR", str(tmp_path / f"{name}-store"))
        sebench.score(demo.SYSTEMS["good"], out=tmp_path / name, confirm=pytest.fail, **options, **more)
        return tmp_path / name

    (profile := tmp_path / "mine.toml").write_text('llm.model = "builtin"')
    run, again = score("option", judge="builtin"), score("profile", profile=profile, offline=True)
    assert command.result_bytes(run) == command.result_bytes(again)
    assert "builtin@" in json.loads((run / "summary.json").read_bytes())["signature"]
    emotion, style = command.read_lines(run / "samples.jsonl")
    assert (emotion["target"] is None, style["target"] is None) == (False, True)
    folders = demo.SYSTEMS["good"], "--data", demo.DATA, "--models", models
    command.sebench("verify", run, *folders, "--remeasure", 2)


@needs_shared
@pytest.mark.accept
def test_it_hears_actors_of_a_corpus_that_it_was_not_trained_on():
    clips = [row for row in command.read_lines(SHARED / "corpus/emotion.jsonl") if row["language"] == "zh"]
    sources = {row["speaker"]: SHARED / "corpus" / row["path"] for row in clips if row["label"] == "neutral"}
    scorer = sebench.Scorer(judge="builtin", models=SHARED / "models")
    results = [
        scorer.judge(
            {"text": row["transcript"], "emotion": row["label"]},
            source=sources[row["speaker"]],
            output=SHARED / "corpus" / row["path"],
        )
        for row in clips
        if row["label"] != "neutral"
    ]
    assert all(result.measures["emotion_voiceprints"].value for result in results)
    assert sum(result.target for result in results) >= 0.45 * len(results)
