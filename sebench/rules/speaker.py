"""Speaker editing: the output is in the reference's voice.

Under both rule sets, the cosine between the two clips' speaker embeddings, to four places, must reach the threshold
of the judge's card (0.50 for CAM++, the figure that the paper uses with its own model).

An output that has no embedding, being too short or without sound, fails. The official model embeds even silence,
far from any voice.
"""

from sebench.benchmarks.edits import SpeakerEdit
from sebench.questions.question import Measure
from sebench.questions.voice import CompareVoices
from sebench.rules.case import Case, Verdict


def corrected(case: Case, edit: SpeakerEdit) -> Verdict:
    likeness = case.ask(_question(case))
    measures = {"speaker_similarity": Measure(likeness.cosine, low=likeness.threshold)}
    if likeness.cosine is None:
        return Verdict(False, "The output or the reference is too short or too quiet to hold a voice.", measures)
    passed = likeness.cosine >= likeness.threshold
    figures = f"similarity {likeness.cosine:g}, where {likeness.threshold:g} is needed"
    return Verdict(passed, f"The voice is {'' if passed else 'not '}the reference's: {figures}.", measures)


official = corrected


def _question(case: Case) -> CompareVoices:
    assert case.reference is not None, "a row with a speaker edit has a reference"
    return CompareVoices(case.output, case.reference)
