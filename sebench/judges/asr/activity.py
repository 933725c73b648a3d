"""How much of a clip is sound that could be speech."""

import numpy as np

from sebench.audio import RATE, Clip, from_samples
from sebench.dsp.activity import FRAME_SECONDS, Envelope, envelope
from sebench.judges.judge import Context, Examples, Finding, Judge
from sebench.questions.speech import Activity, FindActivity

SENTENCE_SECONDS = 1.0  # the least that the self-check's sentence holds


def envelope_of(clip: Clip) -> Envelope:
    return clip.derived("envelope", lambda: envelope(clip.at_16k))


class ActivityJudge(Judge):
    kind = "activity"
    roles = ("activity",)
    revision = 2

    def measure(self, question: FindActivity, context: Context, /) -> Activity:
        active = envelope_of(context.clip(question.audio)).active
        return Activity(round(int(active.sum()) * FRAME_SECONDS, 2))

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        clips = examples.get("en_noisy").output, examples.add(from_samples(np.zeros(RATE), RATE))
        spoken, silent = (examples.ask(FindActivity(clip)).seconds for clip in clips)
        passed = spoken >= SENTENCE_SECONDS and not silent
        return Finding(passed, f"It finds {spoken:.1f} s of speech in a sentence and {silent:.1f} s in silence.")
