"""Voice: the output is in the source's voice.

The cosine between speaker embeddings of the same words in both clips must reach the threshold of the judge's card
(0.50 for CAM++). Another pitch, emotion, style, room or background moves an embedding though the speaker stays, so
where the row asks for one, 80% of that threshold is enough. A source that is too short to embed has no voice to keep.
"""

from sebench.questions.question import Measure
from sebench.questions.voice import CompareVoiceWithSource
from sebench.rules.case import Case, Verdict

SHARE_BESIDE_EDIT = 0.8


def applies(case: Case) -> bool:
    return case.sample.keeps("voice")


def check(case: Case) -> Verdict:
    likeness = case.ask(CompareVoiceWithSource(case.source, case.output))
    undisturbed = case.sample.keeps("pitch") and case.sample.keeps("sound")
    least = round(likeness.threshold * (1 if undisturbed else SHARE_BESIDE_EDIT), 4)
    measures = {"voice_similarity": Measure(likeness.cosine, low=least)}
    if likeness.cosine is None:
        if case.ask(CompareVoiceWithSource(case.source, case.source)).cosine is None:
            return Verdict(True, "The source holds too little speech to have a voice.")
        return Verdict(False, "The output is too short or too quiet to hold the source's voice.", measures)
    passed = likeness.cosine >= least
    figures = f"similarity {likeness.cosine:g}, where {least:g} is needed"
    return Verdict(passed, f"The voice is {'' if passed else 'not '}the source's: {figures}.", measures)
