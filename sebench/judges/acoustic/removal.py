"""What an output took out of its source: the top of the spectrum, or what lay between and under the words."""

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

SPOKEN = 2e-3  # of the loud frames' power
LEAST_FRAMES = 3
BALANCE_ROUNDS = 4
KEPT_BAND, FAINTEST_BAND = 1e-3, 1e-6  # of the typical band's gain, and of the loud frames' power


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
    floor = np.asarray(DEEPEST + FAINTEST / (weakest + 1e-20), np.float32)
    return round(float(_depths_db(after, floor).mean() - _depths_db(before, floor).mean()), 2) + 0.0


def removed_under_speech_db(path: Alignment) -> float:
    """How much further the spectrum dips within the frames that hold speech, in the half of the bands that gain most.

    Each frame is taken against its own level too, so no gate, expander or other gain over time moves this. The other
    bands are left out because a fitful noise, such as birdsong, makes dips of its own.
    """
    spoken = speech_frames(path.output_bands) & (path.output_bands.sum(axis=1) > SPOKEN)
    one_to_one = (np.diff(path.source_frames, prepend=-1) > 0) & (np.diff(path.output_frames, prepend=-1) > 0)
    steps = spoken[path.output_frames] & one_to_one
    if steps.sum() < LEAST_FRAMES:
        return 0.0
    before, after = path.source_bands[path.source_frames[steps]], path.output_bands[path.output_frames[steps]]
    gains = after.mean(axis=0) / (before.mean(axis=0) + 1e-20)
    kept = (gains >= KEPT_BAND * np.median(gains)) & (after.mean(axis=0) > FAINTEST_BAND)
    if not kept.any():
        return 0.0
    was, now = (_depths_db(_balanced(bands[:, kept]), DEEPEST) for bands in (before, after))
    return round(float(np.sort(now - was)[len(now) // 2 :].mean()), 2) + 0.0


def _balanced(bands: Frames) -> Frames:
    """Scaled until every band and every frame has the same mean."""
    for _ in range(BALANCE_ROUNDS):
        bands = bands / (bands.mean(axis=0) + 1e-20)
        bands = bands / (bands.mean(axis=1, keepdims=True) + 1e-20)
    return bands


def _depths_db(bands: Frames, floor: Frames | float) -> Frames:
    return np.asarray(-10 * np.log10(bands / (bands.mean(axis=0) + 1e-20) + floor).mean(axis=0))
