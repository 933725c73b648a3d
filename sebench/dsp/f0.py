"""Fundamental frequency, by WORLD's DIO."""

import numpy as np
import pyworld
import soxr

from sebench.audio import RATE, Samples

HOP = 256
FRAME_SECONDS = HOP / RATE
LOW_HZ, HIGH_HZ = 50, 500
DIO_RATE = 4000  # DIO only looks at the fundamental, and its cost grows with the rate


def track(samples: Samples) -> Samples:
    """F0 in Hz of 16 kHz audio, 0 where unvoiced; frame i lies at `i * FRAME_SECONDS`."""
    low = soxr.resample(np.pad(samples, (0, HOP)), RATE, DIO_RATE).astype(np.float64)
    f0, _ = pyworld.dio(low, DIO_RATE, f0_floor=LOW_HZ, f0_ceil=HIGH_HZ, frame_period=FRAME_SECONDS * 1000)
    return np.asarray(f0[: 1 + len(samples) // HOP], np.float32)
