"""Changes of background, room and fidelity.

The alignment only says which frames of each clip to use. Each clip is then summed up by itself, so that speech that
was spoken anew, at another pitch or in another voice, measures as its source does.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sebench.audio import RATE, Clip, Samples
from sebench.dsp.alignment import HOP, SIZE, Alignment, spectrogram, speech_frames
from sebench.dsp.dtw import Indices
from sebench.dsp.spectra import Frames, mel_bank, moving_mean
from sebench.questions.sound import SoundChange

BANDS = 40
HZ = np.fft.rfftfreq(SIZE, 1 / RATE)
BANK = mel_bank(SIZE, BANDS, 32, 7000)  # takes in hum but no DC offset; resamplers and codecs differ above it
BAND_HZ = HZ @ BANK / BANK.sum(axis=0)
LEAST_FRAMES = 15

# Powers are shares of the speech's mean power.
SILENCE = 1e-6
EDGE_FRAMES = 15  # before and after the speech, where a background shows best
QUIET_SHARE = 1 / 8
NOISE_SLACK = 3  # a band's background may grow this many times before the excess counts
LEAST_RISE, LEAST_FALL = 1.6, 2.5
RUMBLE_HZ = 100  # vocoders drop what lies below

DEEPEST, FAINTEST = 1e-3, 1e-5  # detail counts down to these shares of its band's power, and of the speech's
DECAY_FRAMES, STEEPEST_SHARE, DECAY_BANDS = 3, 1 / 12, 10
RIPPLE_HZ, RIPPLE_REACH = (500, 5000), 3
CHANCE_RIPPLE = 40  # over the number of frames: in a short clip, some harmonics stay put by chance
HISS_HZ = 1700
CEILING_PERCENTILE, NEAR_CEILING = 99.9, 0.75  # low enough for the ringing that resampling puts on flat tops

MIDDLE_HZ, BASS_HZ = (300, 3000), (90, 300)
LOST_FLOOR, GAINED_FLOOR = 1e-7, 1e-4  # what a band must hold for its loss, or its gain, to be heard
BAND_REACH, RESOLVED_HZ = 1, 800  # lower bands follow single harmonics, and so the pitch
DOUBTFUL_BASS_DB = 6


class Side(NamedTuple):
    """One clip's spectra, scaled to its speech."""

    samples: Samples
    bins: Frames
    bands: Frames
    frames: Indices  # from the first word to the last, where the other clip has a counterpart

    @property
    def shared(self) -> Frames:
        return self.bands[self.frames]

    @property
    def loud(self) -> Indices:
        return self.frames[np.argsort(self.shared.sum(axis=1))[len(self.frames) // 2 :]]


def compare(
    source: Clip, output: Clip, path: Alignment, pace: float, semitones: Callable[[], float | None]
) -> SoundChange:
    """`semitones` gives the change of pitch, or None for a voice that was lost. It is seldom needed."""
    spoken = np.flatnonzero(speech_frames(path.source_bands))
    rows, columns = _steps_in_both(path)
    outside = np.maximum(spoken.min(initial=len(path.source_bands)) - rows, rows - spoken.max(initial=-1))
    within = outside <= 0
    if within.sum() < LEAST_FRAMES:
        return SoundChange()
    before, after = _side(source, rows[within]), _side(output, columns[within])
    padding = (before.bands[rows].sum(axis=1) < SILENCE) != (after.bands[columns].sum(axis=1) < SILENCE)
    near = within | ((outside <= EDGE_FRAMES) & ~padding)
    noises = _background(before.bands[rows[near]]), _background(after.bands[columns[near]])
    weakest = np.minimum(before.shared.mean(axis=0), after.shared.mean(axis=0))
    floor = np.asarray(DEEPEST + FAINTEST / (weakest + 1e-20), np.float32)
    more_noise = np.maximum(noises[1] - noises[0], 0), np.maximum(noises[0] - noises[1], 0)
    lost = -_band_gains(before, after, LOST_FLOOR)
    return SoundChange(
        noise_added=_excess(noises[1], noises[0], LEAST_RISE),
        noise_removed=_excess(noises[0][BAND_HZ > RUMBLE_HZ], noises[1][BAND_HZ > RUMBLE_HZ], LEAST_FALL),
        decay_ratio=round(_decay(after, floor, pace, more_noise[1]) / _decay(before, floor, 1, more_noise[0]), 3),
        ripple_added=_rounded(_ripple(after) - _ripple(before) - CHANCE_RIPPLE / within.sum()),
        hiss_added=_rounded(_hiss(after, floor) - _hiss(before, floor)),
        clipped_added=_rounded(_at_ceiling(after) - _at_ceiling(before), 4),
        band_lost=_rounded(lost.max()),
        band_lost_hz=int(round(BAND_HZ[BAND_HZ > RESOLVED_HZ][np.argmax(lost >= lost.max() / 2)], -2)),
        band_gained=_rounded(_band_gains(before, after, GAINED_FLOOR).max()),
        bass_lost=_bass_lost(before, after, semitones),
    )


def _steps_in_both(path: Alignment) -> tuple[Indices, Indices]:
    """Where only one clip moves on, it holds something that the other lacks."""
    both = np.flatnonzero((np.diff(path.source_frames) > 0) & (np.diff(path.output_frames) > 0)) + 1
    return path.source_frames[both], path.output_frames[both]


def _side(clip: Clip, frames: Indices) -> Side:
    samples, bins = clip.at_16k - clip.at_16k.mean(), spectrogram(clip)
    bands = bins @ BANK
    level = np.float32(bands[frames].sum(axis=1).mean() + 1e-20)
    return Side(samples, bins / level, bands / level, frames)


def _background(bands: Frames) -> Frames:
    """The mean spectrum of the quietest frames. Unlike each band's own lowest values, it holds music's notes."""
    return np.asarray(bands[np.argsort(bands.sum(axis=1))[: int(len(bands) * QUIET_SHARE) + 1]].mean(axis=0))


def _excess(noise: Frames, other: Frames, least_ratio: float) -> float:
    """A vocoder moves a loud background from band to band, so the whole of it must differ too."""
    excess = np.maximum(noise - NOISE_SLACK * other, 0).sum() * (noise.sum() > least_ratio * other.sum())
    return _rounded(_db(max(excess, SILENCE)))


def _decay(side: Side, floor: Frames, pace: float, noise: Frames) -> float:
    """The mean of the steepest falls of level, in dB. A room sets a limit to them.

    So does a background, so `noise` gives the quieter clip the other's.
    """
    relative = (side.bands + noise) / (side.shared.mean(axis=0) + noise + 1e-20) + floor
    level = _db(relative.reshape(len(relative), DECAY_BANDS, -1).mean(axis=2))
    lag, part = divmod(DECAY_FRAMES * pace, 1)
    nearer, further = (level[np.maximum(side.frames - int(lag) - more, 0)] for more in (0, 1))
    falls = np.sort((1 - part) * nearer + part * further - level[side.frames], axis=0)
    return max(float(falls[-int(len(falls) * STEEPEST_SHARE) - 1 :].mean()), 0.1)


def _ripple(side: Side) -> float:
    """The variance of the fine pattern that both halves of the clip have. Harmonics move; a room's echoes stay."""
    level = _db(side.bins[side.frames][:, _between(HZ, RIPPLE_HZ)] + LOST_FLOOR)
    first, second = (half.mean(axis=0) for half in np.array_split(level, 2))
    return float(np.mean((first - moving_mean(first, RIPPLE_REACH)) * (second - moving_mean(second, RIPPLE_REACH))))


def _hiss(side: Side, floor: Frames) -> float:
    weak = np.percentile(side.bands[side.loud], 25, axis=0) / (side.shared.mean(axis=0) + 1e-20)
    return float(_db(weak + floor)[BAND_HZ > HISS_HZ].mean())


def _at_ceiling(side: Side) -> float:
    blocks = np.pad(side.samples, (0, HOP - len(side.samples) % HOP)).reshape(-1, HOP)
    sizes = np.abs(blocks[side.frames])
    return float((sizes > NEAR_CEILING * np.percentile(sizes, CEILING_PERCENTILE)).mean())


def _band_gains(before: Side, after: Side, floor: float) -> Frames:
    """In dB, for each band from `RESOLVED_HZ` up."""
    was, now = (np.percentile(side.shared, 90, axis=0) + 1e-20 for side in (before, after))
    now /= np.median((now / was)[_between(BAND_HZ, MIDDLE_HZ)])
    return moving_mean(_db((now + floor) / (was + floor))[BAND_HZ > RESOLVED_HZ], BAND_REACH)


def _bass_lost(before: Side, after: Side, semitones: Callable[[], float | None]) -> float:
    """A raised voice leaves the bass empty too, so the band follows the pitch up."""

    def bass(side: Side, factor: float) -> float:
        mean, top = side.bins[side.loud].mean(axis=0) + LOST_FLOOR, BASS_HZ[1] * factor
        return float(_db(mean[_between(HZ, (BASS_HZ[0], top))].sum() / mean[BASS_HZ[0] < HZ].sum() + DEEPEST))

    lost = bass(before, 1) - bass(after, 1)
    if lost > DOUBTFUL_BASS_DB:
        shift = semitones()
        lost = 0 if shift is None else bass(before, 1) - bass(after, 2 ** (max(shift, 0) / 12))
    return _rounded(lost)


def _between(hz: np.ndarray, band: tuple[float, float]) -> np.ndarray:
    return (hz >= band[0]) & (hz <= band[1])


def _db(powers: np.ndarray | float) -> Frames:
    return np.asarray(10 * np.log10(powers), np.float32)


def _rounded(value: np.ndarray | np.floating | float, places: int = 2) -> float:
    return round(float(value), places) + 0.0  # never -0.0
