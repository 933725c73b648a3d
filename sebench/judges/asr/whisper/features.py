"""Whisper's log-mel spectrogram, computed over the audio and not over the silence that fills its window."""

from functools import cache

import numpy as np
import numpy.typing as npt

from sebench.dsp.spectra import windowed_power

Floats = npt.NDArray[np.float32]

RATE = 16_000
WINDOW_SAMPLES = 30 * RATE
HOP = 160
FFT = 400
DYNAMIC_RANGE = 8.0  # in powers of ten


def log_mel(samples: Floats, bins: int, frames: int) -> Floats:
    """The window's first `frames` frames, as [frames, bins]. They must reach past the audio or fill the window."""
    padded = np.zeros(min(frames * HOP + FFT, WINDOW_SAMPLES), np.float32)
    padded[: len(samples)] = samples
    pieces = np.lib.stride_tricks.sliding_window_view(np.pad(padded, FFT // 2, "reflect"), FFT)[::HOP][:frames]
    level = np.log10(np.maximum(windowed_power(pieces) @ _filters(bins), 1e-10))
    scaled: Floats = (np.maximum(level, level.max() - DYNAMIC_RANGE) + 4) / 4
    return scaled


@cache
def _filters(bins: int) -> Floats:
    """Triangles of equal area on Slaney's scale, which is linear up to 1 kHz (15 mel) and logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, bins + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * step))
    hertz = np.fft.rfftfreq(FFT, 1 / RATE)
    triangles = np.stack([np.interp(hertz, edges[index : index + 3], [0, 1, 0]) for index in range(bins)], axis=1)
    filters: Floats = (triangles * 2 / (edges[2:] - edges[:-2])).astype(np.float32)
    return filters
