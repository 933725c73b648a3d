"""The change in speaking rate, from the time that passes between matching onsets of source and output.

Onsets are used because a room smears the ends of sounds and leaves their starts. A stretch that gained or lost far
more time than the others holds added or removed words, and is left out. Pauses between the words are part of the
rate, but a single one that was put in or taken out is not.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sebench.catalog.model import Model
from sebench.judges import warp
from sebench.judges.dtw import Indices
from sebench.judges.judge import Lab
from sebench.judges.spectra import Frames
from sebench.measures.timing import CompareTiming, Timing

ONSET_REACH = 3  # frames to either side that an onset must top
ONSET_FLOOR = 1e-4
LEAST_ONSETS = 3
LEAST_JUMP = 2.5  # frames; the alignment itself errs by less
JUMP_SPREADS = 5  # times the median jump, so that re-spoken timing is not taken for changed words
REFITS = 3
LEAST_PAUSES = 2


class TimingJudge:
    def __init__(self, model: Model) -> None:
        """It has no files or settings."""

    def measure(self, question: CompareTiming, lab: Lab, /) -> Timing:
        source, output = lab.clip(question.source), lab.clip(question.output)
        ratio = speech_ratio(warp.align(source.at_16k, output.at_16k))
        return Timing(source.seconds, output.seconds, None if ratio is None else round(ratio, 4))


def speech_ratio(alignment: warp.Alignment) -> float | None:
    before = _onsets(alignment.source_bands, alignment.matched())
    if len(before) < LEAST_ONSETS:
        return None
    after = alignment.to_output(before * warp.FRAME_SECONDS) / warp.FRAME_SECONDS
    took, takes = np.diff(before), np.diff(after)
    ratio = float(np.median((after[2:] - after[:-2]) / (before[2:] - before[:-2])))
    for _ in range(REFITS):
        jumps = np.abs(takes - ratio * took)
        steady = jumps <= max(LEAST_JUMP * max(ratio, 1), JUMP_SPREADS * float(np.median(jumps)))
        ratio = float(takes[steady].sum() / took[steady].sum())
    speech_jumps = np.abs(_spoken(alignment.output_bands, after) - ratio * _spoken(alignment.source_bands, before))
    pauses = ~steady & (speech_jumps < jumps / 2)
    counted = steady | pauses if pauses.sum() >= LEAST_PAUSES else steady
    return float(takes[counted].sum() / took[counted].sum()) or None


def _onsets(power: Frames, speech: warp.Mask) -> Indices:
    level = np.log(np.pad(power, ((1, 1), (0, 0)), "edge") + ONSET_FLOOR)
    rise = np.maximum(level[2:] - level[:-2], 0).sum(axis=1)
    tops = sliding_window_view(np.pad(rise, ONSET_REACH), 2 * ONSET_REACH + 1).argmax(axis=1) == ONSET_REACH
    return np.flatnonzero(tops & (speech | np.append(speech[1:], False)))


def _spoken(power: Frames, marks: Indices | warp.Times) -> warp.Times:
    """How many speech frames lie between each mark and the next."""
    return np.diff(np.interp(marks, np.arange(len(power)), np.cumsum(warp.speech_frames(power))))
