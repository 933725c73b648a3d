"""Acoustic editing is three edits, each with its own rules: enhancement, adding a background and adding a room."""

from typing import Any

from sebench.dataset.samples import AcousticAnchor
from sebench.measures.question import Question
from sebench.tasks import background, enhancement, room
from sebench.tasks.case import Case, Verdict


def needs(case: Case, anchor: AcousticAnchor) -> list[Question[Any]]:
    if anchor.subtask == "enhancement":
        return enhancement.needs(case)
    return room.needs(case) if anchor.env_type == "reverb" else background.needs(case)


def corrected(case: Case, anchor: AcousticAnchor) -> Verdict:
    if anchor.subtask == "enhancement":
        return enhancement.corrected(case)
    return room.corrected(case, anchor) if anchor.env_type == "reverb" else background.corrected(case, anchor)


def official(case: Case, anchor: AcousticAnchor) -> Verdict:
    if anchor.subtask == "enhancement":
        return enhancement.official(case)
    return room.official(case, anchor) if anchor.env_type == "reverb" else background.official(case, anchor)
