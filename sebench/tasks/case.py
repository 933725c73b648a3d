"""What a rule is given, and what it returns."""

from dataclasses import dataclass

from msgspec import Struct

from sebench.dataset.samples import Sample
from sebench.measures.measure import Measure
from sebench.measures.question import Ask, AudioId


@dataclass(frozen=True)
class Case:
    sample: Sample
    output: AudioId
    source: AudioId
    reference: AudioId | None  # the voice to convert to
    clean: AudioId | None  # behind an enhancement row, when diagnostics are on
    ask: Ask


class Verdict(Struct, frozen=True):
    """`passed` is None only under the official rules, where the official code drops the sample as an error."""

    passed: bool | None
    reason: str  # one plain sentence
    measures: dict[str, Measure] = {}
