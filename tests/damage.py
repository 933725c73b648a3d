"""Speech with its words damaged, and speech with other sound beside it. All audio is at 16 kHz."""

import numpy as np
from scipy.signal import butter, fftconvolve, sosfilt

from sebench.audio import RATE
from tests.support import corpus_clip, corpus_rows


def recording(language, index):
    """The transcript and samples of a corpus clip."""
    row = corpus_rows(language)[index]
    return row["transcript"], corpus_clip(row["path"]).at_16k


def point(speech, share):
    """The sample by which this share of the speech's loud frames has passed."""
    power = np.square(speech[: len(speech) // 160 * 160]).reshape(-1, 160).mean(axis=1)
    loud = np.flatnonzero(power > np.percentile(power, 95) / 100)
    return 160 * int(loud[int(share * len(loud))])


def with_holes(speech):
    holed = speech.copy()
    for share in (0.1, 0.4, 0.7):
        holed[point(speech, share) : point(speech, share + 0.15)] = 0
    return holed


def beside(speech, sound, decibels=0.0):
    """`sound`, scaled to lie this far above the speech."""
    return sound * (speech.std() / sound.std() * 10 ** (decibels / 20))


def over_a_bed(speech, bed, decibels=-5.0):
    """The bed starts a second before the speech and runs on after it."""
    padded = np.pad(speech, (RATE, 3 * RATE // 2))
    return padded + beside(speech, np.resize(bed, len(padded)), decibels)


def in_a_room(speech, room):
    return fftconvolve(speech, room[np.abs(room).argmax() :])


# Each takes the speech, and another speaker's.
DAMAGE = {
    "a third said twice": lambda x, _: np.concatenate([x[: point(x, 0.65)], x[point(x, 0.3) :]]),
    "a third left out": lambda x, _: np.concatenate([x[: point(x, 0.35)], x[point(x, 0.7) :]]),
    "the last third cut off": lambda x, _: x[: point(x, 0.65)],
    "dropouts": lambda x, _: with_holes(x),
    "muffled": lambda x, _: sosfilt(butter(12, 300, fs=RATE, output="sos"), x),
    "babble after": lambda x, other: np.concatenate([x, beside(x, other[::-1])]),
    "babble before": lambda x, other: np.concatenate([beside(x, other[::-1]), x]),
    "a further sentence": lambda x, other: np.concatenate([x, beside(x, other)]),
}
