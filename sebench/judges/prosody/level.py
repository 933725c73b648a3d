"""How much louder an output says the speech of its source."""

import numpy as np

from sebench.audio import Clip
from sebench.dsp.alignment import HOP, align_clips
from sebench.dsp.dtw import Indices
from sebench.dsp.spectra import mel_power
from sebench.judges.judge import Context, Examples, Finding, Judge
from sebench.questions.prosody import CompareLevel, LevelChange

LEAST_FRAMES = 6


class LevelJudge(Judge):
    kind = "level"
    roles = ("level",)
    revision = 2

    def measure(self, question: CompareLevel, context: Context, /) -> LevelChange:
        source, output = context.clip(question.source), context.clip(question.output)
        alignment = align_clips(source, output)
        shared = alignment.matched()[alignment.source_frames]
        frames = np.unique(alignment.source_frames[shared]), np.unique(alignment.output_frames[shared])
        if min(map(len, frames)) < LEAST_FRAMES:
            return LevelChange(None)
        return LevelChange(round(_level(output, frames[1]) - _level(source, frames[0]), 2) + 0.0)

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        clip = examples.clip(examples.get("en_replace").source)
        change = examples.ask(
            CompareLevel(clip.id, examples.add(Clip(clip.samples * np.float32(0.5), clip.rate)))
        ).decibels
        return Finding(change == -6.02, f"It finds a change of {change} dB in a clip at half its amplitude.")


def _level(clip: Clip, frames: Indices) -> float:
    """The mean in dB of the louder half, which neither a burst nor noise in the gaps moves much."""
    decibels = np.sort(10 * np.log10(mel_power(clip.at_16k, hop=HOP).sum(axis=1, dtype=np.float64)[frames] + 1e-30))
    return float(decibels[len(decibels) // 2 :].mean())
