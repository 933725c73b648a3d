"""A profile's local judges, each loaded when it is first needed."""

from collections import defaultdict
from collections.abc import Iterable
from threading import Lock, RLock
from typing import cast

from msgspec import Struct

from sebench.errors import JudgeUnavailableError, RunError
from sebench.files import digest
from sebench.judges.asr.chain import in_order
from sebench.judges.judge import Context, Judge
from sebench.judges.table import JUDGES, ROLES
from sebench.models.locations import ModelFiles
from sebench.questions.question import Question


class LocalJudges:
    """Safe to share between threads. Roles with the same identity share one loaded judge."""

    def __init__(self, files: ModelFiles) -> None:
        self._files = files
        self._identities: dict[str, str] = {}
        self._loaded: dict[str, Judge | str] = {}  # by identity; a string says why it cannot be loaded
        self._loading = defaultdict[str, Lock](Lock)
        self._lock = RLock()

    def identity(self, role: str) -> str:
        """Covers the weights, the settings, the code's revision and the judges it uses. Nothing is loaded."""
        with self._lock:
            if role not in self._identities:
                files = self._files.of(role)
                judge = JUDGES[files.card.judge]
                parts = [judge.kind, judge.revision, files.digest, files.settings, *map(self.identity, files.uses)]
                chain = in_order(role, files.settings.get("chain", ()))
                self._identities[role] = f"{'+'.join(self._files.of(one).name for one in chain)}@{digest(parts)[:8]}"
            return self._identities[role]

    def load(self, role: str) -> Judge:
        """Download, check and build. A failure is kept, and raised again at each call."""
        identity = self.identity(role)
        with self._lock:
            loading = self._loading[identity]
        with loading:
            if identity not in self._loaded:
                try:
                    self._loaded[identity] = JUDGES[self._files.of(role).card.judge](self._files.model(role))
                except RunError as error:
                    self._loaded[identity] = str(error)
        if isinstance(judge := self._loaded[identity], str):
            raise JudgeUnavailableError(judge)
        return judge

    def measure[A: Struct](self, question: Question[A], context: Context) -> A:
        return cast(A, self.load(question.role).measure(question, context))

    def downloads(self, roles: Iterable[str]) -> list[tuple[str, int]]:
        """The name and rough size of each model that is not on disk."""
        needed = self._files.with_used(_local(roles))
        cards = [self._files.of(role).card for role in needed if self._files.to_download(role)]
        return list({card.name: card.megabytes * 10**6 for card in cards}.items())

    def differs_from_paper(self, roles: Iterable[str]) -> dict[str, str]:
        """The paper's judge, for each role in which another stands."""
        return {role: name for role in _local(roles) if (name := self._files.paper_judge_replaced(role))}


def _local(roles: Iterable[str]) -> list[str]:
    asked = set(roles)
    return [role for role in ROLES if role in asked]
