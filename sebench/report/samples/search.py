"""Find the samples that a user wants to look at."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from rapidfuzz.fuzz import ratio
from rapidfuzz.process import extractOne

from sebench.benchmarks.samples import short_name
from sebench.benchmarks.selection import Selection
from sebench.errors import SebenchError
from sebench.options import Names, Rules
from sebench.phrases import counted, visible
from sebench.report.samples.causes import CAUSE_LABELS, CAUSES, RULES_LABELS, cause, rules_differ, verdicts
from sebench.report.samples.explanation import NamedMeasure, named_measures
from sebench.run.records import Run, SampleResult, ScoredRow

NEAR = 0.25  # of the threshold; one step of a judge's scale counts as this much
ZERO_SCALE = 0.1  # stands in for a threshold of zero, of which no share can be taken
MAX_CANDIDATES = 8
TYPO_SIMILARITY = 85  # of 100
_FILTERS = (*CAUSES, "passed", "differ")
_WORD_GATES = ("word_error", "content_preservation_error")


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
    selection, wanted = Selection.parse(lang, task), _cause_names(causes)
    rows = [row for row in run.rows if row[0].task in selection.tasks and selection.language in (None, row[0].language)]
    if not rows:
        held = ", ".join(f"{short_name(name)} ({', '.join(own.languages)})" for name, own in run.summary.tasks.items())
        raise SebenchError(f"This run has no sample of that task and language. It holds {held}.")
    if sample_id is not None:
        return [_by_id(rows, sample_id)]
    rows = [row for row in rows if _matches(row[0], rules, wanted)]
    if not near:
        return rows
    distances = [(shortfall(row[0], rules), row) for row in rows]
    return [row for distance, row in sorted(distances, key=lambda pair: pair[0]) if distance <= NEAR]


def shortfall(sample: SampleResult, rules: Rules) -> float:
    """How far a failure was from passing: its worst miss, as a share of the threshold.

    Infinite if some part failed with no figure to show by how much, as a wrong word or a wrong emotion does.
    """
    own = verdicts(sample, rules)
    missed = [c for c in named_measures(sample) if c.met is False and c.measure.rules in ("both", rules)]
    missed = [named for named in missed if named.name != "rpg"]  # a share of words, which repeats each word's gain
    failed = {p.component_type for p in sample.components if (p.official if rules == "official" else p.target) is False}
    if own.target is False and not sample.components:
        failed.add("")
    if own.preservation is False:
        failed.add("words")
    explained = {"words" if named.name in _WORD_GATES else named.part for named in missed}
    if own.joint is not False or not failed or not failed <= explained:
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
        unscored = run.summary.statuses.get("unscored") and not by_cause
        return f"No {noun} under {RULES_LABELS[rules]}." + " --cause unscored lists what has no verdict." * bool(
            unscored
        )
    causes = Counter(cause(sample, rules) for sample, _ in found)
    split = ", ".join(f"{count:,} {CAUSE_LABELS[one] if one else 'passed'}" for one, count in causes.most_common())
    text = f"{counted(len(found), noun)} under {RULES_LABELS[rules]}: {split}."
    if shown < len(found):
        text += f"\nShowing {shown:,}. Narrow with --task, --lang, --cause or --near, or see all with --limit 0."
    return text


def _cause_names(causes: Names) -> set[str]:
    joined = causes if isinstance(causes, str) else ",".join(causes or ())
    names = set(joined.lower().replace(",", " ").split())
    if unknown := sorted(names.difference(_FILTERS)):
        raise SebenchError(f"Unknown cause {unknown[0]!r}. Choose from {', '.join(_FILTERS)}.")
    return names


def _matches(sample: SampleResult, rules: Rules, wanted: set[str]) -> bool:
    if not wanted:
        return verdicts(sample, rules).joint is False
    unscored = sample.status == "unscored" and "unscored" in wanted  # even if its words have already failed it
    return unscored or (cause(sample, rules) or "passed") in wanted or ("differ" in wanted and rules_differ(sample))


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
    value, low, high = named.measure.value, named.measure.low, named.measure.high
    bound = low if low is not None and value <= low else high or 0.0
    if isinstance(value, int):
        return abs(value - bound) * NEAR
    scale = abs(bound - 1) if named.name.endswith("_ratio") else abs(bound)  # a ratio's change is measured from 1
    return round(float(abs(value - bound) / (scale or ZERO_SCALE)), 9)
