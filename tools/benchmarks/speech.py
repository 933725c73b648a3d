"""Speech for the benchmarks: as recorded, in noise, in rooms, and at set lengths."""

from itertools import cycle
from typing import NamedTuple

import numpy as np

from tools.trial import effects
from tools.trial.corpus import Corpus
from tools.trial.effects import RATE
from tools.trial.recordings import LANGUAGES, read

NOISES = [("crowd", 5), ("music", 10), ("outdoor", 5), ("crowd", 10), ("music", 5), ("outdoor", 10)]  # and dB down
RT60S = (0.3, 1.1, 0.6)


class Speech(NamedTuple):
    samples: np.ndarray
    text: str


def corpora(recordings):
    return [Corpus(recordings, language, np.random.default_rng(0)) for language in filter(recordings.get, LANGUAGES)]


def spread(items, count):
    """Evenly spaced, so that they span a corpus's speakers."""
    return [items[index] for index in np.unique(np.linspace(0, len(items) - 1, count).round().astype(int))]


def recorded(corpus, count):
    return [Speech(clip.audio, clip.text) for clip in spread(corpus.clips, count)]


def in_noise(corpus, count):
    return [
        Speech(effects.mix(samples, corpus.sound("backgrounds", name), decibels), text)
        for (samples, text), (name, decibels) in zip(recorded(corpus, count), cycle(NOISES))
    ]


def in_rooms(corpus, count):
    rooms = [read(row["path"]) for row in corpus.recordings["rooms"]]
    rooms = rooms or [effects.synthetic_room(rt60, corpus.rng) for rt60 in RT60S]
    return [
        Speech(effects.reverberate(np.pad(samples, (0, RATE // 4)), room), text)
        for (samples, text), room in zip(recorded(corpus, count), cycle(rooms))
    ]


def of_length(corpus, seconds, count):
    """Whole clips joined end to end, with no clip used twice, to come as close to that length as they can."""
    unused, joined = list(corpus.clips), []
    lengths = [len(clip.audio) for clip in unused]
    while unused and len(joined) < count:
        parts, left = [], seconds * RATE
        while unused and (left >= min(lengths) or not parts):
            nearest = min(range(len(unused)), key=lambda index: abs(len(unused[index].audio) - left))
            parts.append(unused.pop(0 if left > max(lengths) + min(lengths) else nearest))
            left -= len(parts[-1].audio)
        joined.append(Speech(np.concatenate([part.audio for part in parts]), " ".join(part.text for part in parts)))
    return joined
