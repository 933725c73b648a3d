from dataclasses import replace

import numpy as np
import pytest

from sebench.questions.question import Measure
from sebench.questions.voice import CompareSpokenVoice, CompareVoices, Similarity
from sebench.rules import speaker
from tools.fixtures.context import MemoryContext

ROW = {"transcript": "hello", "anchor": {"type": "speaker", "reference_wav": "reference.wav"}}


class Fixed:
    def __init__(self, answer):
        self.measure = lambda question, context: answer


@pytest.mark.parametrize(
    ("cosine", "threshold", "corrected", "official"),
    [(0.5, 0.5, True, True), (0.4999, 0.5, False, False), (0.46, 0.45, True, True), (None, 0.5, False, False)],
)
def test_the_output_must_reach_the_cards_threshold_against_the_reference(cosine, threshold, corrected, official):
    context = MemoryContext({"speaker": Fixed(Similarity(cosine, threshold))})
    case = context.case(ROW, *np.eye(3))
    anchor = case.sample.edits[0]
    assert speaker.official(case, anchor).passed is official
    assert speaker.corrected(case, anchor).passed is corrected
    assert speaker.official(case, anchor).measures == {"speaker_similarity": Measure(cosine, low=threshold)}
    whole, spoken = context.answers
    assert whole == CompareVoices(case.output, case.reference)
    assert spoken == CompareSpokenVoice(case.source, case.output, case.reference)


@pytest.mark.parametrize(
    ("whole", "spoken", "passed"), [(0.8, 0.2, False), (0.2, 0.8, True), (0.51, 0.46, True), (0.49, 0.46, False)]
)
def test_the_voice_that_counts_is_the_one_that_says_the_words(whole, spoken, passed):
    case = MemoryContext({}).case(ROW, *np.eye(3))
    case = replace(case, ask=lambda asked: Similarity(whole if isinstance(asked, CompareVoices) else spoken, 0.5))
    verdict = speaker.corrected(case, *case.sample.edits)
    assert verdict.passed is passed is (verdict.measures["spoken_speaker_similarity"].missed_bound is None)
