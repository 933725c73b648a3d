"""Put a sample's edits and its words to both rule sets.

A judge that is unavailable leaves a verdict open. An open verdict beside a false one still gives a false joint.
Under the corrected rules an output with no speech fails every edit, whatever the other judges would say.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

from msgspec.structs import replace

from sebench.dataset.samples import Sample
from sebench.errors import EMPTY_FILE, NOT_AUDIO, JudgeUnavailableError
from sebench.measures.measure import Measure
from sebench.measures.question import Question
from sebench.tasks import acoustic, content, emotion, paralinguistic, preservation, prosody, speaker, style
from sebench.tasks.case import Case, Verdict

RULES_REVISION = 1  # raise it with any change that can move a verdict

# Where the official code counts an output that it cannot decode as false. Elsewhere it leaves the sample out.
_ERROR_IS_FALSE = ("content_editing", "emotion_editing", "style_editing", "paralinguistic_editing")


class _EditRules(Protocol):
    def needs(self, case: Case, anchor: Any) -> Iterable[Question[Any]]: ...

    def corrected(self, case: Case, anchor: Any) -> Verdict: ...

    def official(self, case: Case, anchor: Any) -> Verdict: ...


_EDITS: dict[str, _EditRules] = {
    "content": content,
    "speaker": speaker,
    "emotion": emotion,
    "style": style,
    "prosody": prosody,
    "paralinguistic": paralinguistic,
    "acoustic": acoustic,
}


@dataclass(frozen=True, slots=True)
class Ruling:
    """A verdict, or the want of one: `open` if a judge could still give it, else the official code drops it."""

    passed: bool | None
    reason: str = ""
    measures: dict[str, Measure] = field(default_factory=dict)
    open: bool = False

    @property
    def dropped(self) -> bool:
        return self.passed is None and not self.open


@dataclass(frozen=True, slots=True)
class Rulings:
    """One rule set's answers for one sample."""

    edits: list[Ruling]
    target: Ruling
    preservation: Ruling
    joint: Ruling


def needs(case: Case) -> list[Question[Any]]:
    edits = (question for anchor in case.sample.anchors for question in _EDITS[anchor.kind].needs(case, anchor))
    return [*preservation.needs(case), *edits]


def corrected(case: Case) -> Rulings:
    words = _rule(partial(preservation.corrected, case))
    speech = _rule(lambda: Verdict(preservation.has_speech(case), "The output holds no speech."))
    if speech.passed is False:
        edits = [speech for _ in case.sample.anchors]
        return Rulings(edits, speech, Ruling(False, speech.reason, words.measures), speech)
    edits = [_rule(partial(_EDITS[anchor.kind].corrected, case, anchor)) for anchor in case.sample.anchors]
    if speech.open:  # silence passes some edits, so none is credited until speech is known to be there
        edits = [Ruling(None, speech.reason, edit.measures, open=True) if edit.passed else edit for edit in edits]
    return Rulings(edits, all_of(edits), words, all_of([*edits, words]))


def official(case: Case) -> Rulings:
    edits = [_rule(partial(_EDITS[anchor.kind].official, case, anchor)) for anchor in case.sample.anchors]
    target = all_of(edits)
    words = _rule(partial(preservation.official, case))
    if target.dropped and case.sample.task == "prosody_editing":
        words = Ruling(None, target.reason, words.measures)
    gates_nothing = case.sample.content is not None or (words.dropped and len(edits) > 1)
    if gates_nothing:
        return Rulings(edits, target, Ruling(None, words.reason, words.measures), target)
    return Rulings(edits, target, words, all_of([*edits, words]))


def official_without_audio(sample: Sample, problem: str) -> Rulings:
    """`problem` is empty for a missing output. One that the official code might decode fails, so that no rate gains."""
    left_out = Ruling(None, "The official code leaves the sample out of its totals.")
    failed, undecodable = Ruling(False, f"The output {problem}."), problem in (EMPTY_FILE, NOT_AUDIO)
    target = left_out if not problem or (undecodable and sample.task not in _ERROR_IS_FALSE) else failed
    words = left_out if not problem or undecodable or sample.content else failed
    return Rulings([target for _ in sample.anchors], target, words, target)


def all_of(parts: list[Ruling]) -> Ruling:
    """Its reason is that of the parts that decided it."""
    if dropped := [part for part in parts if part.dropped]:
        return Ruling(None, _one_sentence(dropped))
    if failed := [part for part in parts if part.passed is False]:
        return Ruling(False, _one_sentence(failed))
    if undecided := [part for part in parts if part.open]:
        return Ruling(None, _one_sentence(undecided), open=True)
    return Ruling(True, _one_sentence(parts))


def merge_measures(corrected: Ruling, official: Ruling) -> dict[str, Measure]:
    """Tag each measure with the rule sets that use it. Where they differ under one name, the official keeps it."""
    merged = {}
    for name, measure in corrected.measures.items():
        twin = official.measures.get(name)
        if twin == measure:
            merged[name] = measure
        else:
            merged[name if twin is None else f"corrected_{name}"] = replace(measure, rules="corrected")
    for name, measure in official.measures.items():
        merged.setdefault(name, replace(measure, rules="official"))
    return merged


def _rule(decide: Callable[[], Verdict]) -> Ruling:
    try:
        verdict = decide()
    except JudgeUnavailableError as want:
        return Ruling(None, str(want), open=True)
    return Ruling(verdict.passed, verdict.reason, verdict.measures)


def _one_sentence(parts: list[Ruling]) -> str:
    first, *rest = dict.fromkeys(part.reason.removesuffix(".") for part in parts)
    lowered = (clause if clause[1:2].isupper() else clause[:1].lower() + clause[1:] for clause in rest)
    return "; ".join([first, *lowered]) + "."
