"""Reverb transfer: the RT60 that the output adds to the source must lie in the requested range, give or take 20%.

Official: RT60 comes from deconvolving the output by the source, sample by sample.
Corrected: it comes from a room fitted to the aligned band envelopes, if that room rings longer than the blur of
resynthesis and explains the output clearly better than no room does. Failing that, the output must have gained a
room's spectral ripple, whose fineness then caps the estimate.
"""

from sebench.benchmarks.edits import RoomEdit
from sebench.questions.acoustics import Deconvolve, FitRoom, Room
from sebench.questions.question import Measure
from sebench.rules.case import Case, Verdict

TOLERANCE = 0.2
LEAST_RIPPLE = 2.0
LONGEST_BLUR = 0.09  # seconds of RT60
SHORT_TAIL = 0.2
LEAST_EXPLAINED = 0.1
LEAST_EXPLAINED_IN_DOUBT = 0.15


def corrected(case: Case, edit: RoomEdit) -> Verdict:
    room, (low, high) = case.ask(FitRoom(case.source, case.output)), _tolerated(edit)
    measures = {
        "room_explains": Measure(room.explained, low=_least_explained(room) if _rings(room) else None),
        "room_ripple": Measure(room.ripple, low=None if _rings(room) else LEAST_RIPPLE, unit="dB²"),
    }
    rt60 = added_rt60(room)
    if rt60 is None:
        return Verdict(False, "No room was added: the output has neither a room's tail nor its ripple.", measures)
    return _in_range(rt60, low, high, {"rt60_fitted": Measure(rt60, low, high, "s")} | measures)


def official(case: Case, edit: RoomEdit) -> Verdict:
    rt60, (low, high) = case.ask(Deconvolve(case.source, case.output)).rt60, _tolerated(edit)
    if rt60 is None:
        return Verdict(None, "The official estimator finds no impulse response, and drops the sample as an error.")
    return _in_range(rt60, low, high, {"rt60_measured": Measure(round(rt60, 4), low, high, "s")})


def added_rt60(room: Room) -> float | None:
    """The corrected estimate, or None where there is no sign of a room."""
    if _rings(room):
        return room.rt60
    return min(room.rt60, room.ripple_rt60) if room.ripple >= LEAST_RIPPLE else None


def _rings(room: Room) -> bool:
    return room.explained >= _least_explained(room) and room.rt60 > LONGEST_BLUR


def _least_explained(room: Room) -> float:
    """A dry take with drawn-out syllables looks a little like a long tail, but has no ripple."""
    in_doubt = room.rt60 > SHORT_TAIL and room.ripple < LEAST_RIPPLE
    return LEAST_EXPLAINED_IN_DOUBT if in_doubt else LEAST_EXPLAINED


def _tolerated(edit: RoomEdit) -> tuple[float, float]:
    low, high = edit.rt60_range
    return round(low * (1 - TOLERANCE), 6), round(high * (1 + TOLERANCE), 6)


def _in_range(rt60: float, low: float, high: float, measures: dict[str, Measure]) -> Verdict:
    passed = low <= rt60 <= high
    return Verdict(
        passed, f"RT60 is {rt60:.3f} s, {'within' if passed else 'outside'} {low:g} to {high:g} s.", measures
    )
