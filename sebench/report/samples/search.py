"""Find the samples that a user wants to look at."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import UNSET
from rapidfuzz.fuzz import ratio
from rapidfuzz.process import extractOne

from sebench.benchmarks.edits import ASPECTS
from sebench.benchmarks.samples import short_name
from sebench.benchmarks.selection import Selection
from sebench.errors import SebenchError
from sebench.options import Names, Rules
from sebench.phrases import counted, visible
from sebench.report.samples.causes import (
    ASPECT_LABELS,
    CAUSE_LABELS,
    CAUSES,
    RULES_LABELS,
    all_causes,
    cause,
    passed,
    rules_differ,
)
from sebench.report.samples.explanation import NamedMeasure, failed_parts, missed_measures
from sebench.report.samples.fields import split_names
from sebench.report.wording import NOT_MEASURED
from sebench.run.records import Run, SampleResult, ScoredRow

NEAR = 0.25  # of the threshold; one step of a judge's scale counts as this much
ZERO_SCALE = 0.1  # stands in for a threshold of zero, of which no share can be taken
MAX_CANDIDATES = 8
TYPO_SIMILARITY = 85  # of 100
_FILTERS = (*CAUSES, *ASPECTS, "imprecise", "passed", "differ")
_LABELS = {"passed": "passed"} | {str(name): label for name, label in CAUSE_LABELS.items()} | ASPECT_LABELS


def find_samples(
    run: Run,
    rules: Rules = "corrected",
    sample_id: str | None = None,
    task: Names = None,
    lang: str | None = None,
    causes: Names = None,
    near: bool = False,
) -> list[ScoredRow]:
    """One sample by its id, else those with any of the causes, else the failures. Near misses come nearest first."""
    wanted = _cause_names(causes)
    if unmeasured := sorted(wanted & {*ASPECTS, "imprecise"}):
        if rules == "official":
            raise SebenchError(f"The official rules do not check for {unmeasured[0]!r}. Add --rules corrected.")
        if any(sample.kept is UNSET for sample in run.samples):
            raise SebenchError(f"{NOT_MEASURED} Score it again to look for {unmeasured[0]!r}.")
    rows = selected_rows(run, task, lang)
    if sample_id is not None:
        return [_by_id(rows, sample_id)]
    rows = [row for row in rows if _matches(row[0], rules, wanted)]
    if not near:
        return rows
    distances = [(shortfall(row[0], rules), row) for row in rows]
    return [row for distance, row in sorted(distances, key=lambda pair: pair[0]) if distance <= NEAR]


def selected_rows(run: Run, task: Names, lang: str | None) -> list[ScoredRow]:
    selection = Selection.parse(lang, task)
    rows = [row for row in run.rows if row[0].task in selection.tasks and selection.language in (None, row[0].language)]
    if not rows:
        held = ", ".join(f"{short_name(name)} ({', '.join(own.languages)})" for name, own in run.summary.tasks.items())
        raise SebenchError(f"{visible(run.info.name)} has no sample of that task and language. It holds {held}.")
    return rows


def shortfall(sample: SampleResult, rules: Rules) -> float:
    """How far a failure was from passing: its worst miss, as a share of the threshold.

    Infinite if some part failed with no figure to show by how much, as a wrong word or a wrong emotion does.
    """
    missed = [named for named in missed_measures(sample, rules) if named.name != "rpg"]  # it repeats each word's gain
    failed = set(failed_parts(sample, rules))
    if passed(sample, rules) is not False or not failed or not failed <= {named.decides for named in missed}:
        return math.inf
    return max(map(_distance, missed))


def spread(rows: Sequence[ScoredRow], limit: int) -> list[ScoredRow]:
    """Taken from each task and language in turn, so that a short list is not all of the first one."""
    groups = defaultdict[tuple[str, str], list[int]](list)
    for index, (sample, _) in enumerate(rows):
        groups[sample.language, sample.task].append(index)
    turns = sorted((turn, key[0], index) for key, own in groups.items() for turn, index in enumerate(own))
    return [rows[index] for index in sorted(index for *_, index in turns[:limit])]


def tally(run: Run, rules: Rules, found: Sequence[ScoredRow], shown: int, near: bool, by_cause: bool) -> str:
    """What was found, how much of it was shown, and how to see the rest."""
    noun = "near miss" if near else "matching sample" if by_cause else "failure"
    if not found:
        unscored = not by_cause and any(cause(sample, rules) == "unscored" for sample in run.samples)
        return f"No {noun} under {RULES_LABELS[rules]}." + " --cause unscored lists what has no verdict." * bool(
            unscored
        )
    causes = Counter(one for sample, _ in found for one in all_causes(sample, rules) or ["passed"])
    split = ", ".join(f"{count:,} {_LABELS[one]}" for one, count in causes.most_common())
    text = f"{counted(len(found), noun)} under {RULES_LABELS[rules]}: {split}."
    if shown < len(found):
        text += f"\nShowing {shown:,}. Narrow with --task, --lang, --cause or --near, or see all with --limit 0."
    return text


def _cause_names(causes: Names) -> set[str]:
    names = set(split_names(causes))
    if unknown := sorted(names.difference(_FILTERS)):
        raise SebenchError(f"Unknown cause {unknown[0]!r}. Choose from {', '.join(_FILTERS)}.")
    return names


def _matches(sample: SampleResult, rules: Rules, wanted: set[str]) -> bool:
    if not wanted:
        return passed(sample, rules) is False
    others = {"differ": rules_differ(sample), "imprecise": sample.joint and sample.precise is False}
    return any(others.get(name) for name in wanted) or not wanted.isdisjoint(all_causes(sample, rules) or ["passed"])


def _by_id(rows: list[ScoredRow], text: str) -> ScoredRow:
    task, _, start = text.rpartition("/")
    rows = [row for row in rows if short_name(task) in ("", short_name(row[0].task))]
    ids, folded = [sample.sample_id for sample, _ in rows], start.casefold()
    tests = (start.__eq__, lambda one: one.casefold().startswith(folded), lambda one: folded in one.casefold())
    for test in tests:
        if len(found := [row for row, one in zip(rows, ids, strict=True) if test(one)]) == 1:
            return found[0]
        if found:
            names = [visible(f"  {short_name(one.task)}/{one.sample_id}") for one, _ in found[:MAX_CANDIDATES]]
            more = ["  ..."] * (len(found) > MAX_CANDIDATES)
            raise SebenchError(
                "\n".join([f"{len(found):,} samples match {text!r}. Give more of the id:", *names, *more])
            )
    close = extractOne(start, ids, scorer=ratio, score_cutoff=TYPO_SIMILARITY)
    hint = f" Did you mean {visible(close[0])}?" if close else ""
    raise SebenchError(f"No sample of this run has the id {text!r}.{hint}")


def _distance(named: NamedMeasure) -> float:
    value, bound = named.measure.value, named.measure.missed_bound or 0.0
    if isinstance(value, int):
        return abs(value - bound) * NEAR
    scale = abs(bound - 1) if named.name.endswith("_ratio") else abs(bound)  # a ratio's change is measured from 1
    return round(float(abs(value - bound) / (scale or ZERO_SCALE)), 9)
