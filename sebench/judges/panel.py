"""A profile's local judges, each loaded when it is first needed."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from threading import Lock
from typing import cast

from sebench.catalog import paper
from sebench.catalog.cards import JudgeKind
from sebench.catalog.model import Model
from sebench.catalog.profiles import ROLES, Profile
from sebench.catalog.shelf import Shelf
from sebench.errors import JudgeUnavailableError, RunError
from sebench.files import digest
from sebench.judges.judge import Judge, Lab
from sebench.measures.question import A, Question
from sebench.progress import Progress

# Raise a judge's number whenever its code would answer differently: stored answers then lapse, and signatures change.
REVISIONS: dict[JudgeKind, int] = {
    "whisper": 1,
    "paraformer": 1,
    "activity": 1,
    "timing": 1,
    "pitch": 1,
    "speaker": 1,
    "dnsmos": 1,
    "reverb": 1,
    "tagger": 1,
    "utmos": 1,
    "stoi": 1,
    "pesq": 1,
}


class Panel:
    """Safe to share between threads. Roles with the same identity share one loaded judge."""

    def __init__(
        self,
        profile: Profile,
        models_dir: Path | None = None,
        offline: bool = False,
        progress: Progress | None = None,
        rehash: bool = False,
    ) -> None:
        self._progress = progress or Progress()
        self.shelf = Shelf(profile, models_dir, offline, self._progress, rehash)
        self._identities: dict[str, str] = {}
        self._judges: dict[str, Judge | str] = {}  # by identity; a string says why it cannot be had
        self._loading = defaultdict[str, Lock](Lock)
        self._lock = Lock()

    def identity(self, role: str) -> str:
        """Covers the weights, the settings and the code's revision. Nothing is downloaded or loaded."""
        with self._lock:
            if role not in self._identities:
                entry = self.shelf.entry(role)
                kind = entry.card.judge
                covered = digest([kind, REVISIONS[kind], entry.digest, entry.settings])
                self._identities[role] = f"{entry.name}@{covered[:8]}"
            return self._identities[role]

    def prepare(self, roles: Iterable[str]) -> None:
        """Download, check, build and load. A failure is kept, and raised by `measure`."""
        for role in _local(roles):
            self._judge(role)

    def problem(self, role: str) -> str | None:
        """Why the role's judge cannot be had, once it has been tried."""
        judge = self._judges.get(self.identity(role))
        return judge if isinstance(judge, str) else None

    def measure(self, question: Question[A], lab: Lab) -> A:
        judge = self._judge(question.role)
        if isinstance(judge, str):
            raise JudgeUnavailableError(judge)
        return cast(A, judge.measure(question, lab))

    def downloads(self, roles: Iterable[str]) -> list[tuple[str, int]]:
        """The name and rough size of each model that is not on disk."""
        cards = [self.shelf.entry(role).card for role in _local(roles) if self.shelf.to_download(role)]
        return list({card.name: card.megabytes * 10**6 for card in cards}.items())

    def differs_from_paper(self, roles: Iterable[str]) -> dict[str, str]:
        """The paper's judge, for each role in which another stands."""
        return {role: name for role in _local(roles) if (name := paper.judge_replaced(role, self.shelf.entry(role)))}

    def _judge(self, role: str) -> Judge | str:
        identity = self.identity(role)
        with self._lock:
            loading = self._loading[identity]
        with loading:
            if identity not in self._judges:
                try:
                    judge = _build(self.shelf.entry(role).card.judge, self.shelf.model(role), self._progress)
                    self._judges[identity] = judge
                except RunError as error:
                    self._judges[identity] = str(error)
            return self._judges[identity]


def _local(roles: Iterable[str]) -> list[str]:
    asked = set(roles)
    return [role for role in ROLES if role in asked]


def _build(kind: JudgeKind, model: Model, progress: Progress) -> Judge:
    match kind:
        case "whisper":
            from sebench.judges.whisper.listener import WhisperJudge

            return WhisperJudge(model, progress)
        case "paraformer":
            from sebench.judges.paraformer import ParaformerJudge

            return ParaformerJudge(model)
        case "activity":
            from sebench.judges.activity import ActivityJudge

            return ActivityJudge(model)
        case "timing":
            from sebench.judges.timing import TimingJudge

            return TimingJudge(model)
        case "pitch":
            from sebench.judges.pitch import PitchJudge

            return PitchJudge(model)
        case "speaker":
            from sebench.judges.speaker import SpeakerJudge

            return SpeakerJudge(model)
        case "dnsmos":
            from sebench.judges.dnsmos import DnsmosJudge

            return DnsmosJudge(model)
        case "reverb":
            from sebench.judges.reverb import ReverbJudge

            return ReverbJudge(model)
        case "tagger":
            from sebench.judges.tagger import TaggerJudge

            return TaggerJudge(model)
        case "utmos":
            from sebench.judges.utmos import UtmosJudge

            return UtmosJudge(model)
        case "stoi":
            from sebench.judges.intelligibility import StoiJudge

            return StoiJudge(model)
        case "pesq":
            from sebench.judges.intelligibility import PesqJudge

            return PesqJudge(model)
