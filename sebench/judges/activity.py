"""Which moments of a clip hold sound that stands out from its background, whatever the clip's level."""

from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from sebench.audio import RATE, Samples
from sebench.catalog.model import Model
from sebench.judges.judge import Lab
from sebench.judges.spectra import Frames, mel_power
from sebench.measures.activity import Activity, FindActivity

Mask = npt.NDArray[np.bool_]

HOP = 320
FRAME_SECONDS = HOP / RATE
BANDS = 12
LOUD_FRAMES = 10  # the loud level is one that this many frames reach, so that a click does not set it
BACKGROUND_PERCENTILE = 15
ABOVE_BACKGROUND = 5.0  # in power, averaged over the bands; steady noise reaches about 3
AUDIBLE_DB = -40.0


class Envelope(NamedTuple):
    """One value every 20 ms."""

    level: Frames  # in dB below the loud frames
    active: Mask

    def part(self, frames: range) -> "Envelope":
        return Envelope(self.level[frames.start : frames.stop], self.active[frames.start : frames.stop])


def envelope(samples: Samples) -> Envelope:
    peak = float(np.abs(samples).max(initial=0))
    bands = mel_power(samples / np.float32(peak or 1), hop=HOP, bands=BANDS, low_hz=100) + np.float32(1e-12)
    total = bands.sum(axis=1)
    loud = np.sort(total)[-LOUD_FRAMES:][0]
    background = np.percentile(bands, BACKGROUND_PERCENTILE, axis=0) + loud * 1e-7
    level = 10 * np.log10(total / loud)
    return Envelope(level, ((bands / background).mean(axis=1) > ABOVE_BACKGROUND) & (level > AUDIBLE_DB))


class ActivityJudge:
    def __init__(self, model: Model) -> None:
        """It has no files and no settings."""

    def measure(self, question: FindActivity, lab: Lab, /) -> Activity:
        active = envelope(lab.clip(question.audio).at_16k).active
        return Activity(round(int(active.sum()) * FRAME_SECONDS, 2))
