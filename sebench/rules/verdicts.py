"""Put a sample's edits, its words and its checks to both rule sets.

A judge that is unavailable leaves a verdict unscored. Beside a false one, that still gives a false joint.
Under the corrected rules an output with no speech fails every edit, whatever the other judges would say.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from msgspec.structs import replace

from sebench.benchmarks.edits import ASPECTS
from sebench.benchmarks.samples import Sample, short_name
from sebench.errors import EMPTY_FILE, NOT_AUDIO, JudgeUnavailableError
from sebench.questions.question import Measure
from sebench.rules import preservation
from sebench.rules.case import Case, Verdict
from sebench.rules.table import CHECKS, EDITS

RULES_REVISION = 2  # raise it with any change to what a sample's result can say

# Where the official code counts an output that it cannot decode as false. Elsewhere it leaves the sample out.
_ERROR_IS_FALSE = ("content", "emotion", "style", "paralinguistic")


@dataclass(frozen=True, slots=True)
class SampleVerdicts:
    """One rule set's verdicts on one sample."""

    edits: list[Verdict]
    target: Verdict
    preservation: Verdict
    joint: Verdict
    checks: dict[str, Verdict] = field(default_factory=dict)
    has_speech: bool = True

    @property
    def unscored(self) -> bool:
        return self.target.unscored or self.preservation.unscored

    @property
    def kept(self) -> dict[str, Verdict]:
        return {name: verdict for name, verdict in self.checks.items() if name in ASPECTS}

    @property
    def precise(self) -> Verdict:
        return all_of([self.joint, *self.kept.values()])


def corrected(case: Case) -> SampleVerdicts:
    words, speech = _decide(preservation.corrected, case), _decide(preservation.speech, case)
    if speech.passed is False:
        return _all_fail(case.sample, speech, words.measures)
    edits = [_decide(EDITS[type(edit)].corrected, case, edit) for edit in case.sample.edits]
    if speech.unscored:  # silence passes some edits, so none is credited until speech is known to be there
        edits = [replace(speech, measures=edit.measures) if edit.passed else edit for edit in edits]
    checks = {name: _decide(check.check, case) for name, check in CHECKS.items() if check.applies(case)}
    return SampleVerdicts(edits, all_of(edits), words, all_of([*edits, words]), checks)


def official(case: Case) -> SampleVerdicts:
    edits = [_decide(EDITS[type(edit)].official, case, edit) for edit in case.sample.edits]
    target, words = all_of(edits), _decide(preservation.official, case)
    if target.dropped and short_name(case.sample.task) == "prosody":
        words = Verdict(None, target.reason, words.measures)
    gates_nothing = case.sample.content is not None or (words.dropped and len(edits) > 1)
    if gates_nothing:
        return SampleVerdicts(edits, target, Verdict(None, words.reason, words.measures), target)
    return SampleVerdicts(edits, target, words, all_of([*edits, words]))


def without_audio(sample: Sample, problem: str) -> tuple[SampleVerdicts, SampleVerdicts]:
    """Corrected, then official. `problem` is empty for a missing output.

    An output that the official code might decode fails under its rules too, so that no rate gains from our refusal.
    """
    failed = Verdict(False, f"The output {problem or 'is missing'}.")
    left_out = Verdict(None, "The official code leaves the sample out of its totals.")
    undecodable = problem in (EMPTY_FILE, NOT_AUDIO)
    target = left_out if not problem or (undecodable and short_name(sample.task) not in _ERROR_IS_FALSE) else failed
    words = left_out if not problem or undecodable or sample.content else failed
    return (
        _all_fail(sample, failed, {}),
        SampleVerdicts([target for _ in sample.edits], target, words, target),
    )


def _all_fail(sample: Sample, failed: Verdict, word_measures: dict[str, Measure]) -> SampleVerdicts:
    kept: dict[str, Verdict] = {aspect: failed for aspect in ASPECTS if sample.keeps(aspect)}
    words = Verdict(False, failed.reason, failed.measures | word_measures)
    return SampleVerdicts([failed for _ in sample.edits], failed, words, failed, kept, has_speech=False)


def all_of(parts: list[Verdict]) -> Verdict:
    """Its reason is that of the parts that decided it."""
    if not parts:
        return Verdict(True, "No edit was asked for.")
    if dropped := [part for part in parts if part.dropped]:
        return Verdict(None, _one_sentence(dropped))
    if failed := [part for part in parts if part.passed is False]:
        return Verdict(False, _one_sentence(failed))
    if undecided := [part for part in parts if part.unscored]:
        return Verdict(None, _one_sentence(undecided), unscored=True)
    return Verdict(True, _one_sentence(parts))


def merge_measures(corrected: Verdict, official: Verdict) -> dict[str, Measure]:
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


def _decide(rule: Callable[..., Verdict], *arguments: object) -> Verdict:
    try:
        return rule(*arguments)
    except JudgeUnavailableError as cause:
        return Verdict(None, str(cause), unscored=True)


def _one_sentence(parts: list[Verdict]) -> str:
    first, *rest = dict.fromkeys(part.reason.removesuffix(".") for part in parts)
    lowered = (clause if clause[1:2].isupper() else clause[:1].lower() + clause[1:] for clause in rest)
    return "; ".join([first, *lowered]) + "."
