"""The emotion, style and paralinguistic rules."""

import numpy as np
import pytest

from sebench.audio import RATE
from sebench.benchmarks.speecheditbench.rows import parse_row
from sebench.errors import JudgeUnavailableError
from sebench.judges.acoustic.copy import change
from sebench.judges.llm import replies
from sebench.questions.acoustics import Change, FindChange
from sebench.questions.ratings import EVENTS
from sebench.rules import emotion, paralinguistic, style
from sebench.rules.case import Case
from sebench.run.records import DatasetRow
from sebench.run.results import Item
from tests import demo_speech
from tools.demo.sounds import breath
from tools.fixtures import prosody_edits as edits
from tools.fixtures import sounds

RULES = {"emotion": emotion, "style": style, "paralinguistic": paralinguistic}
EDITED = Change(20, 20)
REMOVE_COUGH = {"type": "paralinguistic", "operation": "remove", "event": "cough"}
SAD, INTIMATE = {"type": "emotion", "target_emotion": "sad"}, {"type": "style", "target_style": "intimate"}


def case_of(row, reply, changed=EDITED):
    """With no reply, there is no judge."""

    def ask(question):
        if isinstance(question, FindChange):
            return changed
        if reply is None:
            raise JudgeUnavailableError("no judge")
        return replies.from_json(question, reply)

    sample = parse_row({"sample_id": "x", "audio_path": "x.wav", "transcript": " Good morning. ", **row})
    return Case(sample, "output", "source", None, None, ask)


def verdict(anchor, reply):
    case = case_of({"task": f"{anchor['type']}_editing", "anchor": anchor}, reply)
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


def fails_as_a_copy(anchor, source, output):
    """With no judge at hand, anything else is left undecided."""
    changed = change(*(np.asarray(clip, np.float32) for clip in (source, output)))
    case = case_of({"task": f"{anchor['type']}_editing", "anchor": anchor}, None, changed)
    try:
        found = RULES[anchor["type"]].corrected(case, *case.sample.edits)
    except JudgeUnavailableError:
        return False
    return found.passed is False and found.measures["change_from_source"].missed_bound is not None


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_source_saved_another_way_fails_without_a_judge(language):
    source = demo_speech.speech(language)
    files = [(8000,), (44_100, "MP3", "MPEG_LAYER_III"), (16_000, "OGG", "OPUS"), (22_050, "OGG", "VORBIS")]
    copies = [source, -source, sounds.quieter(source), np.pad(source, (12_345, RATE)), edits.pad(source, 0.5, 1)]
    for copy in [*copies, *(edits.saved_as(np.pad(source, (77, 0)), *file).at_16k for file in files)]:
        assert all(fails_as_a_copy(anchor, source, copy) for anchor in (SAD, INTIMATE, REMOVE_COUGH))


def test_the_official_rules_still_credit_a_copy():
    row = {"task": "paralinguistic_editing", "anchor": REMOVE_COUGH}
    case = case_of(row, {"event_scores": dict.fromkeys(EVENTS, 0)}, Change(0, 0))
    assert paralinguistic.official(case, *case.sample.edits).passed is True
    assert paralinguistic.corrected(case, *case.sample.edits).passed is False


def test_one_faint_breath_is_an_event_but_no_change_of_manner():
    speech, air = demo_speech.speech(), breath()
    without = np.pad(speech, (0, len(air)))
    breathing = np.concatenate([speech, air * speech.std() / air.std() / 20])
    assert not fails_as_a_copy(REMOVE_COUGH, without, breathing)
    assert not fails_as_a_copy(REMOVE_COUGH, breathing, without)
    assert fails_as_a_copy(SAD, without, breathing)


def test_a_slight_change_of_pitch_or_pace_goes_to_the_judge():
    source = demo_speech.speech()
    for output in edits.transpose(source, 1), edits.overlap_add(source, 1.05), np.zeros(1):
        assert not fails_as_a_copy(SAD, source, output)
