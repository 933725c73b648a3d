"""How figures and users' text are written for people."""

import math
from collections.abc import Iterable

from sebench.benchmarks.samples import short_name
from sebench.phrases import listed
from sebench.run.records import Rate

NO_VALUE = "–"
ALL = "all"  # the value of a field in the record of a whole task


def percent(share: float | None) -> str:
    """One decimal; 0.0 and 100.0 are kept for none and all."""
    if share is None:
        return NO_VALUE
    return f"{min(max(100 * share, 0.1), 99.9) if 0 < share < 1 else 100 * share:.1f}"


def rate_text(rate: Rate) -> str:
    """The rate, or its bounds in whole points while samples are unscored."""
    if rate.rate is not None or rate.bounds is None:
        return percent(rate.rate)
    low, high = (round(100 * bound, 4) for bound in rate.bounds)
    return f"{math.floor(low)}–{math.ceil(high)}"


def interval_text(rate: Rate) -> str:
    """Empty while samples are unscored, when the bounds say more."""
    return "" if rate.rate is None or rate.interval is None else "–".join(f"{100 * end:.1f}" for end in rate.interval)


def points(difference: float) -> str:
    return f"{100 * difference:+.1f}" if difference else "0.0"


def p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else "1" if p == 1 else f"{p:.3f}"


def task_list(tasks: Iterable[str]) -> str:
    return listed(map(short_name, tasks))


def labelled_signatures(signatures: dict[str, str]) -> list[tuple[str, str]]:
    """Runs that were scored alike share one."""
    if len(set(signatures.values())) == 1:
        return [("Signature", next(iter(signatures.values())))]
    return [(f"Signature of {name}", signature) for name, signature in signatures.items()]
