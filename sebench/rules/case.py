"""What a rule is given, and what it returns."""

from dataclasses import dataclass

from msgspec import Struct

from sebench.benchmarks.samples import Sample
from sebench.questions.question import Ask, AudioId, Measure


@dataclass(frozen=True)
class Case:
    sample: Sample
    output: AudioId
    source: AudioId
    reference: AudioId | None  # the voice to convert to
    clean: AudioId | None  # behind an enhancement row, when diagnostics are on
    ask: Ask
    builtin_judge: bool = False  # chosen in place of a language model


class Verdict(Struct, frozen=True):
    """`passed` is None for want of a judge (`unscored`), or where the official code drops the sample as an error."""

    passed: bool | None
    reason: str  # one plain sentence
    measures: dict[str, Measure] = {}
    unscored: bool = False

    @property
    def dropped(self) -> bool:
        return self.passed is None and not self.unscored
