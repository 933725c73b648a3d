"""How much a word stands out: within one file as the official code has it, and as a change between aligned clips."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sebench.audio import RATE, Clip, Samples
from sebench.dsp import f0, harmonics
from sebench.dsp.alignment import FRAME_SECONDS, HOP, Alignment, Times, speech_frames
from sebench.dsp.dtw import Indices
from sebench.dsp.spectra import Frames, framed, mel_power, moving_mean
from sebench.questions.prosody import ENERGY_WEIGHT, LENGTH_WEIGHT, PITCH_WEIGHT, Emphasis, Prominence, Span

EPSILON = 1e-8
DECIMALS = 4  # of a change; the levels behind it are float32
RMS_SIZE = 1024
LEAST_WINDOW_SECONDS = 0.02

MARGIN_SECONDS = 0.12  # beside a word, and neither word nor rest, since word times are not exact
LEAST_FRAMES = 3
FINE_HOP, FINE_LAGS, LAG_REACH = 80, np.arange(-3, 4), 3
LEAST_RIVAL_FRAMES = 15  # shorter stretches differ by chance
LONGEST_DWELL = 3  # times the usual; beyond it, a frame stands for a pause or for added sound
HARMONIC_SLACK = 2  # harmonics give a rougher level than the whole sound does, so they need bear out only half of it
STANDING_CHANGE, STANDING_REACH = 0.35, 3  # 3 dB, in most of the frames around
LEAST_CURVE_FRAMES = 9
WEIGHTS = np.array([ENERGY_WEIGHT, PITCH_WEIGHT, LENGTH_WEIGHT])


class Moments(NamedTuple):
    """One value for each source frame."""

    amplitude: Frames  # the source's
    level: Frames  # natural log of the output's amplitude over it
    harmonic_level: Times  # the same of the harmonics, beyond the typical; NaN where either clip is unvoiced
    pitch: Times  # the source's, in octaves
    shift: Times  # octaves beyond the typical shift; NaN likewise
    dwell: Times  # output frames


def in_file(clip: Clip, track: Times, span: Span) -> Prominence:
    start = min(max(span[0], 0), clip.seconds)
    end = max(start + LEAST_WINDOW_SECONDS, min(span[1], clip.seconds))
    frames = framed(clip.at_16k, RMS_SIZE, f0.HOP)
    rms = np.sqrt(np.einsum("ij,ij->i", frames, frames) / RMS_SIZE)
    seconds = np.arange(len(rms)) * f0.HOP / RATE
    inside = (start <= seconds) & (seconds <= end)
    word_hz, file_hz = median_hz(track[inside]), median_hz(track)
    return _rounded(
        np.log(_mean_level(rms[inside]) / (_mean_level(rms) + EPSILON) + EPSILON),
        np.log2((word_hz + EPSILON) / (file_hz + EPSILON)) if word_hz and file_hz else 0,
        np.log((end - start) / clip.seconds + EPSILON),
    )


def median_hz(track: Times) -> float | None:
    return float(np.median(track[track > 0])) if track.any() else None


def gains(
    source: Samples, output: Samples, alignment: Alignment, voice: harmonics.Voice, spans: Times
) -> tuple[Emphasis | None, ...]:
    """How each (start, end) of the source changed in the output, beyond the typical change of the other speech."""
    seconds = np.arange(len(voice.hz)) * FRAME_SECONDS
    rest = alignment.matched()
    if rest.sum() < LEAST_FRAMES:
        return (None,) * len(spans)
    moments, speech = _moments(source, output, alignment, voice), speech_frames(alignment.source_bands)
    for start, end in spans:
        rest &= (seconds < start - MARGIN_SECONDS) | (seconds > end + MARGIN_SECONDS)
    words = (np.flatnonzero(speech & (start <= seconds) & (seconds < end)) for start, end in spans)
    return tuple(_emphasis(moments, word, np.flatnonzero(rest)) for word in words)


def _moments(source: Samples, output: Samples, alignment: Alignment, voice: harmonics.Voice) -> Moments:
    edges = alignment.to_output((np.arange(len(voice.hz) + 1) - 0.5) * FRAME_SECONDS) / FRAME_SECONDS
    dwell = np.diff(edges) + EPSILON
    dwell = np.minimum(dwell, LONGEST_DWELL * dwell[alignment.matched()].mean())
    before = _amplitude(source, HOP)
    level = np.log(_in_step(before, _amplitude(output, FINE_HOP), alignment) / before)
    harmonic_level, shift = _voice_changes(source, output, alignment, voice)
    return Moments(before, level, harmonic_level, np.log2(voice.hz), shift / 12, dwell)


def _voice_changes(
    source: Samples, output: Samples, alignment: Alignment, voice: harmonics.Voice
) -> tuple[Times, Times]:
    """Level and semitones, beyond the typical. Where the source's harmonics still stand, any others are not its own."""
    if np.isnan(voice.shifts).all():
        return voice.shifts, voice.shifts
    usual = np.where(np.isnan(voice.hz), np.nan, np.nanmedian(voice.shifts))
    moved, unmoved = (
        harmonics.level_changes(source, output, voice._replace(shifts=shifts), alignment)
        for shifts in (voice.shifts, usual)
    )
    moved, unmoved = np.array([moved, unmoved]) - np.nanmedian(moved)
    standing, voiced = (
        moving_mean(mask.astype(np.float32), STANDING_REACH)
        for mask in (np.abs(unmoved) < STANDING_CHANGE, np.isfinite(unmoved))
    )
    # Where the pitch stayed as well, there is nothing to choose.
    stands = (standing > voiced / 2) & ~(np.abs(voice.shifts - usual) < 1)
    return np.where(stands, unmoved, moved), np.where(stands, usual, voice.shifts) - usual


def _amplitude(samples: Samples, hop: int) -> Frames:
    """In windows that overlap enough for it not to matter where they fall."""
    amplitude = np.sqrt(mel_power(samples, RMS_SIZE, hop).sum(axis=1))
    return np.asarray(amplitude + amplitude.max() * 1e-4 + EPSILON)


def _in_step(before: Frames, fine: Frames, alignment: Alignment) -> Frames:
    """The output's amplitude at each source frame, at the small lag where it follows the source's most closely.

    The alignment is only good to a frame, which is enough to move level across the edges of a word.
    """
    centres = np.rint(alignment.to_output(np.arange(len(before)) * FRAME_SECONDS) * RATE / FINE_HOP)
    options = fine.take(centres.astype(np.intp)[:, None] + FINE_LAGS, mode="clip")
    wobble = np.abs(np.gradient(np.log(options / before[:, None]), axis=0))
    return np.asarray(options[np.arange(len(before)), moving_mean(wobble, LAG_REACH).argmin(axis=1)])


def _emphasis(moments: Moments, word: Indices, rest: Indices) -> Emphasis | None:
    if min(len(word), len(rest)) < LEAST_FRAMES:
        return None
    stretches = sliding_window_view(rest, min(max(len(word), LEAST_RIVAL_FRAMES), len(rest) - 1) // 2 * 2 + 1)

    def against_rest(measure: Callable[[Moments, Indices], Times], of: Moments) -> Times:
        """The word's, then each other stretch's."""
        others = measure(of, stretches)
        return np.asarray(np.concatenate([measure(of, word[None]), others]) - np.median(others, axis=0))

    changes = _no_further(against_rest(_changes, moments), against_rest(_changes, _without_curves(moments, rest)))
    chance = np.sqrt(np.square(changes[1:]).mean(axis=0))
    changes[:, 0] = _no_further(changes[:, 0], HARMONIC_SLACK * against_rest(_harmonic_change, moments))
    # Rounded before the rival is chosen, since in a copy all stretches tie but for their last bits.
    changes, chance = changes.round(DECIMALS) + 0.0, chance.round(DECIMALS)
    totals = (changes[1:] * WEIGHTS).sum(axis=1)
    rival_at = float(np.median(stretches[totals.argmax()])) * FRAME_SECONDS
    return Emphasis(_rounded(*changes[0]), _rounded(*chance), round(float(totals.max()), 4), round(rival_at, 2))


def _changes(moments: Moments, stretches: Indices) -> Times:
    """[stretch, (energy, pitch, length)]. A barely voiced stretch has little pitch."""
    amplitude, shift = moments.amplitude[stretches], moments.shift[stretches]
    energy = np.log(np.average(np.exp(moments.level[stretches]), axis=1, weights=amplitude))
    pitch = np.nan_to_num(shift).mean(axis=1) / np.maximum(np.isfinite(shift).mean(axis=1), 0.3)
    return np.stack([energy, pitch, np.log(np.maximum(moments.dwell[stretches].mean(axis=1), 0.01))], axis=1)


def _without_curves(moments: Moments, rest: Indices) -> Moments:
    """Less what befell all speech as loud or as high: a compressor lifts every soft word, a monotone every low one."""
    voiced = rest[np.isfinite(moments.shift[rest])]
    if len(voiced) < LEAST_CURVE_FRAMES:
        return moments
    loudness: Frames = np.log(moments.amplitude)
    level_slope = _slope(loudness[rest], moments.level[rest], moments.amplitude[rest])
    pitch_slope = _slope(moments.pitch[voiced], moments.shift[voiced], np.ones(len(voiced), np.float32))
    return moments._replace(
        level=moments.level - np.float32(level_slope) * (loudness - loudness[rest].mean()),
        shift=moments.shift - pitch_slope * (moments.pitch - moments.pitch[voiced].mean()),
    )


def _slope(cause: Frames | Times, effect: Frames | Times, weights: Frames) -> float:
    spread, shared = np.cov(cause, effect, aweights=weights)[0]
    return float(shared / (spread + EPSILON))


def _harmonic_change(moments: Moments, stretches: Indices) -> Times:
    """A stretch with no voiced frame shows no change."""
    levels = moments.harmonic_level[stretches]
    return harmonics.weighted_median(np.nan_to_num(levels), moments.amplitude[stretches] * np.isfinite(levels))


def _no_further(change: Times, second_opinion: Times) -> Times:
    """The lesser of two changes, and none if they disagree on its direction."""
    return np.clip(second_opinion, np.minimum(change, 0), np.maximum(change, 0))


def _mean_level(rms: Samples) -> float:
    return float(rms[rms > 0].mean()) if rms.any() else EPSILON


def _rounded(energy: float, pitch: float, length: float) -> Prominence:
    return Prominence(round(float(energy), 6), round(float(pitch), 6), round(float(length), 6))
