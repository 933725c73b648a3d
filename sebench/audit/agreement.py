"""How far a run's verdicts agree with those of listeners."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from msgspec import Struct

from sebench.audit.answers import Answers, fingerprint, token
from sebench.audit.queries import HEARD, Heard, Query, queries
from sebench.benchmarks.edits import ASPECTS
from sebench.benchmarks.samples import Task
from sebench.benchmarks.selection import Selection
from sebench.benchmarks.speecheditbench.rows import parse_row
from sebench.errors import SebenchError
from sebench.options import Rules
from sebench.questions.question import AudioId
from sebench.report.samples.causes import verdicts
from sebench.run.means import DECIMALS
from sebench.run.records import Run, SampleResult
from sebench.run.summary import rate


class Agreement(Struct, frozen=True):
    """The run's verdict against the majority of the listeners who answered."""

    samples: int
    agreement: float | None
    interval: tuple[float, float] | None  # 95%
    kappa: float | None  # Cohen's; null where both sides gave one and the same verdict throughout
    only_run_passes: int
    only_listeners_pass: int
    undecided: int  # left out: a tie, "can't tell", or no verdict in the run
    between_listeners: float | None  # the share of pairs of answers that agree


class Dispute(Struct, frozen=True):
    task: Task
    sample_id: str
    verdict: Heard
    run_passes: bool


class Audit(Struct, frozen=True):
    name: str
    signature: str
    rules: Rules
    listeners: list[str]
    tasks: dict[Task, dict[Heard, Agreement]]  # an aspect is there only if it was answered and the run measured it
    overall: dict[Heard, Agreement]
    disputes: list[Dispute]
    without_answers: list[str]  # those who saved a file with no answer for the selected samples; they are not listeners


class _Votes(NamedTuple):
    source: AudioId
    run: bool | None
    listeners: list[bool]

    @property
    def majority(self) -> bool | None:
        margin = 2 * sum(self.listeners) - len(self.listeners)
        return margin > 0 if margin else None


def agreement(
    run: Run, saved: Sequence[Answers], rules: Rules | None = None, selection: Selection | None = None
) -> Audit:
    rules, selection, run_id = rules or run.info.rules, selection or Selection(), fingerprint(run)
    votes = defaultdict[Task, dict[Heard, list[_Votes]]](lambda: defaultdict(list))
    disputes, sittings = [], set[str]()
    for sample, entry in run.rows:
        key = token(run_id, sample)
        given = {one.sitting: answers for one in saved if (answers := one.answers.get(key))}
        if not given or sample.task not in selection.tasks or selection.language not in (None, sample.language):
            continue
        sittings.update(given)
        asked = queries(parse_row(entry.row))
        for name, ours in _run_verdicts(sample, rules).items():
            own = [query for query in asked if query.checks == name]
            # Earlier pages did not ask about aspects, so one that nobody answered is not "left out".
            if not own or (name in ASPECTS and not any(name in answers for answers in given.values())):
                continue
            heard = [verdict for answers in given.values() if (verdict := _all_pass(own, answers)) is not None]
            votes[sample.task][name].append(vote := _Votes(entry.source_hash, ours, heard))
            if ours is not None and vote.majority == (not ours):
                disputes.append(Dispute(sample.task, sample.sample_id, name, ours))
    if not votes:
        raise SebenchError("These files hold no answer for the selected samples.")
    tasks = {task: _agreements([own]) for task, own in votes.items()}
    listeners = [one.listener or "unnamed" for one in saved if one.sitting in sittings]
    others = [one.listener or "unnamed" for one in saved if one.sitting not in sittings]
    overall = _agreements(list(votes.values()))
    return Audit(run.info.name, run.summary.signature, rules, listeners, tasks, overall, disputes, others)


def cohen_kappa(pairs: Iterable[tuple[bool, bool]]) -> float | None:
    table = Counter(pairs)
    both, first, second, neither = (
        table[cell] for cell in ((True, True), (True, False), (False, True), (False, False))
    )
    room = (both + first) * (first + neither) + (both + second) * (second + neither)
    return round(2 * (both * neither - first * second) / room, DECIMALS) if room else None


def _run_verdicts(sample: SampleResult, rules: Rules) -> dict[Heard, bool | None]:
    own, kept = verdicts(sample, rules), (rules == "corrected" and sample.kept) or {}
    found: dict[Heard, bool | None] = {"target": own.target, "preservation": own.preservation}
    return found | {aspect: kept[aspect] for aspect in ASPECTS if aspect in kept}


def _all_pass(asked: list[Query], answers: dict[str, str]) -> bool | None:
    """A sample answered in part counts for nothing, since only its failures could be told."""
    if any(query.id not in answers for query in asked):
        return None
    found = [query.verdict(answers[query.id]) for query in asked]
    return False if False in found else None if None in found else True


def _agreements(tasks: list[dict[Heard, list[_Votes]]]) -> dict[Heard, Agreement]:
    pooled = {name: [vote for own in tasks for vote in own.get(name, ())] for name in HEARD}
    return {name: _agreement(votes) for name, votes in pooled.items() if votes}


def _agreement(votes: list[_Votes]) -> Agreement:
    decided = [(v.source, v.run, v.majority) for v in votes if v.run is not None and v.majority is not None]
    pairs = [(ours, theirs) for _, ours, theirs in decided]
    share = rate([(source, ours == theirs) for source, ours, theirs in decided])
    among = [one == other for vote in votes for one, other in combinations(vote.listeners, 2)]
    return Agreement(
        samples=len(pairs),
        agreement=share.rate,
        interval=share.interval,
        kappa=cohen_kappa(pairs),
        only_run_passes=pairs.count((True, False)),
        only_listeners_pass=pairs.count((False, True)),
        undecided=len(votes) - len(pairs),
        between_listeners=round(sum(among) / len(among), DECIMALS) if among else None,
    )
