"""Every kind of edit, and every check beside the edits and the words, listed once."""

from collections.abc import Iterable
from typing import Any, Protocol

from sebench.benchmarks import edits
from sebench.questions.question import Question
from sebench.rules import (
    background,
    content,
    emotion,
    enhancement,
    paralinguistic,
    pitch,
    room,
    speaker,
    speed,
    stress,
    style,
)
from sebench.rules.case import Case, Verdict


class EditRule(Protocol):
    def needs(self, case: Case, edit: Any) -> Iterable[Question[Any]]:
        """The questions that are sure to be asked, for plans and estimates."""

    def corrected(self, case: Case, edit: Any) -> Verdict: ...

    def official(self, case: Case, edit: Any) -> Verdict: ...


class Check(Protocol):
    def applies(self, case: Case) -> bool: ...

    def needs(self, case: Case) -> Iterable[Question[Any]]: ...

    def check(self, case: Case) -> Verdict:
        """Its measures join the sample's."""


EDITS: dict[type[edits.Edit], EditRule] = {
    edits.ContentEdit: content,
    edits.SpeakerEdit: speaker,
    edits.EmotionEdit: emotion,
    edits.StyleEdit: style,
    edits.SpeedEdit: speed,
    edits.PitchEdit: pitch,
    edits.StressEdit: stress,
    edits.EventEdit: paralinguistic,
    edits.EnhancementEdit: enhancement,
    edits.RoomEdit: room,
    edits.BackgroundEdit: background,
}

CHECKS: dict[str, Check] = {}
