"""From a sample and its audio to its line of results."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn

import msgspec

from sebench.dataset.samples import Sample
from sebench.errors import JudgeUnavailableError
from sebench.measures.question import Ask, AudioId, Evidence, Question
from sebench.run.lab import LANGUAGE_MODEL, Inquiry
from sebench.run.records import VERDICT_NAMES, ComponentResult, DatasetEntry, SampleResult, Status, Verdicts
from sebench.tasks import diagnostics, preservation, verdicts
from sebench.tasks.case import Case


@dataclass(frozen=True, slots=True)
class Entry:
    """A sample and the identities of its audio."""

    sample: Sample
    dataset: DatasetEntry
    output: AudioId | None
    problem: str = ""  # why an output that is there cannot be scored, as a clause

    def case(self, ask: Ask) -> Case:
        assert self.output is not None
        row = self.dataset
        return Case(self.sample, self.output, row.source_hash, row.reference_hash, row.clean_hash, ask)

    def needs(self, with_diagnostics: bool = False) -> list[Question[Any]]:
        if self.output is None:
            return []
        case = self.case(_no_answers)
        return [*verdicts.needs(case), *(diagnostics.needs(case) if with_diagnostics else ())]

    def judgments(self) -> list[Question[Any]]:
        return [question for question in self.needs() if question.role == LANGUAGE_MODEL]


@dataclass(frozen=True, slots=True)
class Scored:
    result: SampleResult
    evidence: list[bytes]  # lines of evidence.jsonl
    judges: dict[str, str]  # those behind the verdicts, by role


def score_entry(entry: Entry, find: Callable[[Question[Any]], Evidence], with_diagnostics: bool = False) -> Scored:
    if entry.output is None:
        return Scored(_without_audio(entry), [], {})
    inquiry = Inquiry(find)
    case = entry.case(inquiry.ask)
    result = _with_audio(case)
    judges = {question.role: evidence.judge for question, evidence in inquiry.evidence.items()}
    if with_diagnostics:
        for name, measure in diagnostics.measures(case).items():
            result.measures[name] = msgspec.structs.replace(measure, rules="diagnostic")
    return Scored(result, [msgspec.json.encode(line, order="sorted") for line in inquiry.evidence.values()], judges)


def _with_audio(case: Case) -> SampleResult:
    sample, ours, theirs = case.sample, verdicts.corrected(case), verdicts.official(case)
    components = tuple(
        ComponentResult(anchor.kind, a.passed, b.passed, a.reason, b.reason, verdicts.merge_measures(a, b))
        for anchor, a, b in zip(sample.anchors, ours.edits, theirs.edits, strict=True)
    )
    compositional = sample.task == "compositional_editing"
    words = verdicts.merge_measures(ours.preservation, theirs.preservation)
    heard = None
    with suppress(JudgeUnavailableError):
        heard = preservation.heard(case)
    return SampleResult(
        sample.sample_id,
        sample.task,
        sample.language,
        "unscored" if ours.target.open or ours.preservation.open else "scored",
        ours.target.passed,
        ours.preservation.passed,
        ours.joint.passed,
        Verdicts(theirs.target.passed, theirs.preservation.passed, theirs.joint.passed),
        case.output,
        heard,
        ours.joint.reason,
        theirs.joint.reason,
        words if compositional else components[0].measures | words,
        tuple(name for name in VERDICT_NAMES if getattr(theirs, name).open),
        components if compositional else (),
    )


def _without_audio(entry: Entry) -> SampleResult:
    sample = entry.sample
    status: Status = "unreadable" if entry.problem else "missing"
    reason = f"The output {entry.problem or 'is missing'}."
    official = verdicts.official_without_audio(sample, entry.problem)
    anchors = sample.anchors if sample.task == "compositional_editing" else ()
    return SampleResult(
        sample.sample_id,
        sample.task,
        sample.language,
        status,
        target=False,
        preservation=False,
        joint=False,
        official=Verdicts(official.target.passed, official.preservation.passed, official.joint.passed),
        output_hash=None,
        heard=None,
        reason=reason,
        official_reason=official.joint.reason,
        measures={},
        components=tuple(
            ComponentResult(anchor.kind, False, official.target.passed, reason, official.target.reason, {})
            for anchor in anchors
        ),
    )


def _no_answers(question: Question[Any]) -> NoReturn:
    raise AssertionError(f"planning asked for a {question.kind}")
