"""From a sample and its audio to its line of results."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn, cast

import msgspec
from msgspec import Struct

from sebench.benchmarks.samples import COMPOSITIONAL, Sample
from sebench.errors import JudgeUnavailableError
from sebench.questions.question import Ask, AudioId, Evidence, Question
from sebench.questions.ratings import LLM_ROLE
from sebench.rules import diagnostics, preservation, verdicts
from sebench.rules.case import Case
from sebench.rules.reward import reward
from sebench.rules.table import EDITS
from sebench.rules.verdicts import SampleVerdicts, merge_measures
from sebench.run.records import VERDICT_NAMES, ComponentResult, DatasetRow, OfficialResult, SampleResult, Status

Find = Callable[[Question[Any]], Evidence]


@dataclass(frozen=True, slots=True)
class Item:
    """One thing to score: a sample, and the identities of its audio."""

    sample: Sample
    dataset: DatasetRow
    output: AudioId | None
    problem: str = ""  # why an output that is there cannot be scored, as a clause
    builtin_judge: bool = False

    def case(self, ask: Ask) -> Case:
        assert self.output is not None
        row = self.dataset
        return Case(
            self.sample, self.output, row.source_hash, row.reference_hash, row.clean_hash, ask, self.builtin_judge
        )

    def judgments(self) -> list[Question[Any]]:
        """What the language model will be asked. An edit's official rule asks for its judgment before all else."""
        asked: list[Question[Any]] = []

        def note(question: Question[Any]) -> NoReturn:
            asked.append(question)
            raise JudgeUnavailableError

        for edit in self.sample.edits if self.output else ():
            with suppress(JudgeUnavailableError):
                EDITS[type(edit)].official(self.case(note), edit)
        return [question for question in asked if question.role == LLM_ROLE]


@dataclass(frozen=True, slots=True)
class Scored:
    result: SampleResult
    evidence: list[bytes]  # lines of evidence.jsonl
    judges: dict[str, str]  # those behind the verdicts, by role
    all_judges: dict[str, str]  # those behind the diagnostics too


def score_item(item: Item, find: Find, with_diagnostics: bool = False) -> Scored:
    if item.output is None:
        ours, theirs = verdicts.without_audio(item.sample, item.problem)
        return Scored(_result(item, "unreadable" if item.problem else "missing", ours, theirs), [], {}, {})
    log = _EvidenceLog(find)
    case = item.case(log.ask)
    ours, theirs, heard = verdicts.corrected(case), verdicts.official(case), None
    with suppress(JudgeUnavailableError):
        heard = preservation.heard(case)
    result = _result(item, "unscored" if ours.unscored else "scored", ours, theirs, heard)
    judges = log.judges()
    if with_diagnostics:
        result.measures.update(diagnostics.measures(case))
    lines = [msgspec.json.encode(line, order="sorted") for line in log.evidence.values()]
    return Scored(result, lines, judges, log.judges())


def _result(
    item: Item, status: Status, ours: SampleVerdicts, theirs: SampleVerdicts, heard: str | None = None
) -> SampleResult:
    sample = item.sample
    components = tuple(
        ComponentResult(edit.task, a.passed, b.passed, a.reason, b.reason, merge_measures(a, b))
        for edit, a, b in zip(sample.edits, ours.edits, theirs.edits, strict=True)
    )
    compositional = sample.task == COMPOSITIONAL
    measures = merge_measures(ours.preservation, theirs.preservation)
    for name, check in ours.checks.items():
        measures |= {key: msgspec.structs.replace(measure, check=name) for key, measure in check.measures.items()}
    return SampleResult(
        sample.sample_id,
        sample.task,
        sample.language,
        status,
        ours.target.passed,
        ours.preservation.passed,
        ours.joint.passed,
        OfficialResult(theirs.target.passed, theirs.preservation.passed, theirs.joint.passed),
        item.output,
        heard,
        ours.joint.reason,
        theirs.joint.reason,
        measures if compositional or not components else components[0].measures | measures,
        tuple(name for name in VERDICT_NAMES if getattr(theirs, name).unscored),
        components if compositional else (),
        precise=ours.precise.passed,
        kept={aspect: verdict.passed for aspect, verdict in ours.kept.items()},
        kept_reasons={aspect: verdict.reason for aspect, verdict in ours.kept.items()},
        reward=reward(ours),
    )


class _EvidenceLog:
    """One sample's questions, and the evidence that answered them."""

    def __init__(self, find: Find) -> None:
        self._find = find
        self._answers: dict[Question[Any], msgspec.Struct | None] = {}
        self.evidence: dict[Question[Any], Evidence] = {}

    def ask[A: Struct](self, question: Question[A]) -> A:
        if question not in self._answers:
            try:
                self.evidence[question] = self._find(question)
                self._answers[question] = question.read(self.evidence[question])
            except JudgeUnavailableError:
                self._answers[question] = None
        if (answer := self._answers[question]) is None:
            # The cause differs between machines, so it goes into the run's notes and not into its results.
            judge = "language-model" if question.role == LLM_ROLE else question.role
            raise JudgeUnavailableError(f"No verdict, for want of the {judge} judge.")
        return cast(A, answer)

    def judges(self) -> dict[str, str]:
        return {question.role: line.judge for question, line in self.evidence.items()}
