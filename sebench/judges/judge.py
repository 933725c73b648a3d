"""What a judge declares, what it is given, and what it does."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

from msgspec import Struct

from sebench.audio import Clip
from sebench.progress import Progress
from sebench.questions.question import AudioId, Question


@dataclass(frozen=True)
class Model:
    """A judge's files, on disk and checked."""

    name: str
    folder: Path  # holds the card's files under their local names
    digest: str  # of those files' contents
    settings: dict[str, Any]  # the card's, with the profile's on top
    progress: Progress = field(default_factory=Progress)


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """What a card or a profile may set. A judge that has settings lists them in a subclass."""


class Context(Protocol):
    def clip(self, audio: AudioId, /) -> Clip: ...

    def ask[A: Struct](self, question: Question[A], /) -> A:
        """A stored step on the way, such as the source's pitch track, which the next system then gets free."""

    def judge(self, role: str, /) -> Judge:
        """The loaded judge of a role in `Judge.uses`, so that two judges share one model."""


class Finding(NamedTuple):
    passed: bool
    text: str


class Example(NamedTuple):
    """A sample of the demo, with the good system's edit of it."""

    transcript: str
    source: AudioId
    output: AudioId
    clean: AudioId | None


class Examples(Protocol):
    """The demo's clips, whose answers are known from how they were made. They go by sample id."""

    def get(self, sample_id: str, /) -> Example: ...

    def clip(self, audio: AudioId, /) -> Clip: ...

    def add(self, clip: Clip, /) -> AudioId: ...

    def ask[A: Struct](self, question: Question[A], /) -> A: ...

    def tells_edit_from_source(self, sample_id: str, /) -> Finding:
        """The sample's rule must pass the good system's edit, and fail the unedited source."""


class Judge(ABC):
    """Built once and called from many threads, with one core each. Answers are rounded and hold no NaN.

    Every run imports every judge's module, so a slow import belongs in `__init__`.
    """

    kind: ClassVar[str]  # a card's `judge`
    roles: ClassVar[tuple[str, ...]]
    revision: ClassVar[int] = 1  # raise it whenever answers would differ: stored ones lapse, and signatures change
    files: ClassVar[tuple[str, ...]] = ()  # the only names that a card may write, so none can steer a write elsewhere
    settings: ClassVar[type[Settings]] = Settings
    uses: ClassVar[tuple[str, ...]] = ()  # roles whose judges its answers depend on
    diagnostic: ClassVar[bool] = False  # only `--diagnostics` asks it

    def __init__(self, model: Model) -> None:  # noqa: B027 (most judges need nothing from it)
        pass

    @abstractmethod
    def measure(self, question: Any, context: Context, /) -> Struct: ...

    @abstractmethod
    def self_check(self, role: str, examples: Examples, /) -> Finding: ...
