"""Paralinguistic events: a judge scores breath, laugh, cough and sigh from 0 (absent) to 3 (prominent).

It is told neither the event nor the operation. Adding needs 2 or more, and removing 1 or less. The corrected rule
also fails a copy of the source. A reply from the official cache may lack the score: the official code takes it for 0,
which passes a removal, and the corrected rule leaves the target unscored.
"""

from sebench.benchmarks.edits import EventEdit
from sebench.benchmarks.samples import Sample
from sebench.questions.question import AudioId, Measure
from sebench.questions.ratings import TOP_EVENT_SCORE, RateEvents
from sebench.rules import judged
from sebench.rules.case import Case, Verdict

LEAST_WHEN_ADDED = 2
MOST_WHEN_REMOVED = 1
SCALE = ("absent", "faint", "noticeable", "prominent")


def question(sample: Sample, output: AudioId) -> RateEvents:
    return RateEvents(output, sample.language)


def corrected(case: Case, edit: EventEdit) -> Verdict:
    if copy := judged.copied(case, pauses_count=True):
        return copy
    if edit.event not in case.ask(question(case.sample, case.output)).event_scores:
        return Verdict(None, f"The judge's reply has no score for the {edit.event}.", unscored=True)
    return official(case, edit)


def official(case: Case, edit: EventEdit) -> Verdict:
    rating = case.ask(question(case.sample, case.output))
    score = rating.event_scores.get(edit.event, 0)
    if edit.operation == "add":
        passed, gate = score >= LEAST_WHEN_ADDED, Measure(score, low=LEAST_WHEN_ADDED)
        needed = f"adding one needs {LEAST_WHEN_ADDED} or more"
    else:
        passed, gate = score <= MOST_WHEN_REMOVED, Measure(score, high=MOST_WHEN_REMOVED)
        needed = f"removing it needs {MOST_WHEN_REMOVED} or less"
    finding = f"The judge found the {edit.event} {SCALE[score]} ({score} out of {TOP_EVENT_SCORE})"
    measures = {"predicted_score": gate, "event_scores": Measure(rating.event_scores)}
    return judged.verdict(rating, passed, finding if passed else f"{finding}, and {needed}", measures)
