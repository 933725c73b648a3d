"""Pace: the speech that both clips hold takes as long as it did, within 12% either way.

Speaking a sentence anew moves it by a few percent, and so does a stressed word. An output in which the source's
speech cannot be found has not kept its pace, unless the source itself is too short to have one.
"""

from sebench.questions.prosody import CompareTiming
from sebench.questions.question import Measure
from sebench.rules.case import Case, Verdict

SLOWEST = 1.12
FASTEST = round(1 / SLOWEST, 3)


def applies(case: Case) -> bool:
    return case.sample.keeps("pace")


def check(case: Case) -> Verdict:
    ratio = case.ask(CompareTiming(case.source, case.output)).speech_ratio
    measure = Measure(ratio, low=FASTEST, high=SLOWEST)
    measures = {"pace_ratio": measure}
    if ratio is None:
        if case.ask(CompareTiming(case.source, case.source)).speech_ratio is None:
            return Verdict(True, "The source holds too little speech to have a pace.")
        return Verdict(False, "The output holds too little of the source's speech to keep its pace.", measures)
    lasts = f"it lasts {ratio:.2f} times as long as in the source"
    if measure.missed_bound is None:
        return Verdict(True, f"The speech keeps its pace: {lasts}.", measures)
    return Verdict(False, f"The speech was {'slowed down' if ratio > 1 else 'sped up'}: {lasts}.", measures)
