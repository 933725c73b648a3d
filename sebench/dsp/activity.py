"""Which moments of a clip hold sound that stands out from its background, whatever the clip's level."""

from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from sebench.audio import RATE, Samples
from sebench.dsp.levels import loud_frame
from sebench.dsp.spectra import Frames, mel_power

Mask = npt.NDArray[np.bool_]

HOP = 320
FRAME_SECONDS = HOP / RATE
BANDS = 12
BACKGROUND_PERCENTILE = 15
ABOVE_BACKGROUND = 5.0  # in power, averaged over the bands; steady noise reaches about 3
AUDIBLE_DB = -40.0


class Envelope(NamedTuple):
    """One value every 20 ms."""

    level: Frames  # in dB below the loud frames
    active: Mask

    def part(self, frames: range) -> Envelope:
        return Envelope(self.level[frames.start : frames.stop], self.active[frames.start : frames.stop])


def envelope(samples: Samples) -> Envelope:
    peak = float(np.abs(samples).max(initial=0))
    bands = mel_power(samples / np.float32(peak or 1), hop=HOP, bands=BANDS, low_hz=100) + np.float32(1e-12)
    total = bands.sum(axis=1)
    loud = loud_frame(total)
    background = np.percentile(bands, BACKGROUND_PERCENTILE, axis=0) + loud * 1e-7
    level = 10 * np.log10(total / loud)
    return Envelope(level, ((bands / background).mean(axis=1) > ABOVE_BACKGROUND) & (level > AUDIBLE_DB))
