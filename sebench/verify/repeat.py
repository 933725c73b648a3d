"""Evidence can be forged consistently, so ask the judges again."""

import random
from dataclasses import dataclass, field
from typing import Any

from sebench.errors import RunError
from sebench.measures.question import Evidence, Question
from sebench.run.consultation import Consultation
from sebench.run.engine import Engine, by_role
from sebench.run.lab import LANGUAGE_MODEL
from sebench.run.recordings import Recordings
from sebench.run.records import Run, SampleResult
from sebench.run.results import Entry, score_entry
from sebench.verify.recompute import EvidenceIndex, differences, verdicts_of


@dataclass(frozen=True)
class Repeat:
    done: list[SampleResult] = field(default_factory=list)
    changed: list[SampleResult] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)


def draw(entries: list[Entry], count: int | None, seed: int) -> list[Entry]:
    """`count` samples, or all, in dataset order."""
    if count is None or count >= len(entries):
        return entries
    return [entries[index] for index in sorted(random.Random(seed).sample(range(len(entries)), count))]


def remeasure(run: Run, entries: list[Entry], evidence: EvidenceIndex, engine: Engine) -> Repeat:
    """Rerun the local judges that the run names; judgments still come from the evidence."""
    named, measurer = run.summary.setup.judges, engine.measurer
    for role in sorted({question.role for entry in entries for question in entry.needs()} & named.keys()):
        if role != LANGUAGE_MODEL and measurer.identity(role) != named[role]:
            raise RunError(
                f"The run's {role} judge is {named[role]}, but here it is {measurer.identity(role)}. "
                "Pass the --profile and --models that the run used."
            )
    fresh = [scored.result for scored in engine.score(entries, evidence.find)]
    if causes := [cause for role, cause in measurer.failures.items() if role in named]:
        raise RunError(f"Cannot remeasure. {causes[0]}")
    recorded, repeat = {result.key: result for result in run.samples}, Repeat(done=fresh)
    for result in fresh:
        # A verdict that the run left open claims nothing, so it cannot be contradicted.
        changes = differences(verdicts_of(recorded[result.key]), verdicts_of(result))
        if found := [change for change in changes if change.recorded is not None]:
            repeat.changed.append(result)
            repeat.messages.append(f"{result.key}: {found[0].format('measuring again gives')} {result.reason}")
    return repeat


def judged_entries(entries: list[Entry], evidence: EvidenceIndex) -> list[Entry]:
    return [entry for entry in entries if LANGUAGE_MODEL in score_entry(entry, evidence.find).judges]


def rejudge(entries: list[Entry], evidence: EvidenceIndex, consultation: Consultation, audio: Recordings) -> Repeat:
    """The language model is not deterministic, so a flip is reported and is no failure."""
    questions = list(dict.fromkeys(question for entry in entries for question in entry.judgments()))
    try:
        answers = consultation.ask_again([evidence.find(question) for question in questions], audio.load)
    finally:
        consultation.stop()
    fresh: dict[Question[Any], Evidence] = {q: line for q, line in zip(questions, answers, strict=True) if line}
    if questions and not fresh:
        raise RunError(" ".join(["The language model gave no new judgment.", *consultation.notes()]))
    repeat = Repeat(messages=list(consultation.notes()))
    for entry in entries:
        if all(question in fresh for question in entry.judgments()):
            before = score_entry(entry, evidence.find).result
            after = score_entry(entry, by_role(evidence.find, fresh.__getitem__)).result
            repeat.done.append(after)
            if verdicts_of(after) != verdicts_of(before):
                repeat.changed.append(after)
    return repeat
