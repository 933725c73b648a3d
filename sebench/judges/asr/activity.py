"""How much of a clip is sound that could be speech."""

import numpy as np

from sebench.audio import RATE, Clip, from_samples
from sebench.dsp import f0
from sebench.dsp.activity import FRAME_SECONDS, Envelope, envelope
from sebench.judges.judge import Context, Examples, Finding, Judge
from sebench.questions.speech import Activity, FindActivity, FindVoicing, Voicing

SENTENCE_SECONDS = 1.0  # the least that the self-check's sentence holds
WORD_EDGE_SECONDS = 0.03  # of a word's time, at either end, may be its neighbour's


def envelope_of(clip: Clip) -> Envelope:
    return clip.derived("envelope", lambda: envelope(clip.at_16k))


class ActivityJudge(Judge):
    kind = "activity"
    roles = ("activity",)

    def measure(self, question: FindActivity | FindVoicing, context: Context, /) -> Activity | Voicing:
        clip = context.clip(question.audio)
        if isinstance(question, FindVoicing):
            return _voicing(clip, question.spans)
        return Activity(round(int(envelope_of(clip).active.sum()) * FRAME_SECONDS, 2))

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        clips = examples.get("en_noisy").output, examples.add(from_samples(np.zeros(RATE), RATE))
        spoken, silent = (examples.ask(FindActivity(clip)).seconds for clip in clips)
        passed = spoken >= SENTENCE_SECONDS and not silent
        return Finding(passed, f"It finds {spoken:.1f} s of speech in a sentence and {silent:.1f} s in silence.")


def _voicing(clip: Clip, spans: tuple[tuple[float, float], ...]) -> Voicing:
    voiced = f0.track(clip.at_16k) > 0
    times = np.arange(len(voiced)) * f0.FRAME_SECONDS
    inside = np.zeros_like(voiced)
    for start, end in spans:
        inside |= (times >= start + WORD_EDGE_SECONDS) & (times <= end - WORD_EDGE_SECONDS)
    active = envelope_of(clip).active
    sounding = active[np.minimum((times / FRAME_SECONDS).astype(int), len(active) - 1)]
    return Voicing(*(round(int((voiced & part).sum()) / max(int(part.sum()), 1), 2) for part in (inside, sounding)))
