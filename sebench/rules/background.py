"""Background transfer: of outdoor, crowd and music, the tagger must hear the requested one most, and more than before.

Official: the clips are tagged as they stand. Corrected: both are first brought to one level, so that the verdict
does not depend on how loud the output was saved. The thresholds are the same. The background must also lie under
the speech: with what is before, after and between the words cut away, the tagger must still hear it.
"""

from sebench.benchmarks.edits import BackgroundEdit
from sebench.questions.acoustics import BACKGROUND_LABELS, Tag, TagSpeech
from sebench.questions.question import Measure
from sebench.rules.case import Case, Verdict

LEAST_SCORE = 0.1
LEAST_GAIN = 0.03
LEAST_LEAD = 0.0001  # over an earlier group, in scores rounded to four places
LEAST_UNDER_SPEECH = LEAST_GAIN / 2  # less than for the whole clip, since speech masks what is under it


def corrected(case: Case, edit: BackgroundEdit) -> Verdict:
    whole, wanted = _judge(case, edit, levelled=True), edit.background
    if not whole.passed:
        return whole
    before, after = (case.ask(TagSpeech(case.source, audio)) for audio in (case.source, case.output))
    gain = round(after.groups[wanted] - before.groups[wanted], 4)
    measures = whole.measures | {"scene_gain_under_speech": Measure(gain, low=LEAST_UNDER_SPEECH)}
    if gain >= LEAST_UNDER_SPEECH:
        return Verdict(True, whole.reason, measures)
    reason = f"The {wanted} background does not lie under the speech: there its score rose by {gain:g}"
    return Verdict(False, f"{reason}, and {LEAST_UNDER_SPEECH:g} is needed.", measures)


def official(case: Case, edit: BackgroundEdit) -> Verdict:
    return _judge(case, edit, levelled=False)


def _judge(case: Case, edit: BackgroundEdit, levelled: bool) -> Verdict:
    before, after = (case.ask(Tag(audio, levelled)) for audio in (case.source, case.output))
    wanted = edit.background
    heard = max(BACKGROUND_LABELS, key=after.groups.__getitem__)
    score, gain = after.groups[wanted], round(after.groups[wanted] - before.groups[wanted], 4)
    measures = {
        "predicted_env_subtype": Measure(heard),
        "target_scene_score": Measure(score, low=LEAST_SCORE),
        "target_scene_gain": Measure(gain, low=LEAST_GAIN),
        "source_target_scene_score": Measure(before.groups[wanted]),
        "scene_group_scores": Measure({group: after.groups[group] for group in BACKGROUND_LABELS}),
        "source_scene_group_scores": Measure({group: before.groups[group] for group in BACKGROUND_LABELS}),
        "top_scene_labels": Measure([{"label": label, "score": value} for label, value in after.top_labels]),
    }
    if levelled:
        if heard != wanted:
            measures["target_scene_lead"] = Measure(round(score - after.groups[heard], 4), low=LEAST_LEAD)
        measures = {f"levelled_{name}": measure for name, measure in measures.items()}
    if heard != wanted and after.groups[heard] >= LEAST_SCORE:
        reason = f"The background is heard as {heard} ({after.groups[heard]:.2f}), not {wanted} ({score:.2f})."
    elif score < LEAST_SCORE:
        reason = f"No {wanted} background is heard: it scores {score:g}, and {LEAST_SCORE:g} is needed."
    elif gain < LEAST_GAIN:
        reason = f"The {wanted} background scores {score:g}, and the source already has {before.groups[wanted]:g}."
    else:
        return Verdict(True, f"The background is heard as {wanted} ({score:.2f}).", measures)
    return Verdict(False, reason, measures)
