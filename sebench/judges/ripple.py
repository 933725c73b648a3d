"""The fine, fixed ripple that a room's reflections print on the spectrum.

A bathroom's tail is hardly longer than the blur of a vocoder, but its ripple is deep, and resynthesis adds none.
A voice's harmonics move, so only a room's ripple is the same in both halves of a clip.
"""

from typing import NamedTuple

import numpy as np

from sebench.audio import RATE, Samples
from sebench.judges.spectra import Frames, moving_mean, power

SIZE, HOP = 1024, 256
BINS = slice(625 * SIZE // RATE, 5300 * SIZE // RATE)
ENVELOPE_BINS = 8  # to either side
FLOOR = 1e-6  # of the mean power
PRIOR_FRAMES = 3  # shrinks the mean of a few frames towards no ripple

# A reflection that arrives t late ripples with a period of 1 / t, so a longer tail makes a finer ripple.
ENVELOPE_DELAY, LATE_DELAY = 0.003, 0.014  # seconds
# Medians on speech in exponential rooms. The window cannot resolve longer tails.
LATE_SHARES, RT60S = (0.065, 0.1, 0.145, 0.18, 0.2), (0.06, 0.1, 0.16, 0.24, 0.35)


class Ripple(NamedTuple):
    variance: float  # dB²
    rt60: float  # rough, but it needs no alignment and no likeness of voice


def added_ripple(source: Samples, output: Samples) -> Ripple:
    """The ripple that the output has and the source lacks."""
    after = _ripple_of_halves(output)
    added, other_half = after - _ripple_of_halves(source), after[::-1]
    by_delay = (np.fft.rfft(added) * np.fft.rfft(other_half).conj()).real.sum(axis=0)
    delays = np.fft.rfftfreq(after.shape[1], RATE / SIZE)
    late_share = by_delay[delays > LATE_DELAY].sum() / max(by_delay[delays > ENVELOPE_DELAY].sum(), 1e-9)
    return Ripple(float((added * other_half).mean()), float(np.interp(late_share, LATE_SHARES, RT60S)))


def _ripple_of_halves(samples: Samples) -> Frames:
    bins = power(samples, SIZE, HOP)[:, BINS]
    decibels = 10 * np.log10(bins + (FLOOR * bins.mean() + 1e-20))
    envelope = moving_mean(decibels.T, ENVELOPE_BINS).T
    loud = envelope > np.sort(envelope, axis=0)[len(envelope) // 2]
    counts = np.cumsum(loud.sum(axis=1))
    middle = [int(np.searchsorted(counts, counts[-1] / 2))]
    halves = zip(np.split((decibels - envelope) * loud, middle), np.split(loud, middle), strict=True)
    return np.array([ripple.sum(axis=0) / (used.sum(axis=0) + PRIOR_FRAMES) for ripple, used in halves], np.float32)
