"""Which room best turns one set of band envelopes into another, once they are aligned.

A room is a direct sound and an exponential tail. Power adds whatever the phase, so the model holds for resynthesised
speech too.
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
SLOPE_FRAMES = 8
LOSS_SCALE = 0.5  # squared natural logs of power: 3 dB
NEGLIGIBLE_MISMATCH = 0.03

SHORTEST_RT60, LONGEST_RT60 = 0.03, 4.0
COARSE_RT60S = np.geomspace(0.05, 2.5, 8)
COARSE_SHARES = (0.25, 0.8)
FINE_STEPS = 1.3 ** np.arange(-2, 3)
FINE_SHARES = (0.1, 0.25, 0.5, 0.8, 0.97)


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
        return self._best(COARSE_RT60S, COARSE_SHARES)

    def fine(self) -> Decay:
        return self._best(self.coarse().rt60 * FINE_STEPS, FINE_SHARES)

    def _best(self, rt60s: Values, shares: tuple[float, ...]) -> Decay:
        late = tails(self._dry, rt60s)
        table = np.array([self._mismatch((1 - share) * self._dry + share * late) for share in shares])
        least = table.min(axis=0)
        best = int(least.argmin())
        rt60 = np.clip(rt60s[0] * (rt60s[1] / rt60s[0]) ** _vertex(least, best), SHORTEST_RT60, LONGEST_RT60)
        explained = 1 - least[best] / self._mismatch(self._dry[None])[0]
        return Decay(float(rt60), shares[table[:, best].argmin()], float(explained))

    def _mismatch(self, candidates: Frames) -> Values:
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
    means = np.full(logs.shape[-2], 1 / logs.shape[-2], np.float32) @ logs
    return logs - means[..., None, :], logs[..., lag:, :] - logs[..., :-lag, :]


def _size(values: Frames) -> Frames:
    """Cauchy's loss, so that a changed word counts for little."""
    return np.asarray(np.log(1 + values * values * (1 / LOSS_SCALE)).mean(axis=(-2, -1)))


def _vertex(values: Values, lowest: int) -> float:
    """Where the parabola through the lowest value and its neighbours turns."""
    if lowest in (0, len(values) - 1):
        return lowest
    left, middle, right = values[lowest - 1 : lowest + 2]
    return float(lowest + (left - right) / (2 * (left - 2 * middle + right) + 1e-12))
