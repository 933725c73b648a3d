"""How the pitch and the level of the voice moved at each voiced moment of a source, read from both clips' harmonics.

A tracker left to itself follows the bass of added music, or slips an octave. Here the source's track says when there
is a voice and roughly where. The output is searched only at those moments, around the shift that fits the whole clip.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from sebench.audio import RATE, Samples
from sebench.dsp import f0
from sebench.dsp.alignment import FRAME_SECONDS, Alignment, Mask, Times
from sebench.dsp.dtw import Indices
from sebench.dsp.spectra import BLOCK_FRAMES, Frames, framed, moving_mean, spectrum_of

Floats = npt.NDArray[np.floating]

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
CLEAR_SALIENCE = 0.45  # a voice, whatever the tracker says

LEAST_FRAMES, LEAST_SHARE = 5, 0.25  # of the source's voiced frames, that must be voiced in the output

HARMONICS, HIGHEST_HARMONIC_HZ = np.arange(1, 25), 2000
TINY = 1e-12


class Voice(NamedTuple):
    """One value for each source frame of an alignment."""

    hz: Times  # the source's pitch; NaN where it is unvoiced
    shifts: Times  # semitones; NaN where either clip is unvoiced, and throughout for a whisper


def follow(source: Samples, output: Samples, track: Times, alignment: Alignment, where: Mask) -> Voice:
    voice = Voice(*np.full((2, len(alignment.source_bands)), np.nan))
    frames, before = _voiced(source, track, where)
    if len(frames) < LEAST_FRAMES:
        return voice
    voice.hz[frames] = LOWEST_HZ * 2 ** (before / (12 * STEPS))
    salience = _salience(output, alignment.to_output(frames * FRAME_SECONDS))
    fit = (np.maximum(_around(salience, before, SHIFT_REACH), 0) ** 2).sum(axis=0)
    overall = int(moving_mean(fit, STEPS).argmax()) - SHIFT_REACH
    after, strength = _peaks(salience, before + overall)
    voiced = strength > LEAST_SALIENCE
    if voiced.sum() >= max(LEAST_FRAMES, LEAST_SHARE * len(frames)):
        voice.shifts[frames[voiced]] = (after - before)[voiced] / STEPS
    return voice


def level_changes(source: Samples, output: Samples, voice: Voice, alignment: Alignment) -> Times:
    """For each source frame, the natural log of how far its harmonics rose; NaN where either is unvoiced.

    A harmonic counts by its height over the troughs beside it, which noise leaves alone. The median harmonic decides,
    so that a tone or a note that falls on a few of them does not.
    """
    changes, frames = np.full(len(voice.hz), np.nan), np.flatnonzero(np.isfinite(voice.shifts))
    if not len(frames):
        return changes
    hz, seconds = voice.hz[frames, None], frames * FRAME_SECONDS
    moved = hz * 2 ** (voice.shifts[frames, None] / 12)
    before = _heights(source, seconds, hz, HARMONICS)
    after = _heights(output, alignment.to_output(seconds), moved, np.maximum(np.rint(HARMONICS * hz / moved), 1))
    weights = before**0.25 * (HARMONICS * hz < HIGHEST_HARMONIC_HZ)
    changes[frames] = weighted_median(np.log((after + TINY) / (before + TINY)) / 2, weights)
    return changes


def weighted_median(values: Times, weights: Floats) -> Times:
    """Of each row."""
    order = values.argsort(axis=1)
    reached = np.take_along_axis(weights, order, axis=1).cumsum(axis=1)
    middle = (reached >= reached[:, -1:] / 2).argmax(axis=1, keepdims=True)
    return np.take_along_axis(values, np.take_along_axis(order, middle, axis=1), axis=1)[:, 0]


def _heights(samples: Samples, seconds: Floats, hz: Times, harmonics: npt.NDArray[np.number]) -> Times:
    """[moments, harmonics], as power for each hertz: a higher voice puts the same power into fewer harmonics."""
    power = np.concatenate([_spectra(samples, at) ** 2 for at in _blocks(seconds)])
    below, peak, above = (
        np.take_along_axis(power, np.rint((harmonics + side) * hz * SIZE / RATE).astype(np.intp).clip(0, BINS - 1), 1)
        for side in (-0.5, 0, 0.5)
    )
    return np.asarray(np.maximum(peak - (below + above) / 2, 0) / hz)


def _voiced(source: Samples, track: Times, where: Mask) -> tuple[Indices, Times]:
    """The frames whose harmonics bear the track out, or are clear without it, and their pitch in steps."""
    frames = np.flatnonzero(where)
    if not len(frames):
        return frames, np.zeros(0)
    hz = track.take(np.rint(frames * FRAME_SECONDS / f0.FRAME_SECONDS).astype(np.intp), mode="clip")
    salience = _salience(source, frames * FRAME_SECONDS)
    tracked = 12 * STEPS * np.log2(np.maximum(hz, 1) / LOWEST_HZ)
    pitch, strength = _peaks(salience, tracked)
    voiced = (strength > LEAST_SALIENCE) & (np.abs(pitch - tracked) <= TRACK_REACH)
    if (clear := salience.max(axis=1) > CLEAR_SALIENCE).any():
        # Mains hum draws the tracker away from the voice, and so does a rough or fast-moving pitch.
        own, strength = _peaks(salience, np.full(len(frames), np.median(salience[clear].argmax(axis=1))))
        pitch, voiced = np.where(voiced, pitch, own), voiced | (strength > CLEAR_SALIENCE)
    return frames[voiced], pitch[voiced]


def _blocks(seconds: Floats) -> list[Indices]:
    """As samples, a few at a time, which bounds the memory of a long clip."""
    return np.split(np.rint(seconds * RATE).astype(np.intp), range(BLOCK_FRAMES, len(seconds), BLOCK_FRAMES))


def _spectra(samples: Samples, centres: Indices) -> Frames:
    windows = framed(samples, SIZE, 1)[centres.clip(0, len(samples))]
    return np.abs(spectrum_of(windows * np.hanning(SIZE).astype(np.float32))[:, :BINS])


def _salience(samples: Samples, seconds: Floats) -> Frames:
    """[moments, candidates]: the correlation of the spectrum's ripple with each candidate's comb."""
    blocks = []
    for at in _blocks(seconds):
        now, earlier = _spectra(samples, at), _spectra(samples, at - SIZE)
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


def _peaks(salience: Frames, centres: Times) -> tuple[Times, Frames]:
    """The best pitch near each centre, placed between candidates by a parabola, and its salience."""
    near = _around(salience, centres, FRAME_REACH + 1)
    strays = OCTAVE_COST * (np.arange(-FRAME_REACH, FRAME_REACH + 1) / (12 * STEPS)) ** 2
    best = (near[:, 1:-1] - strays).argmax(axis=1)
    left, top, right = np.take_along_axis(near, best[:, None] + np.arange(3), axis=1).T
    nudge = np.clip((right - left) / (2 * np.maximum(2 * top - left - right, 1e-9)), -0.5, 0.5)
    return np.rint(centres) + best - FRAME_REACH + nudge, top
