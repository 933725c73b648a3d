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
    assert speaker.corrected(case, anchor).measures == {"spoken_speaker_similarity": Measure(cosine, low=threshold)}
    assert speaker.official(case, anchor).measures == {"speaker_similarity": Measure(cosine, low=threshold)}
    whole, spoken = context.answers
    assert whole == CompareVoices(case.output, case.reference)
    assert spoken == CompareSpokenVoice(case.source, case.output, case.reference)
