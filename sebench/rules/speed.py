"""Speed: the output must take at least 5% less time than the source, or 5% more.

Official: the time is the length of the file.
Corrected: it is the time taken over the speech that both hold, so that silence, a reverb tail or changed words
neither earn nor cost the edit. A table's row may ask for a factor, which must then be met.
"""

from math import exp, log

from sebench.benchmarks.edits import SpeedEdit
from sebench.questions.prosody import CompareTiming
from sebench.questions.question import Measure
from sebench.rules.amounts import tolerated
from sebench.rules.case import Case, Verdict

FASTER, SLOWER = 0.95, 1.05
LEAST_TOLERANCE = 0.015


def corrected(case: Case, edit: SpeedEdit) -> Verdict:
    ratio = case.ask(CompareTiming(case.source, case.output)).speech_ratio
    if ratio is None:
        return Verdict(
            False,
            "The output holds too little of the source's speech to compare their speed.",
            {"speech_duration_ratio": Measure(None, *_passing(edit))},
        )
    if edit.factor:
        low, high = (round(exp(bound), 3) for bound in tolerated(log(edit.factor), LEAST_TOLERANCE))
        measure = Measure(round(1 / ratio, 3), low, high)
        needed = f"{edit.factor:g} needs {low:g} to {high:g}"
        reason = f"The speech runs at {measure.value:g} times the source's speed, and {needed}."
        return Verdict(measure.missed_bound is None, reason, {"speed_factor": measure})
    return _decide("speech", "speech_duration_ratio", ratio, edit, {})


def official(case: Case, edit: SpeedEdit) -> Verdict:
    timing = case.ask(CompareTiming(case.source, case.output))
    lengths = {
        "input_duration": Measure(round(timing.source_seconds, 4), unit="s"),
        "output_duration": Measure(round(timing.output_seconds, 4), unit="s"),
    }
    return _decide("file", "duration_ratio", timing.output_seconds / timing.source_seconds, edit, lengths)


def _passing(edit: SpeedEdit) -> tuple[float | None, float | None]:
    return (None, FASTER) if edit.direction == "faster" else (SLOWER, None)


def _decide(what: str, name: str, ratio: float, edit: SpeedEdit, more: dict[str, Measure]) -> Verdict:
    if edit.direction == "faster":
        passed, needed, measure = ratio <= FASTER, f"{FASTER} or less", Measure(round(ratio, 4), high=FASTER)
    else:
        passed, needed, measure = ratio >= SLOWER, f"{SLOWER} or more", Measure(round(ratio, 4), low=SLOWER)
    reason = f"The {what} lasts {ratio:.3f} times as long as the source's, and {edit.direction} needs {needed}."
    return Verdict(passed, reason, {name: measure} | more)
