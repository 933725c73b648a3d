"""Which room best turns one set of band envelopes into another, once they are aligned.

A room is a direct sound, early reflections and an exponential tail. Power adds whatever the phase, so the model holds
for resynthesised speech too.
"""

from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from sebench.audio import RATE
from sebench.judges.spectra import Frames, moving_mean

Values = npt.NDArray[np.float64]

HOP = 128
FRAME_SECONDS = HOP / RATE
LONGEST_TAIL_FRAMES = 512
FLOOR = 1e-4  # of a band's mean power
QUIET_SHARE = 0.05
SLOPE_FRAMES = 12
LOSS_SCALE = 0.5  # squared natural logs of power: 3 dB
NEGLIGIBLE_MISMATCH = 0.03

SHORTEST_RT60, LONGEST_RT60 = 0.03, 4.0
COARSE_RT60S = np.geomspace(0.05, 2.5, 8)
FINE_STEPS = 1.3 ** np.arange(-2, 3)
EARLY_SPEED = 6  # how many times faster than the tail the early reflections die
# Shares of the power in the early reflections and in the tail. The rest is the direct sound.
COARSE_SHAPES = ((0, 0.15), (0, 0.65))
FINE_SHAPES = (
    *((0, tail) for tail in (0.04, 0.08, 0.15, 0.3, 0.55, 0.85)),
    *((0.4 * (1 - tail), tail) for tail in (0.04, 0.08, 0.15, 0.3)),
)


class Decay(NamedTuple):
    rt60: float
    tail_share: float  # of the power
    explained: float  # the share of the mismatch with the dry source that this room removes


def relative(bands: Frames) -> Frames:
    """Each band against its own mean, which takes out level, microphone and the colour of voice and room."""
    return np.asarray(bands / (bands.mean(axis=0) + 1e-20))


def quiet_level(bands: Frames) -> Frames:
    return np.asarray(np.sort(bands, axis=0)[int(len(bands) * QUIET_SHARE)])


def tails(dry: Frames, rt60s: npt.ArrayLike) -> Frames:
    """[rt60, frame, band]: `dry` through exponential decays of unit power, by doubling the reach at each step."""
    kept = (10 ** (-6 * FRAME_SECONDS / np.asarray(rt60s)))[:, None, None]
    result, reach = dry * (1 - kept).astype(np.float32), 1
    while reach < min(len(dry), LONGEST_TAIL_FRAMES):
        result[:, reach:] += (kept**reach).round(12).astype(np.float32) * result[:, :-reach]
        reach *= 2
    return np.asarray(result)


class Fit:
    def __init__(self, dry: Frames, wet: Frames) -> None:
        self._dry, wet = relative(dry), relative(wet)
        self._floor = FLOOR + quiet_level(self._dry)
        self._quiet = np.argsort(moving_mean(wet, 2).sum(axis=1), kind="stable")[: 1 + int(len(wet) * QUIET_SHARE)]
        self._noise = wet[self._quiet].mean(axis=0)
        self._views = _views(np.log(wet + self._floor))
        self._sizes = [_size(view) for view in self._views]

    def coarse(self) -> Decay:
        return self._best(COARSE_RT60S, COARSE_SHAPES)

    def fine(self) -> Decay:
        return self._best(self.coarse().rt60 * FINE_STEPS, FINE_SHAPES)

    def _best(self, rt60s: Values, shapes: tuple[tuple[float, float], ...]) -> Decay:
        dry, (early, late) = self._dry, np.split(tails(self._dry, [*rt60s / EARLY_SPEED, *rt60s]), 2)
        by_band = np.array([self._mismatch((1 - e - t) * dry + e * early + t * late) for e, t in shapes])
        table = by_band.mean(axis=2)
        # A real room's shape varies with frequency, but letting each band choose alone fits a voice's quirks too.
        least = table.min(axis=0) + by_band.min(axis=0).mean(axis=1)
        best = int(least.argmin())
        rt60 = np.clip(rt60s[0] * (rt60s[1] / rt60s[0]) ** _vertex(least, best), SHORTEST_RT60, LONGEST_RT60)
        explained = 1 - table[:, best].min() / self._mismatch(dry[None]).mean()
        return Decay(float(rt60), shapes[table[:, best].argmin()][1], float(explained))

    def _mismatch(self, candidates: Frames) -> Values:
        """[candidate, band]"""
        # Steady noise in the output must not pass for a long tail.
        noise = np.maximum(self._noise - candidates[:, self._quiet].mean(axis=1, keepdims=True), 0)
        views = _views(np.log(candidates + (self._floor + noise)))
        # Against the size of both, or else any blur would look like a better match to another voice.
        level, slope = (
            (_size(own - other) + NEGLIGIBLE_MISMATCH) / np.sqrt(_size(own) + size + NEGLIGIBLE_MISMATCH)
            for own, other, size in zip(views, self._views, self._sizes, strict=True)
        )
        return np.asarray(np.sqrt(level * slope), np.float64)


def _views(logs: Frames) -> tuple[Frames, Frames]:
    """Levels show how far the gaps are filled; slopes do not mind that another take stresses other syllables."""
    lag = min(SLOPE_FRAMES, logs.shape[-2] - 1)
    return logs - _mean_over_time(logs)[..., None, :], logs[..., lag:, :] - logs[..., :-lag, :]


def _size(values: Frames) -> Frames:
    """Cauchy's loss, so that a changed word counts for little."""
    return _mean_over_time(np.log(1 + values * values * (1 / LOSS_SCALE)))


def _mean_over_time(values: Frames) -> Frames:
    """Several times faster than `mean` across so short a last axis."""
    return np.full(values.shape[-2], 1 / values.shape[-2], np.float32) @ values


def _vertex(values: Values, lowest: int) -> float:
    """Where the parabola through the lowest value and its neighbours turns."""
    if lowest in (0, len(values) - 1):
        return lowest
    left, middle, right = values[lowest - 1 : lowest + 2]
    return float(lowest + (left - right) / (2 * (left - 2 * middle + right) + 1e-12))
