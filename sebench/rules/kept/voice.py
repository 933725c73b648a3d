"""Voice: the output is in the source's voice.

The cosine between speaker embeddings of the same words in both clips must reach the threshold of the judge's card
(0.50 for CAM++). Some edits move an embedding though the speaker stays, so the threshold falls by a tenth where the
row asks for another pitch, by a tenth for another room or background, and by a fifth for an emotion or a style. A
source that is too short to embed has no voice to keep.
"""

from sebench.benchmarks.edits import EmotionEdit, StyleEdit
from sebench.benchmarks.samples import Sample
from sebench.questions.question import Measure
from sebench.questions.voice import CompareVoiceWithSource
from sebench.rules.case import Case, Verdict

FOR_PITCH, FOR_SOUND, FOR_DELIVERY = 0.1, 0.1, 0.2  # shares of the threshold


def applies(case: Case) -> bool:
    return case.sample.keeps("voice")


def check(case: Case) -> Verdict:
    likeness = case.ask(CompareVoiceWithSource(case.source, case.output))
    least = round(likeness.threshold * (1 - _allowance(case.sample)), 4)
    measures = {"voice_similarity": Measure(likeness.cosine, low=least)}
    if likeness.cosine is None:
        if case.ask(CompareVoiceWithSource(case.source, case.source)).cosine is None:
            return Verdict(True, "The source holds too little speech to have a voice.")
        return Verdict(False, "The output is too short or too quiet to hold the source's voice.", measures)
    passed = likeness.cosine >= least
    figures = f"similarity {likeness.cosine:g}, where {least:g} is needed"
    return Verdict(passed, f"The voice is {'' if passed else 'not '}the source's: {figures}.", measures)


def _allowance(sample: Sample) -> float:
    delivery = sample.edit(EmotionEdit) or sample.edit(StyleEdit)
    for_speech = FOR_DELIVERY if delivery else 0 if sample.keeps("pitch") else FOR_PITCH
    return for_speech + (0 if sample.keeps("sound") else FOR_SOUND)
