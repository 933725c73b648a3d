"""Reverb transfer: the RT60 that the output adds to the source must lie in the requested range, give or take 20%.

Official: RT60 comes from deconvolving the output by the source, sample by sample.
Corrected: it comes from a room fitted to the aligned band envelopes. Resynthesis alone blurs those like a very small
room, so there must also be a sign of a real one: its spectral ripple, or a tail longer than that blur which explains
the output clearly better than no room does.
"""

from typing import Any

from sebench.dataset.samples import AcousticAnchor
from sebench.measures.acoustics import Deconvolve, FitRoom
from sebench.measures.measure import Measure
from sebench.measures.question import Question
from sebench.tasks.case import Case, Verdict

TOLERANCE = 0.2
LEAST_RIPPLE = 1.5
LEAST_EXPLAINED = 0.1
LONGEST_BLUR = 0.09  # seconds of RT60


def needs(case: Case) -> list[Question[Any]]:
    return [FitRoom(case.source, case.output), Deconvolve(case.source, case.output)]


def corrected(case: Case, anchor: AcousticAnchor) -> Verdict:
    room, (low, high) = case.ask(FitRoom(case.source, case.output)), _tolerated(anchor)
    rings = room.explained >= LEAST_EXPLAINED and room.rt60 > LONGEST_BLUR
    measures = {
        "rt60_fitted": Measure(room.rt60, low, high, "s"),
        "room_explains": Measure(room.explained),
        "room_ripple": Measure(room.ripple, low=None if rings else LEAST_RIPPLE, unit="dB²"),
    }
    if not rings and room.ripple < LEAST_RIPPLE:
        return Verdict(False, "The output shows no room that the source lacks.", measures)
    return _in_range(room.rt60, low, high, measures)


def official(case: Case, anchor: AcousticAnchor) -> Verdict:
    rt60, (low, high) = case.ask(Deconvolve(case.source, case.output)).rt60, _tolerated(anchor)
    if rt60 is None:
        return Verdict(None, "The official estimator finds no impulse response, and drops the sample as an error.")
    return _in_range(rt60, low, high, {"rt60_measured": Measure(round(rt60, 4), low, high, "s")})


def _tolerated(anchor: AcousticAnchor) -> tuple[float, float]:
    assert anchor.rt60_target_range is not None  # checked when the row is read
    low, high = anchor.rt60_target_range
    return round(low * (1 - TOLERANCE), 6), round(high * (1 + TOLERANCE), 6)


def _in_range(rt60: float, low: float, high: float, measures: dict[str, Measure]) -> Verdict:
    passed = low <= rt60 <= high
    return Verdict(
        passed, f"RT60 is {rt60:.3f} s, {'within' if passed else 'outside'} {low:g} to {high:g} s.", measures
    )
