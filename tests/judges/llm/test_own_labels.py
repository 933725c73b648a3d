"""Emotions and styles that are a table's own, from the row to the verdict."""

import json
import unicodedata

import pytest

from sebench.benchmarks.speecheditbench.rows import parse_row
from sebench.judges.llm.judgments import write_judgments
from sebench.questions.ratings import EMOTIONS, STYLES
from sebench.rules import emotion, style
from sebench.rules.case import Case
from sebench.rules.table import EDITS
from tests.llm_support import answering, ask, clip, question, server  # noqa: F401
from tools.fixtures.llm_server import says

# ruff: noqa: F811


def case_of(kind, evidence=None, **anchor):
    row = {"sample_id": "x", "task": f"{kind}_editing", "audio_path": "x.wav", "transcript": "Good morning."}
    sample, output = parse_row(row | {"anchor": anchor}), clip(int(kind == "style")).id
    return Case(sample, output, "source", None, None, answering(lambda asked: evidence[asked]))


def question_of(kind, **anchor):
    case = case_of(kind, **anchor)
    [edit] = case.sample.edits
    return {"emotion": emotion, "style": style}[kind].question(case.sample, edit, case.output)


def passes(kind, evidence, **anchor):
    case = case_of(kind, evidence, **anchor)
    [edit] = case.sample.edits
    return EDITS[type(edit)].corrected(case, edit).passed


def test_the_benchmarks_labels_ask_what_they_always_did():
    assert question_of("emotion", target_emotion="sad", emotion_labels=["Sad", "fear"]) == question(0)
    assert question_of("style", target_style="intimate", style_description=" ") == question(1)


@pytest.mark.parametrize(
    ("labels", "choices"),
    [
        (["Disgusted"], "angry disgusted fearful happy neutral sad"),
        (["joy", "anger"], "anger fearful joy neutral sad surprise"),
        (["厌恶", "生气"], "中性 厌恶 开心 恐惧 悲伤 生气"),
        (["a", "b", "c", "d", "e", "very f"], "a b c d e neutral very-f"),
    ],
)
def test_every_row_of_a_table_gets_the_same_choices_with_no_synonym_added(labels, choices):
    [asked] = {question_of("emotion", target_emotion=label, emotion_labels=labels) for label in labels}
    assert list(asked.choices) == choices.split()


def test_a_description_does_not_mark_the_target():
    described = {"emotion_labels": ["wistful"], "emotion_descriptions": {"Wistful": "Soft,\nand longing."}}
    asked = question_of("emotion", target_emotion="wistful", **described)
    assert dict(zip(asked.labels, asked.descriptions, strict=True))["wistful"] == "Soft, and longing."
    assert all(asked.descriptions)
    assert (
        question_of("emotion", target_emotion="sad", emotion_descriptions={"sad": "Low."}).labels
        == EMOTIONS["iemocap_en"]
    )


@pytest.mark.parametrize("label", ["Mélancolique", "厌恶", "Тоска", "حزين", "sad, but proud"])
def test_an_own_emotion_is_asked_stored_and_replayed(server, tmp_path, label):
    table = {"emotion_labels": [label, "bored"], "emotion_descriptions": {label: "Costs $5 to Say."}}
    asked = question_of("emotion", target_emotion=label, **table)
    server.respond = says(json.dumps({"predicted_emotion": unicodedata.normalize("NFD", label.upper())}))
    live = ask([asked], live=True)[1]
    [request] = server.requests
    assert request.schema["properties"]["predicted_emotion"]["enum"] == list(asked.labels)
    assert all(f"\n- {choice}" in request.prompt for choice in asked.labels)
    assert ": Costs $5 to Say.\n" in request.prompt
    write_judgments(tmp_path / "j.jsonl", live.values())
    for evidence in (live, ask([asked])[1], ask([asked], replay=tmp_path / "j.jsonl")[1]):
        assert [passes("emotion", evidence, target_emotion=one, **table) for one in (label, "bored")] == [True, False]


def test_an_own_style_is_asked_with_its_description_and_again_when_that_changes(server):
    server.respond = says('{"target_style_score": 4}')
    anchor = {"target_style": "耳语", "style_description": "Unvoiced, as in ASMR."}
    ask([asked := question_of("style", **anchor)], live=True)
    assert "Target style: 耳语\nWhat it means: Unvoiced, as in ASMR.\n" in server.requests[0].prompt
    assert passes("style", ask([asked])[1], **anchor)
    assert not ask([question_of("style", **anchor | {"style_description": "Shouted."})])[1]


@pytest.mark.parametrize(
    ("kind", "anchor", "cause"),
    [
        ("style", {"target_style": "whisper"}, f"{STYLES[-1]}, or have a `style_description`"),
        ("style", {"target_style": "whisper", "style_description": "x" * 1001}, "style_description"),
        ("emotion", {"target_emotion": "bored"}, "must be one of angry"),
        ("emotion", {"target_emotion": "bored", "emotion_labels": ["wistful"]}, "must be one of wistful"),
        ("emotion", {"target_emotion": "bored", "emotion_labels": ["bored", " "]}, "emotion_labels"),
        ("emotion", {"target_emotion": "1", "emotion_labels": list(map(str, range(101)))}, "emotion_labels"),
    ],
)
def test_a_bad_label_is_refused(kind, anchor, cause):
    with pytest.raises(ValueError, match=cause):
        case_of(kind, **anchor)
