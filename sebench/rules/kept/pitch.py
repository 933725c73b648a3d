"""Pitch: the voice stays within 1.5 semitones of the source's, typically, on the speech that both hold.

Speaking a sentence anew moves it by up to about a semitone. An output that leaves the source's voiced speech unvoiced
has not kept its pitch; a source with no voiced speech, such as a whisper, has none to keep.
"""

from sebench.questions.prosody import ComparePitch
from sebench.questions.question import Measure
from sebench.rules.case import Case, Verdict

MOST_SEMITONES = 1.5


def applies(case: Case) -> bool:
    return case.sample.keeps("pitch")


def check(case: Case) -> Verdict:
    shift = case.ask(ComparePitch(case.source, case.output)).semitones
    if shift is None and case.ask(ComparePitch(case.source, case.source)).semitones is None:
        return Verdict(True, "The source has too little voiced speech to have a pitch.")
    measure = Measure(None if shift is None else shift + 0.0, -MOST_SEMITONES, MOST_SEMITONES, "st")  # never -0.0
    measures = {"pitch_shift": measure}
    if shift is None:
        return Verdict(False, "The output voices too little of the source's speech to keep its pitch.", measures)
    if measure.missed_bound is None:
        return Verdict(True, f"The pitch is kept, within {abs(shift):.2f} semitones.", measures)
    return Verdict(
        False, f"The pitch was {'raised' if shift > 0 else 'lowered'} by {abs(shift):.1f} semitones.", measures
    )
