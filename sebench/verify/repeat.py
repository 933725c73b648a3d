"""Evidence can be forged consistently, so ask the judges again."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import isclose
from typing import Any

import msgspec

from sebench.errors import JudgeUnavailableError, RunError
from sebench.judges.llm.language_model import LanguageModel
from sebench.questions.question import Evidence, Question
from sebench.questions.ratings import LLM_ROLE
from sebench.run import environment
from sebench.run.answers import Answers, LoadClip
from sebench.run.means import means
from sebench.run.recordings import Recordings
from sebench.run.records import VERDICT_NAMES, Run, SampleResult
from sebench.run.results import Item, Scored, score_item
from sebench.run.scoring import score_items
from sebench.verify.recompute import EvidenceIndex, differences, plain

MEAN_TOLERANCE = 0.02


@dataclass(frozen=True)
class Repeat:
    done: list[SampleResult] = field(default_factory=list)
    changed: list[SampleResult] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)


def draw(items: list[Item], count: int | None, seed: int) -> list[Item]:
    """`count` samples, or all, in dataset order."""
    if count is None or count >= len(items):
        return items
    return [items[index] for index in sorted(random.Random(seed).sample(range(len(items)), count))]


def remeasure(
    run: Run,
    items: list[Item],
    recorded: dict[str, Scored],
    evidence: EvidenceIndex,
    answers: Answers,
    recordings: Recordings,
) -> Repeat:
    """Rerun the local judges that the run had, and no others. Judgments still come from the evidence."""
    had = {pair for one in recorded.values() for pair in one.all_judges.items() if pair[0] != LLM_ROLE}
    roles = {role for role, _ in had}
    for role, judge in sorted(had):
        if (here := answers.local.identity(role)) != judge:
            advice = "Pass the --profile and --models that the run used."
            if (version := run.info.versions.get("sebench")) != environment.versions()["sebench"]:
                advice = f"Judges change between releases, so remeasure it with sebench {version}."
            raise RunError(f"The run's {role} judge is {judge}, but here it is {here}. {advice}")

    def find(question: Question[Any], load_clip: LoadClip | None) -> Evidence:
        if question.role == LLM_ROLE:
            return evidence.find(question)
        if question.role not in roles:
            raise JudgeUnavailableError(f"The run had no {question.role} judge.")
        return answers.find(question, load_clip)

    fresh = score_items(items, answers, recordings, run.summary.setup.diagnostics, find)
    if causes := [cause for role, cause in answers.failures.items() if role not in (run.info.crashed or ())]:
        raise RunError(f"Cannot remeasure. {causes[0]}")
    repeat, exact = (
        Repeat(done=[one.result for one in fresh]),
        environment.measures_alike(run.info.processor, run.info.versions),
    )
    for one in fresh:
        if change := next(_changes(recorded[one.result.key], one, exact), None):
            repeat.changed.append(one.result)
            repeat.messages.append(f"{one.result.key}: {change}")
    if not exact:
        repeat.messages.extend(_moved_means(items, [recorded[one.result.key] for one in fresh], fresh))
    return repeat


def _moved_means(items: list[Item], recorded: list[Scored], fresh: list[Scored]) -> Iterator[str]:
    """Last digits differ between machines, but a mean that a paper prints must not move by more than they explain."""
    rows = {item.sample.key: item.dataset for item in items}
    before, after = (means((one.result, rows[one.result.key]) for one in side) for side in (recorded, fresh))
    for name in (name for name in before if name in after):
        old, new = before[name].value, after[name].value
        if not isclose(old, new, rel_tol=MEAN_TOLERANCE, abs_tol=MEAN_TOLERANCE):
            yield f"The remeasured samples' mean {name} is {old:g}, but measuring again gives {new:g}."


def _changes(recorded: Scored, fresh: Scored, exact: bool) -> Iterator[str]:
    source = "measuring again gives"
    for change in differences(_verdicts(recorded.result), _verdicts(fresh.result)):
        yield f"{change.describe(source)} {fresh.result.reason}"
    if exact:
        for before, after in zip(recorded.evidence, fresh.evidence, strict=False):
            old, new = msgspec.json.decode(before), msgspec.json.decode(after)
            yield from (change.describe(source) for change in differences(old, new, old["kind"]))
        if len(recorded.evidence) != len(fresh.evidence):
            yield f"its evidence has {len(recorded.evidence)} answers, but {source} {len(fresh.evidence)}."


def _verdicts(result: SampleResult) -> dict[str, Any]:
    return {
        **{name: getattr(result, name) for name in VERDICT_NAMES},
        "kept": result.kept,
        "official": plain(result.official),
        "components": [[part.target, part.official] for part in result.components],
    }


def rejudge(items: list[Item], evidence: EvidenceIndex, language_model: LanguageModel, audio: Recordings) -> Repeat:
    """The language model is not deterministic, so a flip is reported and is no failure."""
    questions = list(dict.fromkeys(question for item in items for question in item.judgments()))
    try:
        answers = language_model.ask_again([evidence.find(question) for question in questions], audio.load)
    finally:
        language_model.stop()
    fresh: dict[Question[Any], Evidence] = {q: line for q, line in zip(questions, answers, strict=True) if line}
    if questions and not fresh:
        raise RunError(" ".join(["The language model gave no new judgment.", *language_model.notes()]))
    repeat = Repeat(messages=list(language_model.notes()))
    for item in items:
        if all(question in fresh for question in item.judgments()):
            before = score_item(item, evidence.find).result
            after = score_item(item, lambda question: fresh.get(question) or evidence.find(question)).result
            repeat.done.append(after)
            if _verdicts(after) != _verdicts(before):
                repeat.changed.append(after)
    return repeat
