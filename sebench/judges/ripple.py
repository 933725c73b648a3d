"""The fine, fixed ripple that a room's reflections print on the spectrum.

A bathroom's tail is hardly longer than the blur of a vocoder, but its ripple is as deep as a hall's, and resynthesis
adds none. A voice's harmonics move, so only a room's ripple is the same in both halves of a clip.
"""

import numpy as np

from sebench.audio import RATE, Samples
from sebench.judges.spectra import Frames, moving_mean, power

SIZE, HOP = 1024, 256
BINS = slice(625 * SIZE // RATE, 5300 * SIZE // RATE)
ENVELOPE_BINS = 8  # to either side
FLOOR = 1e-6  # of the mean power
PRIOR_FRAMES = 3  # shrinks the mean of a few frames towards no ripple


def added_ripple(source: Samples, output: Samples) -> float:
    """The variance in dB² of the ripple that the output has and the source lacks."""
    before, after = _ripple_of_halves(source), _ripple_of_halves(output)
    return float(((after - before) * after[::-1]).mean())


def _ripple_of_halves(samples: Samples) -> Frames:
    bins = power(samples, SIZE, HOP)[:, BINS]
    decibels = 10 * np.log10(bins + (FLOOR * bins.mean() + 1e-20))
    envelope = moving_mean(decibels.T, ENVELOPE_BINS).T
    loud = envelope > np.sort(envelope, axis=0)[len(envelope) // 2]
    counts = np.cumsum(loud.sum(axis=1))
    middle = [int(np.searchsorted(counts, counts[-1] / 2))]
    halves = zip(np.split((decibels - envelope) * loud, middle), np.split(loud, middle), strict=True)
    return np.array([ripple.sum(axis=0) / (used.sum(axis=0) + PRIOR_FRAMES) for ripple, used in halves], np.float32)
