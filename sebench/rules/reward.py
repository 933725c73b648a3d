"""A reward for training, from 0 to 1: the product of a credit for each edit, for the words and for each kept aspect.

A verdict that passes earns 1. One that fails earns at most its ceiling below, and less the further its measures are
from passing. A product, because a sum would pay for an edit that was bought with the words or the voice.
"""

from math import prod

from sebench.rules.case import Verdict
from sebench.rules.verdicts import SampleVerdicts

FAILED_EDIT = FAILED_WORDS = 0.25
FAILED_ASPECT = 0.5  # so that an edit with one side effect still beats an untouched copy


def reward(verdicts: SampleVerdicts) -> float | None:
    """None while any verdict lacks its judge."""
    if not verdicts.has_speech:
        return 0.0
    parts = [(edit, FAILED_EDIT) for edit in verdicts.edits] + [(verdicts.preservation, FAILED_WORDS)]
    parts += [(aspect, FAILED_ASPECT) for aspect in verdicts.kept.values()]
    if any(verdict.unscored for verdict, _ in parts):
        return None
    return round(prod(_credit(verdict, ceiling) for verdict, ceiling in parts), 6)


def _credit(verdict: Verdict, ceiling: float) -> float:
    credit = 1.0 if verdict.passed else ceiling * (1 + _nearness(verdict)) / 2
    probability = verdict.measures.get("emotion_probability")
    return credit * (1 + probability.value) / 2 if probability else credit


def _nearness(verdict: Verdict) -> float:
    """1 at the threshold and falling towards 0, for the measure that fails by most; 0 if no number says why."""
    gaps = [
        abs(measure.value - bound) / (abs(bound) or 1)
        for measure in verdict.measures.values()
        if (bound := measure.missed_bound) is not None
    ]
    return 1 / (1 + max(gaps)) if gaps else 0.0
