"""Paralinguistic events: a judge scores breath, laugh, cough and sigh from 0 (absent) to 3 (prominent).

It is told neither the event nor the operation. Adding needs 2 or more, and removing 1 or less. The two rule sets
agree. A reply that lacks a score is an error, and never reaches this rule, so it cannot pass a removal.
"""

from typing import Any

from sebench.dataset.samples import ParalinguisticAnchor, Sample
from sebench.measures.measure import Measure
from sebench.measures.opinions import TOP_EVENT_SCORE, RateEvents
from sebench.measures.question import AudioId, Question
from sebench.tasks import judged
from sebench.tasks.case import Case, Verdict

LEAST_WHEN_ADDED = 2
MOST_WHEN_REMOVED = 1
SCALE = ("absent", "faint", "noticeable", "prominent")


def question(sample: Sample, output: AudioId) -> RateEvents:
    return RateEvents(output, sample.language)


def needs(case: Case, anchor: ParalinguisticAnchor) -> list[Question[Any]]:
    return [question(case.sample, case.output)]


def corrected(case: Case, anchor: ParalinguisticAnchor) -> Verdict:
    opinion = case.ask(question(case.sample, case.output))
    score = opinion.event_scores[anchor.event]
    if anchor.operation == "add":
        passed, gate = score >= LEAST_WHEN_ADDED, Measure(score, low=LEAST_WHEN_ADDED)
        needed = f"adding one needs {LEAST_WHEN_ADDED} or more"
    else:
        passed, gate = score <= MOST_WHEN_REMOVED, Measure(score, high=MOST_WHEN_REMOVED)
        needed = f"removing it needs {MOST_WHEN_REMOVED} or less"
    finding = f"The judge found the {anchor.event} {SCALE[score]} ({score} out of {TOP_EVENT_SCORE})"
    measures = {"predicted_score": gate, "event_scores": Measure(opinion.event_scores)}
    return judged.verdict(case, opinion, passed, finding if passed else f"{finding}, and {needed}", measures)


official = corrected
