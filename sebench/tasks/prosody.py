"""Prosody editing: a change of speed, of pitch or of one word's stress, each with its own rules."""

from typing import Any

from sebench.dataset.samples import ProsodyAnchor
from sebench.measures.question import Question
from sebench.tasks import pitch, speed, stress
from sebench.tasks.case import Case, Verdict


def needs(case: Case, anchor: ProsodyAnchor) -> list[Question[Any]]:
    return {"speed": speed.needs, "pitch": pitch.needs, "stress": stress.needs}[anchor.prosody_type](case)


def corrected(case: Case, anchor: ProsodyAnchor) -> Verdict:
    rules = {"speed": speed.corrected, "pitch": pitch.corrected, "stress": stress.corrected}
    return rules[anchor.prosody_type](case, anchor)


def official(case: Case, anchor: ProsodyAnchor) -> Verdict:
    rules = {"speed": speed.official, "pitch": pitch.official, "stress": stress.official}
    return rules[anchor.prosody_type](case, anchor)
