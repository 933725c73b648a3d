"""The room that an output adds to its source, whatever happened to the voice, the pace and the words.

The source's band envelopes are warped onto the output's time. A first room is fitted, the warp is refined with that
room applied (plain warping stretches vowels over their tails), and the room is fitted again.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sebench.audio import RATE, Samples
from sebench.judges.decay import FRAME_SECONDS, HOP, Decay, Fit, Values, quiet_level, relative, tails
from sebench.judges.dtw import Indices
from sebench.judges.levels import levelled
from sebench.judges.ripple import added_ripple
from sebench.judges.spectra import Frames, mel_power
from sebench.judges.warp import align
from sebench.measures.acoustics import Room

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


def fit_room(source: Samples, output: Samples) -> Room:
    source, output = (np.pad(levelled(clip), (0, max(RATE // 2 - len(clip), 0))) for clip in (source, output))
    padded = np.pad(source, SILENT_ENDS)
    # At half the hop, since a bathroom's tail is no longer than a frame.
    dry = mel_power(padded, WINDOW, HOP // 2, BANDS, LOW_HZ, HIGH_HZ)
    wet = mel_power(output, WINDOW, HOP, BANDS, LOW_HZ, HIGH_HZ)
    warp = align(padded, output).to_source(np.arange(len(wet)) * FRAME_SECONDS) / FRAME_SECONDS
    warp = _smoothed(warp)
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
