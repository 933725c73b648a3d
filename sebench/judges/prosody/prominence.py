"""How much a word stands out: within one file as the official code has it, and as a change between aligned clips."""

import numpy as np

from sebench.audio import RATE, Clip, Samples
from sebench.dsp import f0
from sebench.dsp.alignment import FRAME_SECONDS, HOP, Alignment, Times, speech_frames
from sebench.dsp.dtw import Indices
from sebench.dsp.spectra import Frames, framed, mel_power, moving_mean
from sebench.questions.prosody import ENERGY_WEIGHT, LENGTH_WEIGHT, PITCH_WEIGHT, Emphasis, Prominence, Span

EPSILON = 1e-8
RMS_SIZE = 1024
LEAST_WINDOW_SECONDS = 0.02

MARGIN_SECONDS = 0.06  # beside a word, and neither word nor rest, since word times are not exact
LEAST_FRAMES = 3
FINE_HOP, FINE_LAGS, LAG_REACH = 80, np.arange(-3, 4), 3
LEAST_RIVAL_FRAMES = 15  # shorter stretches differ by chance
LONGEST_DWELL = 3  # times the usual; beyond it, a frame stands for a pause or for added sound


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
    source: Samples, output: Samples, alignment: Alignment, shifts: Frames, spans: Times
) -> tuple[Emphasis | None, ...]:
    """How each (start, end) of the source changed in the output, beyond the typical change of the other speech."""
    seconds = np.arange(len(shifts)) * FRAME_SECONDS
    rest = alignment.matched()
    if rest.sum() < LEAST_FRAMES:
        return (None,) * len(spans)
    table, speech = _frame_table(source, output, alignment, shifts), speech_frames(alignment.source_bands)
    for start, end in spans:
        rest &= (seconds < start - MARGIN_SECONDS) | (seconds > end + MARGIN_SECONDS)
    words = (np.flatnonzero(speech & (start <= seconds) & (seconds < end)) for start, end in spans)
    return tuple(_emphasis(table, word, np.flatnonzero(rest)) for word in words)


def _frame_table(source: Samples, output: Samples, alignment: Alignment, shifts: Frames) -> Frames:
    """For each source frame: its amplitude, the output's, whether voiced, its shift in octaves, and its output time."""
    edges = alignment.to_output((np.arange(len(shifts) + 1) - 0.5) * FRAME_SECONDS) / FRAME_SECONDS
    dwell = np.diff(edges) + EPSILON
    dwell = np.minimum(dwell, LONGEST_DWELL * dwell[alignment.matched()].mean())
    before = _amplitude(source, HOP)
    after = _in_step(before, _amplitude(output, FINE_HOP), alignment)
    voiced = ~np.isnan(shifts)
    octaves = np.where(voiced, shifts - np.median(shifts[voiced]), 0) / 12 if voiced.any() else np.zeros(len(shifts))
    return np.stack([before, after, voiced, octaves, dwell], axis=1, dtype=np.float32)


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


def _changes(means: Frames) -> Frames:
    """Energy, pitch and length, from means over rows of the frame table. A barely voiced stretch has little pitch."""
    before, after, voiced, octaves, dwell = means.T
    return np.stack([np.log(after / before), octaves / np.maximum(voiced, 0.3), np.log(np.maximum(dwell, 0.01))], -1)


def _emphasis(table: Frames, word: Indices, rest: Indices) -> Emphasis | None:
    if min(len(word), len(rest)) < LEAST_FRAMES:
        return None
    reach = min(max(len(word), LEAST_RIVAL_FRAMES), len(rest) - 1) // 2
    others = _changes(moving_mean(table[rest], reach)[reach : len(rest) - reach])
    typical = np.median(others, axis=0)
    totals = (others - typical) @ np.array([ENERGY_WEIGHT, PITCH_WEIGHT, LENGTH_WEIGHT])
    rival_at = float(rest[totals.argmax() + reach]) * FRAME_SECONDS
    gain = _rounded(*(_changes(table[word].mean(axis=0)) - typical))
    return Emphasis(gain, round(float(totals.max()), 4), round(rival_at, 2))


def _mean_level(rms: Samples) -> float:
    return float(rms[rms > 0].mean()) if rms.any() else EPSILON


def _rounded(energy: float, pitch: float, length: float) -> Prominence:
    return Prominence(round(float(energy), 6), round(float(pitch), 6), round(float(length), 6))
