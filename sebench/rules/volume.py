"""Volume: the speech must be at least 1 dB louder or quieter than the source's, or near the asked amount.

The official code has no such edit, so its column checks the direction alone, as it does for speed and pitch.
"""

from sebench.benchmarks.edits import VolumeEdit
from sebench.questions.prosody import CompareLevel
from sebench.questions.question import Measure
from sebench.rules.amounts import tolerated
from sebench.rules.case import Case, Verdict

LEAST_DB = 1.0
LEAST_TOLERANCE_DB = 0.3


def corrected(case: Case, edit: VolumeEdit) -> Verdict:
    if edit.decibels is None:
        return official(case, edit)
    low, high = (round(bound, 2) for bound in tolerated(edit.decibels, LEAST_TOLERANCE_DB))
    return _decide(case, low, high, f"{edit.decibels:+g} dB needs {low:+g} to {high:+g}")


def official(case: Case, edit: VolumeEdit) -> Verdict:
    if edit.direction == "louder":
        return _decide(case, LEAST_DB, None, f"louder needs +{LEAST_DB:g} or more")
    return _decide(case, None, -LEAST_DB, f"quieter needs -{LEAST_DB:g} or less")


def _decide(case: Case, low: float | None, high: float | None, needed: str) -> Verdict:
    change = case.ask(CompareLevel(case.source, case.output)).decibels
    measure = Measure(change, low, high, "dB")
    if change is None:
        reason = "The output holds too little of the source's speech to compare their level."
        return Verdict(False, reason, {"level_change": measure})
    reason = f"The level of the speech changed by {change:+.1f} dB, and {needed}."
    return Verdict(measure.missed_bound is None, reason, {"level_change": measure})
