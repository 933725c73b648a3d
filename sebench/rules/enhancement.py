"""Enhancement: DNSMOS must rate the output above the source, both overall (OVRL) and for its background (BAK).

Official: any gain passes, on the clips as they stand and on windows that skip most of what follows 15 s.
Corrected: the gaps in the speech must have become quieter by `LEAST_REMOVED_DB`, because DNSMOS alone moves by over
half a point on a copy that is only delayed, padded or re-encoded. So must what lies under the words, which muting
the pauses leaves as it was. Both clips are then rated in full, at one level and bandwidth, and each gain must reach
`LEAST_GAIN`.
"""

from msgspec.structs import asdict

from sebench.benchmarks.edits import EnhancementEdit
from sebench.questions.acoustics import FindRemoval, MeasureLevelledQuality, MeasureQuality, Quality
from sebench.questions.question import Measure
from sebench.rules.case import Case, Verdict

LEAST_REMOVED_DB = 0.35
LEAST_UNDER_SPEECH_DB = 0.3
LEAST_GAIN = 0.02
OFFICIAL_LEAST_GAIN = 0.0001  # any gain, in scores rounded to four places
GATES = ("ovrl", "bak")


def corrected(case: Case, edit: EnhancementEdit) -> Verdict:
    removal = case.ask(FindRemoval(case.source, case.output))
    measures = {"background_removed": Measure(removal.removed_db, low=LEAST_REMOVED_DB, unit="dB")}
    if removal.removed_db < LEAST_REMOVED_DB:
        fall = f"the gaps in the speech got {removal.removed_db:g} dB quieter, and {LEAST_REMOVED_DB:g} is needed"
        return Verdict(False, f"No noise or reverberation was removed: {fall}.", measures)
    under = removal.under_speech_db
    measures["removed_under_speech"] = Measure(under, low=LEAST_UNDER_SPEECH_DB, unit="dB")
    if under < LEAST_UNDER_SPEECH_DB:
        fall = f"what lies under the words fell by {under:g} dB, and {LEAST_UNDER_SPEECH_DB:g} is needed"
        return Verdict(False, f"Only the pauses got quieter: {fall}.", measures)
    before, after = (case.ask(MeasureLevelledQuality(audio, removal.band_hz)) for audio in (case.source, case.output))
    verdict = _compare(before, after, "levelled_dnsmos", LEAST_GAIN)
    measures["compared_band"] = Measure(removal.band_hz, unit="Hz")
    return Verdict(verdict.passed, verdict.reason, verdict.measures | measures)


def official(case: Case, edit: EnhancementEdit) -> Verdict:
    return _compare(
        case.ask(MeasureQuality(case.source)), case.ask(MeasureQuality(case.output)), "dnsmos", OFFICIAL_LEAST_GAIN
    )


def _compare(before: Quality, after: Quality, prefix: str, least: float) -> Verdict:
    measures, gains = {}, {}
    for scale, score in asdict(after).items():
        gains[scale] = round(score - getattr(before, scale), 4)
        measures[f"{prefix}_{scale}"] = Measure(score)
        measures[f"source_{prefix}_{scale}"] = Measure(getattr(before, scale))
        measures[f"{prefix}_{scale}_gain"] = Measure(gains[scale], low=least if scale in GATES else None)
    change = f"DNSMOS changed by {gains['ovrl']:+g} overall and {gains['bak']:+g} for the background"
    passed = all(gains[scale] >= least for scale in GATES)
    return Verdict(passed, f"{change}." if passed else f"{change}; both must rise by {least:g} or more.", measures)
