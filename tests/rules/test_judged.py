"""The emotion, style and paralinguistic rules."""

import pytest

from sebench.benchmarks.speecheditbench.rows import parse_row
from sebench.judges.llm import replies
from sebench.questions.ratings import EVENTS
from sebench.rules import emotion, paralinguistic, style
from sebench.rules.case import Case
from sebench.run.records import DatasetRow
from sebench.run.results import Item

RULES = {"emotion": emotion, "style": style, "paralinguistic": paralinguistic}
REMOVE_COUGH = {"type": "paralinguistic", "operation": "remove", "event": "cough"}


def case_of(row, reply, output="output"):
    sample = parse_row({"sample_id": "x", "audio_path": "x.wav", "transcript": " Good morning. ", **row})
    return Case(sample, output, "source", None, None, lambda question: replies.from_json(question, reply))


def verdict(anchor, reply, output="output"):
    case = case_of({"task": f"{anchor['type']}_editing", "anchor": anchor}, reply, output)
    rule, [typed] = RULES[anchor["type"]], case.sample.edits
    assert rule.corrected(case, typed) == rule.official(case, typed)
    return rule.corrected(case, typed)


@pytest.mark.parametrize(("heard", "passed"), [("fearful", True), ("Fear", True), ("sad", False)])
def test_the_emotion_heard_must_be_the_target(heard, passed):
    result = verdict({"type": "emotion", "target_emotion": "fear"}, {"predicted_emotion": heard, "rationale": "Shaky."})
    assert result.passed is passed
    assert result.measures["judge_rationale"].value == "Shaky."


def test_the_emotion_question_is_blind_and_carries_the_edited_words():
    content = {"type": "content", "edit_type": "replace", "transcript_target": "Good night."}
    asked = set()
    for target in ("sad", "angry"):
        components = [{"anchor": content}, {"anchor": {"type": "emotion", "target_emotion": target}}]
        case = case_of({"task": "compositional_editing", "components": components}, {})
        asked.update(Item(case.sample, DatasetRow({}, case.source), case.output).judgments())
    assert [question.transcript for question in asked] == ["Good night."]


@pytest.mark.parametrize(
    ("score", "flag", "passed"), [(3, True, True), (3, None, True), (4, False, False), (2, True, False), (4, 0, False)]
)
def test_style_needs_three_and_no_denial(score, flag, passed):
    reply = {"target_style_score": score, "target_style_success": flag}
    assert verdict({"type": "style", "target_style": "dramatic"}, reply).passed is passed


@pytest.mark.parametrize("score", range(4))
def test_an_event_is_added_from_two_and_removed_up_to_one(score):
    reply = {"event_scores": dict.fromkeys(EVENTS, 3 - score) | {"cough": score}}
    assert verdict(REMOVE_COUGH | {"operation": "add"}, reply).passed is (score in (2, 3))
    assert verdict(REMOVE_COUGH, reply).passed is (score in (0, 1))


def test_an_empty_reply_cannot_pass_a_removal():
    with pytest.raises(replies.BadReplyError):
        verdict(REMOVE_COUGH, {})


def test_a_pass_by_an_unchanged_copy_says_so():
    reply = {"event_scores": dict.fromkeys(EVENTS, 0)}
    assert "unchanged_copy" not in verdict(REMOVE_COUGH, reply).measures
    copy = verdict(REMOVE_COUGH, reply, output="source")
    assert copy.measures["unchanged_copy"].value is True
    assert "unchanged copy" in copy.reason
