"""The room that an output adds to its source, whatever happened to the voice, the pace and the words.

A room is a direct sound, early reflections and an exponential tail. Power adds whatever the phase, so that model holds
for resynthesised speech too. The source's band envelopes are warped onto the output's time. A first room is fitted, the
warp is refined with that room applied (plain warping stretches vowels over their tails), and the room is fitted again.

A bathroom's tail is hardly longer than the blur of a vocoder, but its reflections print a deep ripple on the spectrum,
and resynthesis adds none. A voice's harmonics move, so only a room's ripple is the same in both halves of a clip.
"""

from typing import NamedTuple

import numpy as np
import numpy.typing as npt
from numpy.lib.stride_tricks import sliding_window_view

from sebench.audio import RATE, Samples
from sebench.dsp.alignment import Alignment
from sebench.dsp.dtw import Indices
from sebench.dsp.levels import levelled
from sebench.dsp.spectra import Frames, mel_power, moving_mean, power
from sebench.questions.acoustics import Room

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


RIPPLE_SIZE, RIPPLE_HOP = 1024, 256
RIPPLE_BINS = slice(625 * RIPPLE_SIZE // RATE, 5300 * RIPPLE_SIZE // RATE)
ENVELOPE_BINS = 8  # to either side
RIPPLE_FLOOR = 1e-6  # of the mean power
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
    delays = np.fft.rfftfreq(after.shape[1], RATE / RIPPLE_SIZE)
    late_share = by_delay[delays > LATE_DELAY].sum() / max(by_delay[delays > ENVELOPE_DELAY].sum(), 1e-9)
    return Ripple(float((added * other_half).mean()), float(np.interp(late_share, LATE_SHARES, RT60S)))


def _ripple_of_halves(samples: Samples) -> Frames:
    bins = power(samples, RIPPLE_SIZE, RIPPLE_HOP)[:, RIPPLE_BINS]
    decibels = 10 * np.log10(bins + (RIPPLE_FLOOR * bins.mean() + 1e-20))
    envelope = moving_mean(decibels.T, ENVELOPE_BINS).T
    loud = envelope > np.sort(envelope, axis=0)[len(envelope) // 2]
    counts = np.cumsum(loud.sum(axis=1))
    middle = [int(np.searchsorted(counts, counts[-1] / 2))]
    halves = zip(np.split((decibels - envelope) * loud, middle), np.split(loud, middle), strict=True)
    return np.array([ripple.sum(axis=0) / (used.sum(axis=0) + PRIOR_FRAMES) for ripple, used in halves], np.float32)


WINDOW = 320
BANDS, LOW_HZ, HIGH_HZ = 14, 100, 3000  # the middle frequencies, for which RT60 is usually quoted
SILENT_ENDS = RATE // 10  # what a late start or a ringing tail is matched with

PACE_FRAMES = 60
SMOOTHING_FRAMES = 40  # to either side
REACH = 20  # how far the refinement may move the warp, in half frames
FRAMES_A_STEP = 4
SHIFT_COST = 0.75  # a half frame
JUMP_COST = 9.0
MATCH_FLOOR = 3e-3
CLOSE_MATCH = 0.05


def fit_room(source: Samples, output: Samples, alignment: Alignment) -> Room:
    source, output = (np.pad(levelled(clip), (0, max(RATE // 2 - len(clip), 0))) for clip in (source, output))
    padded = np.pad(source, SILENT_ENDS)
    # At half the hop, since a bathroom's tail is no longer than a frame.
    dry = mel_power(padded, WINDOW, HOP // 2, BANDS, LOW_HZ, HIGH_HZ)
    wet = mel_power(output, WINDOW, HOP, BANDS, LOW_HZ, HIGH_HZ)
    seconds = alignment.to_source(np.arange(len(wet)) * FRAME_SECONDS)
    warp = _smoothed((seconds + SILENT_ENDS / RATE) / FRAME_SECONDS)
    warp = _refined(warp, dry, relative(wet), Fit(_warped(dry, warp), wet).coarse())
    decay = Fit(_warped(dry, warp), wet).fine()
    figures = decay.rt60, decay.explained, *added_ripple(source, output)
    return Room(*(round(figure, 3) + 0.0 for figure in figures))  # adding zero clears a negative zero


def _warped(dry: Frames, warp: Values) -> Frames:
    return dry.take(np.rint(2 * warp).astype(np.intp), axis=0, mode="clip")


def _smoothed(warp: Values) -> Values:
    """A running median about the overall pace keeps cuts and insertions, and drops what follows single tails."""
    span = min(len(warp) // 4, PACE_FRAMES)
    steady = np.arange(len(warp)) * np.median(warp[span:] - warp[:-span]) / span
    around = sliding_window_view(np.pad(warp - steady, SMOOTHING_FRAMES, "reflect"), 2 * SMOOTHING_FRAMES + 1)
    return np.asarray(steady + np.sort(around, axis=1)[:, SMOOTHING_FRAMES])


def _refined(warp: Values, dry: Frames, wet: Frames, decay: Decay) -> Values:
    both_halves = relative(np.hstack([_warped(dry, warp), _warped(dry, warp + 0.5)]))
    share = decay.tail_share if decay.explained > 0 else 0
    expected = ((1 - share) * both_halves + share * tails(both_halves, [decay.rt60])[0]).reshape(2 * len(wet), -1)
    costs = np.add.reduceat(_shift_costs(expected, wet), np.arange(0, len(wet), FRAMES_A_STEP))
    frames = np.arange(len(wet))
    centres = np.arange(len(costs)) * FRAMES_A_STEP + (FRAMES_A_STEP - 1) / 2
    moved = frames + np.interp(frames, centres, _cheapest_shifts(costs) - REACH) / 2
    return np.asarray(np.interp(moved, frames, warp - frames) + moved)


def _shift_costs(expected: Frames, wet: Frames) -> Frames:
    """[frame, shift]: the log distance from each frame of the output to the half frames around it."""
    floor = MATCH_FLOOR + np.maximum(quiet_level(expected), quiet_level(wet))
    ours, theirs = (logs - logs.mean(axis=0) for logs in (np.log(expected + floor), np.log(wet + floor)))
    ours = np.pad(ours, ((REACH, REACH), (0, 0)), "edge")
    near, squares = (sliding_window_view(v, 2 * REACH + 1, axis=0)[::2] for v in (ours, np.square(ours).sum(axis=1)))
    distances = squares - 2 * (theirs[:, None] @ near)[:, 0] + np.square(theirs).sum(axis=1, keepdims=True)
    return np.asarray(np.log(distances / wet.shape[1] + CLOSE_MATCH))


def _cheapest_shifts(costs: Frames) -> Indices:
    """Viterbi's path through [step, shift]."""
    shifts = np.arange(costs.shape[1])
    moves = np.minimum(SHIFT_COST * np.abs(shifts[:, None] - shifts), JUMP_COST)
    totals = [costs[0]]
    for cost in costs[1:]:
        totals.append((totals[-1][:, None] + moves).min(axis=0) + cost)
    path = [totals.pop().argmin()]
    for total in reversed(totals):
        path.append((total + moves[path[-1]]).argmin())
    return np.array(path[::-1])
