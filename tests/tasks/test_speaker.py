import numpy as np
import pytest

from sebench.measures.measure import Measure
from sebench.measures.voice import CompareVoices, Likeness
from sebench.tasks import speaker
from tests.support import MemoryLab

ROW = {"transcript": "hello", "anchor": {"type": "speaker", "reference_wav": "reference.wav"}}


class Fixed:
    def __init__(self, answer):
        self.measure = lambda question, lab: answer


@pytest.mark.parametrize(
    ("cosine", "threshold", "corrected", "official"),
    [(0.5, 0.5, True, True), (0.4999, 0.5, False, False), (0.46, 0.45, True, True), (None, 0.5, False, None)],
)
def test_the_output_must_reach_the_cards_threshold_against_the_reference(cosine, threshold, corrected, official):
    lab = MemoryLab({"speaker": Fixed(Likeness(cosine, threshold))})
    case = lab.case(ROW, *np.eye(3))
    anchor = case.sample.anchors[0]
    assert speaker.official(case, anchor).passed is official
    assert speaker.corrected(case, anchor).passed is corrected
    assert speaker.corrected(case, anchor).measures == {"speaker_similarity": Measure(cosine, low=threshold)}
    assert list(lab.answers) == speaker.needs(case, anchor) == [CompareVoices(case.output, case.reference)]
