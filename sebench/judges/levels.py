"""The level at which an acoustic judge hears a clip."""

import numpy as np

from sebench.audio import Samples

FRAME = 320
LOUD_SHARE = 0.2
LOUD_RMS = 0.1  # puts read speech near -26 dBFS overall, the usual level of listening tests
SILENT_RMS = 1e-7


def peak_guarded(samples: Samples) -> Samples:
    """As the official code loads audio: scaled down only if it exceeds full scale."""
    return samples / np.float32(np.abs(samples).max(initial=1))


def levelled(samples: Samples) -> Samples:
    """Scaled so that the loudest fifth of the 20 ms frames has a standard level. Pauses hardly move it."""
    frames = np.pad(samples, (0, FRAME - len(samples) % FRAME)).reshape(-1, FRAME)
    powers = np.sort(frames.var(axis=1))
    powers = powers[powers >= powers[-1] * 1e-4]
    loud = float(np.sqrt(powers[int(len(powers) * (1 - LOUD_SHARE)) :].mean()))
    return samples * np.float32(LOUD_RMS / max(loud, SILENT_RMS))
