"""Kaldi's log mel filterbank, with its default options and no dither, which speaker models take."""

from functools import cache
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sebench.audio import RATE, Samples
from sebench.dsp.spectra import Frames, spectrum_of

Window = Literal["povey", "hamming", "hanning"]

SIZE, HOP, FFT_SIZE = 400, 160, 512
BINS, LOW_HZ = 80, 20
PRE_EMPHASIS = 0.97

_WINDOWS = {"povey": np.hanning(SIZE) ** 0.85, "hamming": np.hamming(SIZE), "hanning": np.hanning(SIZE)}


def frames_of(samples: Samples) -> Frames:
    """A view in which frame i starts at sample `i * HOP`."""
    return sliding_window_view(samples, SIZE)[::HOP]


def log_mel(frames: Frames, window: Window) -> Frames:
    centred = frames - frames.mean(axis=1, keepdims=True)
    emphasised = centred - np.float32(PRE_EMPHASIS) * np.hstack([centred[:, :1], centred[:, :-1]])
    spectrum = spectrum_of(emphasised * _WINDOWS[window].astype(np.float32), FFT_SIZE)
    energies = (spectrum.real**2 + spectrum.imag**2) @ _bank()
    return np.log(np.maximum(energies, np.finfo(np.float32).eps), dtype=np.float32)


@cache
def _bank() -> Frames:
    """Unlike `spectra.mel_bank`, the triangles' sides are straight on the mel scale."""
    mel = np.log1p(np.fft.rfftfreq(FFT_SIZE, 1 / RATE) / 700)
    edges, step = np.linspace(np.log1p(LOW_HZ / 700), mel[-1], BINS + 2, retstep=True)
    return np.asarray(np.maximum(0, 1 - np.abs(mel[:, None] - edges[1:-1]) / step), np.float32)
