"""Enhancement: DNSMOS must rate the output above the source, both overall (OVRL) and for its background (BAK).

Official: any gain passes, on the clips as they stand and on windows that skip most of what follows 15 s.
Corrected: both clips are heard in full, at one level and bandwidth and without the silence at their ends, and each
gain must reach `LEAST_GAIN`.
"""

from typing import Any

from msgspec.structs import asdict

from sebench.measures.acoustics import FindCommonBand, Quality, RateAsIs, RateLevelled
from sebench.measures.measure import Measure
from sebench.measures.question import Question
from sebench.tasks.case import Case, Verdict

LEAST_GAIN = 0.2
OFFICIAL_LEAST_GAIN = 0.0001  # any gain, in scores rounded to four places
GATES = ("ovrl", "bak")


def needs(case: Case) -> list[Question[Any]]:
    return [RateAsIs(case.source), RateAsIs(case.output), FindCommonBand(case.source, case.output)]


def corrected(case: Case) -> Verdict:
    band = case.ask(FindCommonBand(case.source, case.output)).hz
    before, after = (case.ask(RateLevelled(audio, band)) for audio in (case.source, case.output))
    verdict = _compare(before, after, "levelled_dnsmos", LEAST_GAIN)
    return Verdict(verdict.passed, verdict.reason, verdict.measures | {"compared_band": Measure(band, unit="Hz")})


def official(case: Case) -> Verdict:
    return _compare(case.ask(RateAsIs(case.source)), case.ask(RateAsIs(case.output)), "dnsmos", OFFICIAL_LEAST_GAIN)


def _compare(before: Quality, after: Quality, prefix: str, least: float) -> Verdict:
    measures, gains = {}, {}
    for scale, score in asdict(after).items():
        gains[scale] = round(score - getattr(before, scale), 4)
        measures[f"{prefix}_{scale}"] = Measure(score)
        measures[f"source_{prefix}_{scale}"] = Measure(getattr(before, scale))
        measures[f"{prefix}_{scale}_gain"] = Measure(gains[scale], low=least if scale in GATES else None)
    change = f"DNSMOS changed by {gains['ovrl']:+.2f} overall and {gains['bak']:+.2f} for the background"
    if all(gains[scale] >= least for scale in GATES):
        return Verdict(True, f"{change}.", measures)
    needed = "both must rise" if least == OFFICIAL_LEAST_GAIN else f"both must rise by {least:g}"
    return Verdict(False, f"{change}; {needed}.", measures)
