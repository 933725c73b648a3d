"""How loud a clip's loud moments are, and the level at which a judge hears it."""

import numpy as np
import numpy.typing as npt

from sebench.audio import Samples

FRAME = 320
LOUD_FRAMES = 10
LOUD_SHARE = 0.2
LOUD_RMS = 0.1  # puts read speech near -26 dBFS overall, the usual level of listening tests
SILENT_RMS = 1e-7


def loud_frame(powers: npt.NDArray[np.float32]) -> np.float32:
    """The power that ten frames reach, which neither a click nor any amount of silence moves."""
    return np.float32(np.sort(powers)[-LOUD_FRAMES:][0])


def loud_rms(powers: npt.NDArray[np.floating], frames: int) -> float:
    """Over the loudest frames."""
    return float(np.sqrt(np.sort(powers)[-frames:].mean()))


def peak_guarded(samples: Samples) -> Samples:
    """As the official code loads audio: scaled down only if it exceeds full scale."""
    return samples / np.float32(np.abs(samples).max(initial=1))


def levelled(samples: Samples) -> Samples:
    """Scaled so that the loudest fifth of the 20 ms frames has a standard level. Pauses hardly move it."""
    frames = np.pad(samples, (0, FRAME - len(samples) % FRAME)).reshape(-1, FRAME)
    powers = frames.var(axis=1)
    powers = powers[powers >= powers.max() * 1e-4]
    loud = loud_rms(powers, len(powers) - int(len(powers) * (1 - LOUD_SHARE)))
    return samples * np.float32(LOUD_RMS / max(loud, SILENT_RMS))
