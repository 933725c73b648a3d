"""Every kind of edit, and every check beside the edits and the words, listed once."""

from typing import Any, Protocol

from sebench.benchmarks import edits
from sebench.rules import (
    background,
    content,
    emotion,
    enhancement,
    kept,
    paralinguistic,
    pitch,
    room,
    speaker,
    speed,
    stress,
    style,
    volume,
)
from sebench.rules.case import Case, Verdict


class EditRule(Protocol):
    def corrected(self, case: Case, edit: Any) -> Verdict: ...

    def official(self, case: Case, edit: Any) -> Verdict: ...


class Check(Protocol):
    def applies(self, case: Case) -> bool: ...

    def check(self, case: Case) -> Verdict:
        """Its measures join the sample's. Only a check that is named after an aspect gates anything."""


EDITS: dict[type[edits.Edit], EditRule] = {
    edits.ContentEdit: content,
    edits.SpeakerEdit: speaker,
    edits.EmotionEdit: emotion,
    edits.StyleEdit: style,
    edits.SpeedEdit: speed,
    edits.PitchEdit: pitch,
    edits.VolumeEdit: volume,
    edits.StressEdit: stress,
    edits.EventEdit: paralinguistic,
    edits.EnhancementEdit: enhancement,
    edits.RoomEdit: room,
    edits.BackgroundEdit: background,
}

CHECKS: dict[str, Check] = {
    "voice": kept.voice,
    "pace": kept.pace,
    "pitch": kept.pitch,
    "sound": kept.sound,
    "locality": kept.locality,
}
