"""What an output took out of its source: the top of the spectrum, or what filled the gaps in the speech."""

import numpy as np

from sebench.audio import RATE, Samples
from sebench.dsp.alignment import Alignment, speech_frames
from sebench.dsp.levels import levelled
from sebench.dsp.spectra import Frames, power

SIZE = 320
WIDEST_BAND_HZ = 7000  # resamplers and codecs differ above this
NARROWEST_BAND_HZ = 1000
BAND_STEP_HZ = 500
EMPTY = 10**-3.5  # of the output's strongest frequency
LOST = 0.1  # of what the source has there

DEEPEST = 2e-4  # of a band's mean power
FAINTEST = 3e-7  # of the loud frames' power; rounding and codecs decide what lies below


def common_band(source: Samples, output: Samples) -> int:
    """Where the output's spectrum ends, in Hz, if the source's goes on."""
    spectra = (power(levelled(clip), SIZE, SIZE).mean(axis=0)[:-1] for clip in (source, output))
    before, after = (bins.reshape(RATE // 2 // BAND_STEP_HZ, -1) for bins in spectra)
    # A cut that falls inside a step shows at its upper edge.
    empty_from_here = np.maximum.accumulate(after[::-1, -1])[::-1] < EMPTY * after.max()
    lost = np.flatnonzero(empty_from_here & (after[:, -1] < LOST * before[:, -1]))
    return int(np.clip(lost.min(initial=len(after)) * BAND_STEP_HZ, NARROWEST_BAND_HZ, WIDEST_BAND_HZ))


def removed_db(path: Alignment) -> float:
    """How much further the spectrum dips under its mean than in the source, from the first word to the last.

    Noise and reverberation fill those dips. Each band is taken against its own mean, so no fixed filter moves this.
    """
    spoken = np.flatnonzero(speech_frames(path.output_bands)[path.output_frames])
    if not len(spoken):
        return 0.0
    steps = slice(spoken[0], spoken[-1] + 1)
    before, after = path.source_bands[path.source_frames[steps]], path.output_bands[path.output_frames[steps]]
    weakest = np.minimum(before.mean(axis=0), after.mean(axis=0))
    floor = DEEPEST + FAINTEST / (weakest + 1e-20)
    return round(_depth_db(after, floor) - _depth_db(before, floor), 2) + 0.0


def _depth_db(bands: Frames, floor: Frames) -> float:
    return -10 * float(np.log10(bands / (bands.mean(axis=0) + 1e-20) + floor).mean())
