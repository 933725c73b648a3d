"""Emotion: a judge that is not told the target names the emotion in the output's voice, and it must be the target.

The corrected rule also fails a copy of the source. A reply with no label from the row's taxonomy is an error, and never
reaches this rule. The built-in judge gives a probability to each label that it knows, and the target's must reach a
threshold.
"""

from msgspec.structs import replace

from sebench.benchmarks.edits import EmotionEdit, SpeakerEdit
from sebench.benchmarks.samples import Sample
from sebench.errors import JudgeUnavailableError
from sebench.questions.emotion import ClassifyEmotion
from sebench.questions.question import AudioId, Measure
from sebench.questions.ratings import NameEmotion
from sebench.questions.voice import CompareVoiceWithSource
from sebench.rules import judged
from sebench.rules.case import Case, Verdict

MIN_PROBABILITY = 0.34  # on corpora that the head never saw, at most about a tenth of wrong targets reach it


def question(sample: Sample, edit: EmotionEdit, output: AudioId) -> NameEmotion:
    text = sample.expected_text.strip()
    return NameEmotion(output, sample.language, edit.taxonomy, text, edit.labels, edit.descriptions)


def corrected(case: Case, edit: EmotionEdit) -> Verdict:
    return judged.copied(case) or official(case, edit)


def official(case: Case, edit: EmotionEdit) -> Verdict:
    if case.builtin_judge:
        return _by_builtin_judge(case, edit.emotion)
    rating = case.ask(question(case.sample, edit, case.output))
    heard, wanted = rating.predicted_emotion, edit.emotion
    finding = f"The judge heard the emotion as {heard}, " + ("as asked" if heard == wanted else f"not {wanted}")
    return judged.verdict(rating, heard == wanted, finding, {"predicted_emotion": Measure(heard)})


def _by_builtin_judge(case: Case, wanted: str) -> Verdict:
    asked = _classify(case)
    try:  # the voiceprints are free where the check of the voice can be made
        if asked.source:
            case.ask(CompareVoiceWithSource(case.source, case.output))
    except JudgeUnavailableError:
        asked = replace(asked, voiceprints=False)
    emotions = case.ask(asked)
    chances, heard = emotions.probabilities, emotions.likeliest
    measures = {"predicted_emotion": Measure(heard), "emotion_voiceprints": Measure(emotions.voiceprints)}
    if wanted not in chances:
        return Verdict(None, f"The built-in judge does not know the emotion {wanted}.", measures, unscored=True)
    measures["emotion_probability"] = Measure(chances[wanted], low=MIN_PROBABILITY)
    lack = ", with no voiceprints to go by," if asked.source and not emotions.voiceprints else ""
    rival = f", and {heard} {chances[heard]:.1%}" if heard != wanted else ""
    reason = f"The built-in judge{lack} gives {wanted} {chances[wanted]:.1%} ({MIN_PROBABILITY:.0%} is needed){rival}."
    return Verdict(chances[wanted] >= MIN_PROBABILITY, reason, measures)


def _classify(case: Case) -> ClassifyEmotion:
    """The source says nothing about the habits of a voice that is to be another's."""
    same_voice = case.sample.edit(SpeakerEdit) is None
    return ClassifyEmotion(case.output, case.source if same_voice else None, voiceprints=same_voice)
