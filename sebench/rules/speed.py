"""Speed: the output must take at least 5% less time than the source, or 5% more.

Official: the time is the length of the file.
Corrected: it is the time taken over the speech that both hold, so that silence, a reverb tail or changed words
neither earn nor cost the edit.
"""

from sebench.benchmarks.edits import SpeedEdit
from sebench.questions.prosody import CompareTiming
from sebench.questions.question import Measure
from sebench.rules.case import Case, Verdict

FASTER, SLOWER = 0.95, 1.05


def corrected(case: Case, edit: SpeedEdit) -> Verdict:
    ratio = case.ask(CompareTiming(case.source, case.output)).speech_ratio
    if ratio is None:
        return Verdict(False, "The output holds too little of the source's speech to compare their speed.")
    return _decide("speech", "speech_duration_ratio", ratio, edit, {})


def official(case: Case, edit: SpeedEdit) -> Verdict:
    timing = case.ask(CompareTiming(case.source, case.output))
    lengths = {
        "input_duration": Measure(round(timing.source_seconds, 4), unit="s"),
        "output_duration": Measure(round(timing.output_seconds, 4), unit="s"),
    }
    return _decide("file", "duration_ratio", timing.output_seconds / timing.source_seconds, edit, lengths)


def _decide(what: str, name: str, ratio: float, edit: SpeedEdit, more: dict[str, Measure]) -> Verdict:
    if edit.direction == "faster":
        passed, needed, measure = ratio <= FASTER, f"{FASTER} or less", Measure(round(ratio, 4), high=FASTER)
    else:
        passed, needed, measure = ratio >= SLOWER, f"{SLOWER} or more", Measure(round(ratio, 4), low=SLOWER)
    reason = f"The {what} lasts {ratio:.3f} times as long as the source's, and {edit.direction} needs {needed}."
    return Verdict(passed, reason, {name: measure} | more)
