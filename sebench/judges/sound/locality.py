"""How far the speech outside an edit moved from the source.

The source's speech is cut into pieces, and each is found in the output to the sample, so that a splice measures 0
wherever it put the piece. The edit is taken to be the stretch, of the length that it may have, that changed most.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sebench.audio import RATE, Samples
from sebench.dsp.alignment import HOP, Alignment, speech_frames
from sebench.dsp.dtw import Indices
from sebench.dsp.spectra import Frames, mel_bank, windowed_power
from sebench.questions.sound import Extent, Locality

PIECE_FRAMES = 8
PIECE = PIECE_FRAMES * HOP
FFT_SIZE = 4096
REACH = (FFT_SIZE - PIECE) // 2  # samples to either side of where the alignment puts a piece
SIZE, BANDS = 512, 32
FLOOR = 1e-4  # of the mean band's power; rounding and codecs decide what lies below
CHANGED_DB = 1.0  # over what resampling or a transparent codec does


def compare(source: Samples, output: Samples, path: Alignment, extents: tuple[Extent, ...]) -> Locality:
    speech = speech_frames(path.source_bands)[: len(source) // PIECE * PIECE_FRAMES]
    pieces = np.flatnonzero(speech.reshape(-1, PIECE_FRAMES).mean(axis=1) >= 0.5)
    if not len(pieces):
        return Locality(None, None)
    originals = sliding_window_view(source, PIECE)[pieces * PIECE]
    distances = np.full(pieces[-1] + 1, np.nan)
    distances[pieces] = _distances(originals, _counterparts(originals, pieces * PIECE, output, path))
    for extent in extents:
        width = min(round(extent.share * (np.ptp(pieces) + 1) + extent.seconds * RATE / PIECE), len(distances))
        start = int(sliding_window_view(np.nan_to_num(distances), width).sum(axis=1).argmax())
        distances[start : start + width] = np.nan
    if np.isnan(distances).all():
        return Locality(None, None)
    changed = np.flatnonzero(distances > CHANGED_DB)
    first_at = round(int(changed[0]) * PIECE / RATE, 2) if len(changed) else None
    return Locality(round(float(np.nanmean(distances)), 2), first_at)


def _counterparts(originals: Frames, starts: Indices, output: Samples, path: Alignment) -> Frames:
    """For each piece, the stretch of the output that correlates with it best, in either polarity."""
    moments = (starts[:, None] + np.arange(PIECE_FRAMES) * HOP) / RATE
    expected = starts + np.rint(np.median(path.to_output(moments) - moments, axis=1) * RATE).astype(np.intp)
    padded = np.pad(output, (REACH, FFT_SIZE))
    around = sliding_window_view(padded, FFT_SIZE)[expected.clip(0, len(output))]
    products = np.fft.irfft(np.fft.rfft(around) * np.fft.rfft(originals, FFT_SIZE).conj())[:, : 2 * REACH]
    running = np.cumsum(np.pad(around, ((0, 0), (1, 0))) ** 2, axis=1, dtype=np.float64)
    lags = (products**2 / (running[:, PIECE:-1] - running[:, : 2 * REACH] + 1e-12)).argmax(axis=1)
    return np.asarray(sliding_window_view(around, PIECE, axis=1)[np.arange(len(lags)), lags])


def _distances(originals: Frames, counterparts: Frames) -> Frames:
    """The mean absolute difference of each pair's mel spectra in dB, once their typical levels agree."""
    before, after = (
        windowed_power(sliding_window_view(pieces, SIZE, axis=1)[:, ::SIZE]) @ mel_bank(SIZE, BANDS, 80, 7000) + 1e-20
        for pieces in (originals, counterparts)
    )
    gains = before.sum(axis=(1, 2)) / after.sum(axis=(1, 2))
    floor = FLOOR * before.mean()
    ratios = (after * np.median(gains) + floor) / (before + floor)
    return np.asarray(np.abs(10 * np.log10(ratios)).mean(axis=(1, 2)))
