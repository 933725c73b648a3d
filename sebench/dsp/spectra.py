"""Short-time power spectra and mel bands of 16 kHz audio."""

from functools import cache

import numpy as np
import numpy.typing as npt
from numpy.lib.stride_tricks import sliding_window_view

from sebench.audio import RATE, Samples

Frames = npt.NDArray[np.float32]  # time runs down the first axis

BLOCK_FRAMES = 1024  # transformed at once, which bounds the memory of a long clip


def framed(samples: Samples, size: int, hop: int) -> Frames:
    """A view of `1 + len(samples) // hop` zero-padded frames, frame i centred on sample `i * hop`."""
    return sliding_window_view(np.pad(samples, (size // 2, size - size // 2)), size)[::hop]


def spectrum_of(frames: Frames, size: int | None = None) -> npt.NDArray[np.complex64]:
    """Along the last axis. With its default scaling numpy works in double precision, several times slower."""
    size = size or frames.shape[-1]
    return np.asarray(np.fft.rfft(frames, size, norm="forward") * np.float32(size))


def windowed_power(frames: Frames) -> Frames:
    """The power spectrum along the last axis, through a Hann window."""
    spectrum = spectrum_of(frames * np.hanning(frames.shape[-1] + 1)[:-1].astype(np.float32))
    return np.asarray(spectrum.real**2 + spectrum.imag**2)


def power(samples: Samples, size: int, hop: int, bank: Frames | None = None) -> Frames:
    """Hann-windowed power of each frame: [frames, size // 2 + 1], or [frames, bands] through a `bank`."""
    frames, blocks = framed(samples, size, hop), []
    for start in range(0, len(frames), BLOCK_FRAMES):
        bins = windowed_power(frames[start : start + BLOCK_FRAMES])
        blocks.append(bins if bank is None else bins @ bank)
    return np.concatenate(blocks, dtype=np.float32)


@cache
def mel_bank(size: int, bands: int, low_hz: float, high_hz: float) -> Frames:
    """Triangles of height 1, evenly spaced on the HTK mel scale: [size // 2 + 1, bands]."""
    edges = 700 * (np.geomspace(1 + low_hz / 700, 1 + high_hz / 700, bands + 2) - 1)
    hz = np.fft.rfftfreq(size, 1 / RATE)
    triangles = [np.interp(hz, edges[band : band + 3], (0, 1, 0)) for band in range(bands)]
    return np.stack(triangles, axis=1).astype(np.float32)


def mel_power(
    samples: Samples, size: int = 512, hop: int = 160, bands: int = 32, low_hz: float = 80, high_hz: float = 7000
) -> Frames:
    """[frames, bands]. The default top stays under what resamplers and codecs cut off."""
    return power(samples, size, hop, mel_bank(size, bands, low_hz, high_hz))


def widened(mask: npt.NDArray[np.bool_], reach: int) -> npt.NDArray[np.bool_]:
    """True within `reach` frames of a true frame."""
    return np.asarray(sliding_window_view(np.pad(mask, reach), 2 * reach + 1).any(axis=1))


def moving_mean(values: Frames, reach: int) -> Frames:
    """The mean over `reach` frames to either side, with the first and last frames repeated."""
    padded = values[np.arange(-reach - 1, len(values) + reach).clip(0, len(values) - 1)]
    sums, width = np.cumsum(padded, axis=0, dtype=np.float64), 2 * reach + 1
    return ((sums[width:] - sums[:-width]) / width).astype(np.float32)
