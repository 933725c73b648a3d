"""How far the pitch moved at each voiced moment of a source, read from the harmonics of both clips.

A tracker left to itself follows the bass of added music, or slips an octave. Here the source's track says when there
is a voice and roughly where. The output is searched only at those moments, around the shift that fits the whole clip.
"""

from functools import cache

import numpy as np
import numpy.typing as npt

from sebench.audio import RATE, Samples
from sebench.dsp import f0
from sebench.dsp.alignment import FRAME_SECONDS, Alignment, Mask, Times
from sebench.dsp.dtw import Indices
from sebench.dsp.spectra import BLOCK_FRAMES, Frames, framed, moving_mean

SIZE = 1024
BINS = 192  # up to 3 kHz
ENVELOPE_REACH = 12  # bins; wide enough to span two harmonics of a high voice
ECHO_SHARE, LEAST_KEPT = 0.7, 0.2

STEPS = 8  # candidate pitches in a semitone
LOWEST_HZ, CANDIDATES = 55, 44 * STEPS
TRACK_REACH = 1 * STEPS  # around the source's track
SHIFT_REACH = 20 * STEPS  # for the whole clip
FRAME_REACH = 14 * STEPS  # around the whole clip's shift, which one accent may leave far behind
OCTAVE_COST = 0.2  # of salience, for straying an octave from it
LEAST_SALIENCE = 0.3  # noise and whispers seldom reach it

LEAST_FRAMES, LEAST_SHARE = 5, 0.25  # of the source's voiced frames, that must be voiced in the output


def shifts(source: Samples, output: Samples, track: Times, alignment: Alignment) -> Frames:
    """Semitones for each source frame of the alignment: NaN where either is unvoiced, and throughout for a whisper."""
    result = np.full(len(alignment.source_bands), np.nan, np.float32)
    frames, before = _voiced(source, track, alignment)
    if len(frames) < LEAST_FRAMES:
        return result
    salience = _salience(output, alignment.to_output(frames * FRAME_SECONDS))
    fit = (np.maximum(_around(salience, before, SHIFT_REACH), 0) ** 2).sum(axis=0)
    overall = int(moving_mean(fit, STEPS).argmax()) - SHIFT_REACH
    after, voiced = _peaks(salience, before + overall)
    if voiced.sum() >= max(LEAST_FRAMES, LEAST_SHARE * len(frames)):
        result[frames[voiced]] = (after - before)[voiced] / STEPS
    return result


def _voiced(source: Samples, track: Times, alignment: Alignment) -> tuple[Indices, Times]:
    """Matched frames where the harmonics bear the track out, and their pitch in steps."""
    frames = np.flatnonzero(alignment.matched())
    hz = track.take(np.rint(frames * FRAME_SECONDS / f0.FRAME_SECONDS).astype(np.intp), mode="clip")
    frames, hz = frames[hz > 0], hz[hz > 0]
    if not len(frames):
        return frames, hz
    salience = _salience(source, frames * FRAME_SECONDS)
    tracked = 12 * STEPS * np.log2(hz / LOWEST_HZ)
    pitch, voiced = _peaks(salience, tracked)
    voiced &= np.abs(pitch - tracked) <= TRACK_REACH
    return frames[voiced], pitch[voiced]


def _salience(samples: Samples, seconds: npt.NDArray[np.floating]) -> Frames:
    """[moments, candidates]: the correlation of the spectrum's ripple with each candidate's comb."""
    windows, taper = framed(samples, SIZE, 1), np.hanning(SIZE).astype(np.float32)
    centres, blocks = np.minimum(np.rint(seconds * RATE).astype(np.intp), len(samples)), []
    for at in np.split(centres, range(BLOCK_FRAMES, len(centres), BLOCK_FRAMES)):
        now, earlier = (np.abs(np.fft.rfft(windows[i] * taper)[:, :BINS]) for i in (at, np.maximum(at - SIZE, 0)))
        # What sounded a window ago is a held note, or the room still ringing with the last pitch.
        fresh = np.sqrt(np.maximum(now - ECHO_SHARE * earlier, LEAST_KEPT * now), dtype=np.float32) + np.float32(1e-9)
        ripple = (fresh / moving_mean(fresh.T, ENVELOPE_REACH).T - 1) * _tilt()
        blocks.append(ripple / (np.linalg.norm(ripple, axis=1, keepdims=True) + 1e-3) @ _combs())
    return np.concatenate(blocks, dtype=np.float32)


@cache
def _tilt() -> Frames:
    """Low harmonics count for more: a moving pitch blurs the high ones."""
    return np.asarray((np.arange(BINS) + 8.0) ** -0.3, np.float32)


@cache
def _combs() -> Frames:
    hz = LOWEST_HZ * 2 ** (np.arange(CANDIDATES) / (12 * STEPS))
    harmonic = np.arange(BINS)[:, None] * (RATE / SIZE) / hz
    combs = np.cos(2 * np.pi * harmonic) * (harmonic > 0.25) * _tilt()[:, None]
    return np.asarray(combs / np.linalg.norm(combs, axis=0), np.float32)


def _around(salience: Frames, centres: Times, reach: int) -> Frames:
    columns = np.rint(centres).astype(np.intp)[:, None] + np.arange(-reach, reach + 1)
    inside = columns.clip(0, CANDIDATES - 1)
    return np.where(columns == inside, np.take_along_axis(salience, inside, axis=1), 0)


def _peaks(salience: Frames, centres: Times) -> tuple[Times, Mask]:
    """The best pitch near each centre, placed between candidates by a parabola, and whether it is a voice."""
    near = _around(salience, centres, FRAME_REACH + 1)
    strays = OCTAVE_COST * (np.arange(-FRAME_REACH, FRAME_REACH + 1) / (12 * STEPS)) ** 2
    best = (near[:, 1:-1] - strays).argmax(axis=1)
    left, top, right = np.take_along_axis(near, best[:, None] + np.arange(3), axis=1).T
    nudge = np.clip((right - left) / (2 * np.maximum(2 * top - left - right, 1e-9)), -0.5, 0.5)
    return np.rint(centres) + best - FRAME_REACH + nudge, top > LEAST_SALIENCE
