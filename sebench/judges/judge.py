"""What a judge is given, and what it does."""

from typing import Any, Protocol

from msgspec import Struct

from sebench.audio import Clip
from sebench.measures.question import A, AudioId, Question


class Lab(Protocol):
    def clip(self, audio: AudioId, /) -> Clip: ...

    def ask(self, question: Question[A], /) -> A:
        """A stored step on the way, such as the source's pitch track, which the next system then gets free."""


class Judge(Protocol):
    """Built once and called from many threads, with one core each. Answers are rounded and hold no NaN."""

    def measure(self, question: Any, lab: Lab, /) -> Struct: ...
