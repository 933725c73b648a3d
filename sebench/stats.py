"""95% intervals and paired tests that allow for rows sharing a source recording."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

Z_95 = 1.959963984540054
ALPHA = 0.05
SEED = 0
DRAWS = 50_000
# Rows of one source are presumed to pass or fail together, with the weight of this many disagreeing rows. At 0% and
# 100% the data say nothing of that correlation, and near them little.
PRESUMED_WEIGHT = 1.0
_WORD_BITS = 64
_ROUNDING = 1e-9

Source = str
Pair = tuple[Source, bool, bool]  # the source, and the verdicts of the base run and the other


Amount = tuple[float, float]  # and its weight: a mean is the sum of the amounts over the sum of the weights


@dataclass
class PairedTest:
    pairs: int
    sources: int
    difference: float  # the other run's figure less the base run's
    p: float
    p_adjusted: float  # by Holm's method; until `adjust`, the same as p

    @property
    def significant(self) -> bool:
        return self.p_adjusted <= ALPHA


@dataclass
class Difference(PairedTest):
    base_rate: float
    rate: float
    interval: tuple[float, float]  # 95%, for this difference alone
    gained: int  # failed in the base run, passes in the other
    lost: int


@dataclass
class MeanDifference(PairedTest):
    base_mean: float
    mean: float
    interval: tuple[float, float] | None  # None for a single source


def share_interval(rows: Sequence[tuple[Source, bool]]) -> tuple[float, float]:
    """Wilson's interval, at the number of independent rows that the data are worth."""
    sizes, passes = Counter(source for source, _ in rows), Counter(source for source, passed in rows if passed)
    total = sizes.total()
    share = passes.total() / total
    residuals = ((size, passes.get(source, 0) - share * size) for source, size in sizes.items())
    worth = total / _design_effect(residuals, total, total * share * (1 - share))
    pull = Z_95**2 / worth
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(0.0, centre - half), min(1.0, centre + half)


def difference(strata: Sequence[Sequence[Pair]], draws: int = DRAWS) -> Difference:
    """Each stratum (a task) weighs the same. The interval is Bonett and Price's, at the pairs' effective number."""
    total = sum(map(len, strata))
    sizes, changes, residuals = (defaultdict[Source, float](float) for _ in range(3))
    base_rate = rate = squares = weight_squares = 0.0
    gained = lost = 0
    for pairs in strata:
        weight = total / len(strata) / len(pairs)  # 1 on average
        up = sum(after > before for _, before, after in pairs)
        down = sum(after < before for _, before, after in pairs)
        mean = (up - down) / len(pairs)
        for source, before, after in pairs:
            sizes[source] += 1
            changes[source] += weight * (after - before)
            residuals[source] += weight * (after - before - mean)
        gained, lost = gained + up, lost + down
        base_rate += sum(before for _, before, _ in pairs) / len(pairs) / len(strata)
        rate += sum(after for _, _, after in pairs) / len(pairs) / len(strata)
        squares += weight**2 * (up + down - len(pairs) * mean**2)
        weight_squares += weight**2 * len(pairs)
    effect = _design_effect(zip(sizes.values(), residuals.values(), strict=True), total, squares)
    base_rate, rate = round(base_rate, 12), round(rate, 12)  # or seven sevenths would show as 99.9%
    change = round(rate - base_rate, 12) + 0.0
    interval = _difference_interval(change, squares / weight_squares, total**2 / weight_squares / effect)
    p = _sign_flip_p(list(changes.values()), draws)
    return Difference(total, len(sizes), change, p, p, base_rate, rate, interval, gained, lost)


def mean_interval(rows: Sequence[tuple[Source, Amount]]) -> tuple[float, tuple[float, float] | None]:
    """The mean and Student's interval, with each source as one observation."""
    mean, pulls = _mean_and_pulls(rows)
    return mean, _t_interval(mean, list(pulls.values()))


def mean_difference(rows: Sequence[tuple[Source, Amount, Amount]]) -> MeanDifference:
    """The paired t-test, with each source as one observation. On a few sources, no sign-flip test could reject."""
    base_mean, before = _mean_and_pulls([(source, amount) for source, amount, _ in rows])
    mean, after = _mean_and_pulls([(source, amount) for source, _, amount in rows])
    change, pulls = round(mean - base_mean, 12) + 0.0, [after[source] - before[source] for source in before]
    if len(pulls) < 2 or not change:
        p = 1.0
    elif (error := _standard_error(pulls)) < _ROUNDING:  # every source moved alike, so only their signs are evidence
        p = 2.0 ** (1 - len(pulls))
    else:
        p = _t_p(abs(change) / error, len(pulls) - 1)
    return MeanDifference(len(rows), len(pulls), change, p, p, base_mean, mean, _t_interval(change, pulls))


def adjust(tests: Sequence[PairedTest], weights: Sequence[float]) -> None:
    for test, adjusted in zip(tests, holm([test.p for test in tests], weights), strict=True):
        test.p_adjusted = adjusted


def holm(p_values: Sequence[float], weights: Sequence[float]) -> list[float]:
    """Weighted: each test has its share of the error rate, and passes it on to the rest once it is rejected."""
    adjusted, floor, remaining = [1.0] * len(p_values), 0.0, math.fsum(weights)
    for index in sorted(range(len(p_values)), key=lambda index: p_values[index] / weights[index]):
        adjusted[index] = floor = max(floor, min(1.0, p_values[index] * max(1.0, remaining / weights[index])))
        remaining -= weights[index]
    return adjusted


def _design_effect(sources: Iterable[tuple[float, float]], total: float, row_squares: float) -> float:
    """How many times sharing sources inflates the variance of a mean; never under 1.

    Each source gives its number of rows and the sum of their residuals. `row_squares` sums the rows' squared residuals.
    """
    source_squares = mean_size = 0.0
    for size, residual in sources:
        if size >= total:
            return total
        source_squares += residual * residual / (1 - size / total)  # a source pulls the mean towards itself
        mean_size += size * size / total
    independent = row_squares * total / (total - 1)
    return max(1.0, (source_squares + PRESUMED_WEIGHT * mean_size) / (independent + PRESUMED_WEIGHT))


def _difference_interval(change: float, variance: float, worth: float) -> tuple[float, float]:
    """One imagined flip each way keeps it from collapsing when few samples differ."""
    centre = change * worth / (worth + 2)
    flips = ((variance + change**2) * worth + 2) / (worth + 2)
    half = Z_95 * math.sqrt((flips - centre**2) / (worth + 2))
    return max(-1.0, min(centre - half, change)), min(1.0, max(centre + half, change))


def _sign_flip_p(changes: list[float], draws: int) -> float:
    """If the systems are alike, each source's net change is as likely to have had the other sign."""
    observed = abs(math.fsum(changes))
    if observed < _ROUNDING:
        return 1.0
    bits, totals = np.random.PCG64(SEED), np.zeros(draws)
    for size, count in sorted(Counter(round(abs(change), 12) for change in changes).items()):
        for start in range(0, count if size else 0, _WORD_BITS):  # one random word tosses 64 coins
            coins = min(_WORD_BITS, count - start)
            heads = np.bitwise_count(bits.random_raw(draws) >> np.uint64(_WORD_BITS - coins))
            totals += (2 * size) * heads - size * coins
    return (1 + int(np.count_nonzero(np.abs(totals) >= observed * (1 - _ROUNDING)))) / (1 + draws)


def _mean_and_pulls(rows: Sequence[tuple[Source, Amount]]) -> tuple[float, dict[Source, float]]:
    """With how far each source pulls the mean."""
    total = math.fsum(weight for _, (_, weight) in rows)
    mean = math.fsum(amount for _, (amount, _) in rows) / total
    pulls = defaultdict[Source, float](float)
    for source, (amount, weight) in rows:
        pulls[source] += (amount - mean * weight) / total
    return mean, pulls


def _standard_error(pulls: Sequence[float]) -> float:
    return math.sqrt(math.fsum(pull**2 for pull in pulls) * len(pulls) / (len(pulls) - 1))


def _t_interval(centre: float, pulls: Sequence[float]) -> tuple[float, float] | None:
    if len(pulls) < 2:
        return None
    half = _t_95(len(pulls) - 1) * _standard_error(pulls)
    return centre - half, centre + half


def _t_p(t: float, freedom: int) -> float:
    """Two-sided, by the finite series for whole degrees of freedom. SciPy would add a third of a second to a run."""
    angle, odd = math.atan(t / math.sqrt(freedom)), freedom % 2
    steps = np.arange(2 + odd, freedom - 1, 2)
    series = 1 + float(np.cumprod(math.cos(angle) ** 2 * (steps - 1) / steps).sum())
    if odd:
        return max(0.0, 1 - (angle + (freedom > 1) * math.sin(angle) * math.cos(angle) * series) * 2 / math.pi)
    return max(0.0, 1 - math.sin(angle) * series)


@cache
def _t_95(freedom: int) -> float:
    millionths = range(13_000_000)  # the quantile is largest, 12.7, at one degree of freedom
    return bisect_left(millionths, True, key=lambda t: _t_p(t / 1e6, freedom) <= ALPHA) / 1e6
