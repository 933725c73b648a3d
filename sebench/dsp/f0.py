"""Fundamental frequency, by WORLD's DIO."""

import numpy as np
import numpy.typing as npt
import pyworld
import soxr

from sebench.audio import RATE, Samples

HOP = 256
FRAME_SECONDS = HOP / RATE
LOW_HZ, HIGH_HZ = 50, 500
HUM_HZ = (62, 72)  # a filter rises from nothing to full between these
SILENCE = 1e-4  # of the peak
DIO_RATE = 4000  # DIO only looks at the fundamental, and its cost grows with the rate


def track(samples: Samples) -> Samples:
    """F0 in Hz of 16 kHz audio, 0 where unvoiced; frame i lies at `i * FRAME_SECONDS`."""
    low = _without_hum(soxr.resample(np.pad(samples, (0, HOP)), RATE, DIO_RATE).astype(np.float64))
    f0, _ = pyworld.dio(low, DIO_RATE, f0_floor=LOW_HZ, f0_ceil=HIGH_HZ, frame_period=FRAME_SECONDS * 1000)
    count = 1 + len(samples) // HOP
    # DIO ignores level, so it would follow the hum filter's faint ringing through digital silence.
    peaks = np.maximum.reduceat(np.abs(np.pad(samples, (HOP // 2, HOP // 2))), np.arange(count) * HOP)
    return np.asarray(f0[:count] * (peaks > SILENCE * peaks.max()), np.float32)


def _without_hum(samples: npt.NDArray[np.float64]) -> npt.NDArray[np.float64]:
    """DIO takes the lowest steady tone for the voice, even mains hum that is 10 dB weaker."""
    size = 1 << (len(samples) + DIO_RATE // 4).bit_length()
    gains = np.interp(np.fft.rfftfreq(size, 1 / DIO_RATE), HUM_HZ, (0, 1))
    return np.fft.irfft(np.fft.rfft(samples, size) * gains)[: len(samples)]
