"""The rule, given the built-in judge's answers."""

import pytest

from sebench.benchmarks.edits import EmotionEdit, SpeakerEdit
from sebench.benchmarks.samples import Sample
from sebench.errors import JudgeUnavailableError
from sebench.questions.emotion import ClassifyEmotion, Emotions
from sebench.questions.voice import CompareVoiceWithSource, Similarity
from sebench.rules import emotion
from sebench.rules.case import Case


def judge(wanted, chances, *other_edits, has_speaker_model=True):
    """The verdict, and what the judge was asked."""
    edit, asked = EmotionEdit(wanted, "iemocap_en"), []

    def ask(question):
        if isinstance(question, CompareVoiceWithSource):
            if not has_speaker_model:
                raise JudgeUnavailableError
            return Similarity(0.8, 0.5)
        asked.append(question)
        return Emotions(chances, question.voiceprints)

    sample = Sample("id", "emotion_editing", "en", "a.wav", "Words.", (edit, *other_edits), "", {})
    return emotion.official(Case(sample, "output", "source", None, None, ask, builtin_judge=True), edit), asked


@pytest.mark.parametrize(("chance", "passed"), [(0.34, True), (0.3399, False)])
def test_the_target_needs_its_probability_even_if_another_is_likelier(chance, passed):
    verdict, asked = judge("happy", {"happy": chance, "surprise": 0.5, "sad": 0.5 - chance})
    assert verdict.passed is passed
    assert verdict.measures["emotion_probability"].value == chance
    assert verdict.measures["predicted_emotion"].value == "surprise"
    assert asked == [ClassifyEmotion("output", "source", voiceprints=True)]


def test_a_label_that_it_does_not_know_is_not_taken_for_a_near_one():
    verdict, _ = judge("excited", {"happy": 0.99, "sad": 0.01})
    assert (verdict.passed, verdict.unscored) == (None, True)
    assert "excited" in verdict.reason
    assert "emotion_probability" not in verdict.measures


def test_the_source_is_not_heard_when_the_voice_is_to_change():
    _, asked = judge("happy", {"happy": 1.0}, SpeakerEdit("voice.wav"))
    assert asked == [ClassifyEmotion("output", None, voiceprints=False)]


def test_a_verdict_says_when_there_was_no_speaker_model():
    verdict, _ = judge("happy", {"happy": 1.0}, has_speaker_model=False)
    assert verdict.passed
    assert verdict.measures["emotion_voiceprints"].value is False
    assert "no voiceprints" in verdict.reason
