"""How figures and users' text are written for people."""

import math
import re
from collections.abc import Iterable
from textwrap import fill

from sebench.benchmarks.samples import short_name
from sebench.phrases import listed
from sebench.run.means import MEANS
from sebench.run.records import Mean, Rate, Rates

NO_VALUE = "–"
NOT_MEASURED = "Precise and the means were not measured, as an earlier sebench scored this run."
LANGUAGE_NAMES = {"en": "English", "zh": "Mandarin"}
AT_MOST = "≤"
ALL = "all"  # the value of a field in the record of a whole task
_HEADING_WIDTH = 11
# The official evaluator's codes, which a run keeps as they are.
_CODES = {
    "replace_target_present_original_absent": "the new words and not the old",
    "replace_target_present=True;original_absent=False": "the new words, but the old ones too",
    "replace_target_present=False;original_absent=False": "the old words and not the new",
    "replace_target_present=False;original_absent=True": "neither the new words nor the old",
    "insert_target_present_after_anchor": "the new words in their place",
    "insert_target_present=True;after_before_target=False": "the new words, but not in their place",
    "insert_target_present=False;after_before_target=False": "no sign of the new words",
    "insert_target_present": "the new words",
    "insert_target_absent": "no sign of the new words",
    "delete_original_present": "the words that should have gone",
    "delete_original_absent": "no sign of the deleted words",
    "delete_missing_edit_original": "nothing, as the row names no words to delete",
    "insert_missing_edit_target": "nothing, as the row names no new words",
    "replace_missing_edit_target": "nothing, as the row names no new words",
}
_CODE = re.compile("|".join(_CODES))
_SIGN_OF_ZERO = re.compile(r"(?<![\w.])[-+](?=0(?:\.0+)?(?!\.?\d))")


def prose(text: str) -> str:
    """With the official evaluator's codes in words, and no sign on a zero."""
    return _SIGN_OF_ZERO.sub("", _CODE.sub(lambda found: _CODES[found[0]], text))


def percent(share: float | None) -> str:
    """One decimal; 0.0 and 100.0 are kept for none and all."""
    if share is None:
        return NO_VALUE
    return f"{min(max(100 * share, 0.1), 99.9) if 0 < share < 1 else 100 * share:.1f}"


def rate_text(rate: Rate) -> str:
    """The rate, or its bounds in whole points while samples are unscored."""
    return _outwards(rate.bounds) if rate.rate is None and rate.bounds else percent(rate.rate)


def is_ceiling(rates: Rates) -> bool:
    """Whether Precise lacks the verdicts on some aspect."""
    return any(rate.unscored for rate in (rates.kept or {}).values())


def precise_text(rates: Rates) -> str:
    if not rates.precise:
        return NO_VALUE
    if rates.precise.unscored and rates.precise.bounds and is_ceiling(rates):
        return AT_MOST + percent(rates.precise.bounds[1])
    return rate_text(rates.precise)


def interval_text(rate: Rate, whole_points: bool = False) -> str:
    """Empty while samples are unscored, when the bounds say more."""
    if rate.rate is None or rate.interval is None:
        return ""
    return _outwards(rate.interval) if whole_points else "–".join(f"{100 * end:.1f}" for end in rate.interval)


def measure_text(name: str, value: float, signed: bool = False) -> str:
    unit = MEANS[name].unit
    shown, decimals = (100 * value, 1) if unit == "%" else (value, 2 if unit else 3)
    return prose(f"{shown:{'+' * signed}.{decimals}f}")


def mean_text(name: str, mean: Mean | None) -> str:
    if mean is None:
        return NO_VALUE
    margin = f"±{measure_text(name, mean.interval[1] - mean.value)}" if mean.interval else ""
    return measure_text(name, mean.value) + margin


def measure_label(name: str) -> str:
    """Its arrow points the better way."""
    averaged = MEANS[name]
    return averaged.label + f" ({averaged.unit})" * bool(averaged.unit) + ("↑" if averaged.higher_is_better else "↓")


def heading(label: str) -> str:
    return fill(label, _HEADING_WIDTH, break_long_words=False)


def points(difference: float) -> str:
    return prose(f"{100 * difference:+.1f}")


def p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else "1" if p == 1 else f"{p:.3f}"


def task_list(tasks: Iterable[str]) -> str:
    return listed(map(short_name, tasks))


def labelled_signatures(signatures: dict[str, str]) -> list[tuple[str, str]]:
    """Runs that were scored alike share one."""
    if len(set(signatures.values())) == 1:
        return [("Signature", next(iter(signatures.values())))]
    return [(f"Signature of {name}", signature) for name, signature in signatures.items()]


def _outwards(ends: tuple[float, float]) -> str:
    low, high = (round(100 * end, 4) for end in ends)
    return f"{math.floor(low)}–{math.ceil(high)}"
