"""Speaker editing: the output is in the reference's voice.

The cosine between two speaker embeddings, to four places, must reach the threshold of the judge's card (0.50 for
CAM++, the figure that the paper uses with its own model). One is the reference's.

Official: the other is that of the whole output.
Corrected: it is that of the moments in which the output says the source's words, so added speech earns nothing.
If the whole output reaches the threshold, they may fall short of it by `WORDS_SLACK`.

An output that has no embedding, being too short or without sound, fails. The official model embeds even silence,
far from any voice.
"""

from sebench.benchmarks.edits import SpeakerEdit
from sebench.questions.question import AudioId, Measure
from sebench.questions.voice import CompareSpokenVoice, CompareVoices, Similarity
from sebench.rules.case import Case, Verdict

WORDS_SLACK = 0.05  # the words alone are less sound than the clip, and embed a little less surely


def corrected(case: Case, edit: SpeakerEdit) -> Verdict:
    likeness = case.ask(CompareSpokenVoice(case.source, case.output, _reference(case)))
    if official(case, edit).passed:
        likeness = Similarity(likeness.cosine, round(likeness.threshold - WORDS_SLACK, 4))
    return _decide("The voice that says the words", "spoken_speaker_similarity", likeness)


def official(case: Case, edit: SpeakerEdit) -> Verdict:
    return _decide("The voice", "speaker_similarity", case.ask(CompareVoices(case.output, _reference(case))))


def _decide(voice: str, name: str, likeness: Similarity) -> Verdict:
    measures = {name: Measure(likeness.cosine, low=likeness.threshold)}
    if likeness.cosine is None:
        return Verdict(False, "The output or the reference is too short or too quiet to hold a voice.", measures)
    passed = likeness.cosine >= likeness.threshold
    figures = f"similarity {likeness.cosine:g}, where {likeness.threshold:g} is needed"
    return Verdict(passed, f"{voice} is {'' if passed else 'not '}the reference's: {figures}.", measures)


def _reference(case: Case) -> AudioId:
    assert case.reference is not None, "a row with a speaker edit has a reference"
    return case.reference
