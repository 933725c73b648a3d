"""Success rates, with 95% intervals that allow for rows sharing a source.

The interval is Wilson's, at the number of independent rows that the data are worth. With no shared source that is the
plain Wilson interval. While rows are unscored, it runs from the low end of "all fail" to the high end of "all pass".
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from sebench.benchmarks.samples import TASKS, Task
from sebench.options import Rules
from sebench.questions.question import AudioId, Language
from sebench.run.records import VERDICT_NAMES, DatasetRow, Rate, Rates, SampleResult, TaskRates, VerdictName

Z_95 = 1.959963984540054
DECIMALS = 6
# Rows of one source are presumed to pass or fail together, with the weight of this many disagreeing rows. At 0% and
# 100% the data say nothing of that correlation, and near them little.
PRESUMED_WEIGHT = 1.0

Scored = tuple[SampleResult, DatasetRow]
Outcome = tuple[AudioId, bool | None]  # the source, and the verdict or None for unscored


def task_rates(samples: Sequence[SampleResult], dataset: Sequence[DatasetRow], rules: Rules) -> dict[Task, TaskRates]:
    by_task = defaultdict[Task, list[Scored]](list)
    for sample, entry in zip(samples, dataset, strict=True):
        by_task[sample.task].append((sample, entry))
    return {task: _with_languages(by_task[task], rules) for task in TASKS if task in by_task}


def rates(rows: Sequence[Scored], rules: Rules) -> Rates:
    target, preservation, joint = (rate(outcomes(rows, name, rules)) for name in VERDICT_NAMES)
    composed = [row for row in rows if row[0].task == "compositional_editing"]
    return Rates(target, preservation, joint, rate(_component_outcomes(composed, rules)) if composed else None)


def outcomes(rows: Iterable[Scored], name: VerdictName, rules: Rules) -> list[Outcome]:
    """The verdicts in a rate's total. The official code leaves out its own nulls, but not those of an absent judge."""
    if rules == "corrected":
        return [(entry.source_hash, getattr(sample, name)) for sample, entry in rows]
    return [
        (entry.source_hash, verdict)
        for sample, entry in rows
        if (verdict := getattr(sample.official, name)) is not None or name in sample.official_unscored
    ]


def rate(results: Sequence[Outcome]) -> Rate:
    total = len(results)
    if not total:
        return Rate(0, 0, 0, None, None, None)
    sizes = Counter(source for source, _ in results)
    surely = Counter(source for source, verdict in results if verdict)
    passed = surely.total()
    low, high = _interval(surely, sizes)
    if unscored := sum(verdict is None for _, verdict in results):
        high = _interval(Counter(source for source, verdict in results if verdict is not False), sizes)[1]
    bounds = round(passed / total, DECIMALS), round((passed + unscored) / total, DECIMALS)
    interval = round(low, DECIMALS), round(high, DECIMALS)
    return Rate(passed, total, unscored, None if unscored else bounds[0], bounds, interval)


def design_effect(sources: Iterable[tuple[float, float]], total: float, row_squares: float) -> float:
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


def _interval(passes: Counter[AudioId], sizes: Counter[AudioId]) -> tuple[float, float]:
    total = sizes.total()
    share = passes.total() / total
    residuals = ((size, passes.get(source, 0) - share * size) for source, size in sizes.items())
    worth = total / design_effect(residuals, total, total * share * (1 - share))
    pull = Z_95**2 / worth
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(0.0, centre - half), min(1.0, centre + half)


def _with_languages(rows: list[Scored], rules: Rules) -> TaskRates:
    by_language = defaultdict[Language, list[Scored]](list)
    for row in rows:
        by_language[row[0].language].append(row)
    whole = rates(rows, rules)
    languages = {language: rates(by_language[language], rules) for language in sorted(by_language)}
    return TaskRates(whole.target, whole.preservation, whole.joint, whole.component, languages)


def _component_outcomes(rows: Iterable[Scored], rules: Rules) -> list[Outcome]:
    found: list[Outcome] = []
    for sample, entry in rows:
        if rules == "corrected":  # a row that never reached its components gives each its own verdict
            verdicts = [part.target for part in sample.components] or [sample.target] * len(entry.row["components"])
        else:
            verdicts = [
                part.official
                for part in sample.components
                if part.official is not None or part.target is None or "target" in sample.official_unscored
            ]
        found += [(entry.source_hash, verdict) for verdict in verdicts]
    return found
