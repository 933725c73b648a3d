"""The change in speaking rate, from the time that passes between matching onsets of source and output.

Onsets are used because a room smears the ends of sounds and leaves their starts. A stretch that gained or lost far
more time than the others holds added or removed words, and is left out. Pauses between the words are part of the
rate, but a single one that was put in or taken out is not.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sebench.dsp.alignment import FRAME_SECONDS, Alignment, Mask, Times, align_clips, speech_frames
from sebench.dsp.dtw import Indices
from sebench.dsp.spectra import Frames
from sebench.judges.judge import Context, Examples, Finding, Judge
from sebench.questions.prosody import CompareTiming, Timing

ONSET_REACH = 3  # frames to either side that an onset must top
ONSET_FLOOR = 1e-4
LEAST_ONSETS = 3
LEAST_JUMP = 2  # frames; the alignment itself errs by less
JUMP_SPREADS = 5  # times the median jump, so that re-spoken timing is not taken for changed words
WORST_MISS = 4  # frames; a stretch that is further off counts no more against a ratio
REFITS = 3
LEAST_PAUSES = 2
STRETCHES_BESIDE_PAUSE = 2  # with fewer, it is the silence between the speech and a click or a breath


class TimingJudge(Judge):
    kind = "timing"
    roles = ("timing",)
    revision = 3

    def measure(self, question: CompareTiming, context: Context, /) -> Timing:
        source, output = context.clip(question.source), context.clip(question.output)
        ratio = speech_ratio(align_clips(source, output))
        return Timing(source.seconds, output.seconds, None if ratio is None else round(ratio, 4))

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        return examples.tells_edit_from_source("en_slower")


def speech_ratio(alignment: Alignment) -> float | None:
    before = _onsets(alignment.source_bands, alignment.matched())
    if len(before) < LEAST_ONSETS:
        return None
    after = alignment.to_output(before * FRAME_SECONDS) / FRAME_SECONDS
    took, ratio = np.diff(before), _commonest_ratio(before, after)
    tolerance = max(LEAST_JUMP * max(ratio, 1), JUMP_SPREADS * float(np.median(np.abs(_jumps(before, after, ratio)))))
    for _ in range(REFITS):
        jumps = _lasting_jumps(before, after, ratio)
        steady = np.abs(jumps) <= tolerance
        ratio += float(jumps[steady].sum() / max(took[steady].sum(), 1))
    jumps = _lasting_jumps(before, after, ratio)
    speech_jumps = _jumps(_spoken(alignment.source_bands, before), _spoken(alignment.output_bands, after), ratio)
    inner = np.minimum(np.cumsum(steady), np.cumsum(steady[::-1])[::-1]) >= STRETCHES_BESIDE_PAUSE
    pauses = ~steady & inner & (np.abs(speech_jumps) < np.abs(jumps) / 2)
    if len(np.unique(np.cumsum(steady)[pauses])) >= LEAST_PAUSES:  # with no steady stretch between, two are one
        ratio += float(jumps[steady | pauses].sum() / took[steady | pauses].sum())
    return ratio if ratio > 0 else None


def _commonest_ratio(before: Indices, after: Times) -> float:
    """The ratio that the most stretches bear out. In a short clip, changed words would sway even a median."""
    spans = [(after[step:] - after[:-step]) / (before[step:] - before[:-step]) for step in (1, 2)]
    ratios = np.unique(np.concatenate(spans).round(3))
    misses = np.abs(np.diff(after) - ratios[:, None] * np.diff(before))
    return float(ratios[np.minimum(misses, WORST_MISS).sum(axis=1).argmin()])


def _jumps(before: Indices | Times, after: Times, ratio: float) -> Times:
    """The frames that each stretch between onsets takes beyond what the ratio predicts."""
    return np.diff(after - ratio * before)


def _lasting_jumps(before: Indices, after: Times, ratio: float) -> Times:
    """As `_jumps`, but an onset that was merely misplaced gives way to its neighbours."""
    lags = np.pad(after - ratio * before, 1, "edge")
    return np.diff(np.median(sliding_window_view(lags, 3), axis=1))


def _onsets(power: Frames, speech: Mask) -> Indices:
    level = np.log(np.pad(power, ((1, 1), (0, 0)), "edge") + ONSET_FLOOR)
    rise = np.maximum(level[2:] - level[:-2], 0).sum(axis=1)
    tops = sliding_window_view(np.pad(rise, ONSET_REACH), 2 * ONSET_REACH + 1).argmax(axis=1) == ONSET_REACH
    return np.flatnonzero(tops & (speech | np.append(speech[1:], False)))


def _spoken(power: Frames, marks: Indices | Times) -> Times:
    """How many speech frames lie before each mark."""
    return np.asarray(np.interp(marks, np.arange(len(power)), np.cumsum(speech_frames(power))))
