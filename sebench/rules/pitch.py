"""Pitch: the voice must move by at least 0.3 semitone in the direction asked, or by the amount asked.

Official: the shift is that between the two files' median F0, and a file with no voiced frame is dropped as an error.
Another tracker might find a voice in any sound, so here an output is dropped only if it holds none, and else fails.
Corrected: it is the typical shift between matching voiced moments of the speech, and an output with no voice fails.
"""

from math import log2

from sebench.benchmarks.edits import PitchEdit
from sebench.questions.prosody import ComparePitch, FilePitch, SummarisePitch
from sebench.questions.question import Measure
from sebench.questions.speech import FindActivity
from sebench.rules.amounts import tolerated
from sebench.rules.case import Case, Verdict

LEAST_SEMITONES = 0.3
LEAST_TOLERANCE = 0.15  # semitones


def corrected(case: Case, edit: PitchEdit) -> Verdict:
    shift = case.ask(ComparePitch(case.source, case.output)).semitones
    if shift is None:
        return Verdict(
            False,
            "The output voices too little of the source's speech to compare their pitch.",
            {"aligned_shift_semitone": Measure(None, *_passing(edit), "st")},
        )
    if edit.semitones:
        low, high = (round(bound, 2) for bound in tolerated(edit.semitones, LEAST_TOLERANCE))
        measure = Measure(shift + 0.0, low, high, "st")
        needed = f"{edit.semitones:+g} needs {low:+g} to {high:+g}"
        reason = f"The voice moved by {measure.value:+.2f} semitones, and {needed}."
        return Verdict(measure.missed_bound is None, reason, {"aligned_shift_semitone": measure})
    return _decide("voice", "aligned_shift_semitone", shift, edit, {})


def official(case: Case, edit: PitchEdit) -> Verdict:
    source, output = (case.ask(SummarisePitch(audio)) for audio in (case.source, case.output))
    before, after = source.median_hz, output.median_hz
    voices = _described("input", source) | _described("output", output)
    if before is not None and after is None and case.ask(FindActivity(case.output)).seconds:
        return Verdict(False, "The output has no voiced frame.", voices)
    if before is None or after is None:
        return Verdict(None, "A file has no voiced frame, so the official code drops the sample as an error.", voices)
    return _decide("median F0", "shift_semitone", 12 * log2(after / before), edit, voices)


def _passing(edit: PitchEdit) -> tuple[float | None, float | None]:
    return (LEAST_SEMITONES, None) if edit.direction == "higher" else (None, -LEAST_SEMITONES)


def _described(side: str, voice: FilePitch) -> dict[str, Measure]:
    return {
        f"{side}_f0_median": Measure(voice.median_hz and round(voice.median_hz, 4), unit="Hz"),
        f"{side}_voiced_ratio": Measure(voice.voiced_ratio),
    }


def _decide(what: str, name: str, shift: float, edit: PitchEdit, more: dict[str, Measure]) -> Verdict:
    shown = round(shift, 4) + 0.0  # never -0.0
    if edit.direction == "higher":
        passed, needed = shift >= LEAST_SEMITONES, f"+{LEAST_SEMITONES} or more"
        measure = Measure(shown, low=LEAST_SEMITONES, unit="st")
    else:
        passed, needed = shift <= -LEAST_SEMITONES, f"-{LEAST_SEMITONES} or less"
        measure = Measure(shown, high=-LEAST_SEMITONES, unit="st")
    reason = f"The {what} moved by {shown:+.2f} semitones, and {edit.direction} needs {needed}."
    return Verdict(passed, reason, {name: measure} | more)
