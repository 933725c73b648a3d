"""A question names audio by its content, so its answer can be stored, shared and replayed."""

from typing import Any, ClassVar, Literal, Protocol, cast

from msgspec import Struct, convert

Language = Literal["en", "zh"]
AudioId = str


class Question[A: Struct](Struct, frozen=True):
    """Its fields are all that the answer may depend on, beside the judge itself."""

    kind: ClassVar[str]

    @property
    def role(self) -> str:
        """Which of a profile's judges answers."""
        return self.kind

    @property
    def answer_type(self) -> Any:
        """As in `class Tag(Question[Scene])`."""
        return self.__orig_bases__[0].__args__[0]  # type: ignore[attr-defined]

    def read(self, evidence: Evidence) -> A:
        return cast(A, convert(evidence.answer, self.answer_type))


class Ask(Protocol):
    def __call__[A: Struct](self, question: Question[A], /) -> A:
        """The answer, stored or newly measured; or `JudgeUnavailableError`."""


class Evidence(Struct, frozen=True):
    """One line of `evidence.jsonl`."""

    kind: str
    judge: str
    question: dict[str, Any]
    answer: dict[str, Any]
    format: int = 1


class Measure(Struct, frozen=True, omit_defaults=True):
    """It passes from `low` to `high`; with neither it is only reported. Official detail keys keep their names."""

    value: Any
    low: float | None = None
    high: float | None = None
    unit: str = ""
    rules: Literal["both", "corrected", "official", "diagnostic"] = "both"
    check: str = ""  # the check that took it, such as an aspect; empty for those of the edits and the words

    @property
    def missed_bound(self) -> float | None:
        """The end of the passing range that a number lies beyond."""
        if not isinstance(self.value, int | float):
            return None
        if self.low is not None and self.value < self.low:
            return self.low
        return self.high if self.high is not None and self.value > self.high else None
