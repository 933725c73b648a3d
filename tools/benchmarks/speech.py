"""Corpus speech for the listener's benchmarks: as recorded, in noise, in rooms, and at set lengths."""

from typing import NamedTuple

import numpy as np
from scipy.signal import fftconvolve

from sebench.audio import RATE
from tools.fixtures.corpus import corpus_clip, corpus_rows

SIGNAL_TO_NOISE_DB = (5, 10)
ROOM_TAIL = RATE // 4


class Speech(NamedTuple):
    samples: np.ndarray
    text: str


def spread_rows(language, count):
    """Evenly spaced through the corpus, so that they span its speakers."""
    rows = corpus_rows(language)
    return [rows[index] for index in np.unique(np.linspace(0, len(rows) - 1, count).round().astype(int))]


def recorded(language, count):
    return [Speech(corpus_clip(row["path"]).at_16k, row["transcript"]) for row in spread_rows(language, count)]


def in_noise(clips):
    backgrounds, mixed = [corpus_clip(row["path"]).at_16k for row in corpus_rows("backgrounds")], []
    for index, (samples, text) in enumerate(clips):
        noise = np.resize(backgrounds[index % len(backgrounds)], len(samples))
        gain = samples.std() / noise.std() * 10 ** (-SIGNAL_TO_NOISE_DB[index % 2] / 20)
        mixed.append(Speech(samples + gain * noise, text))
    return mixed


def in_rooms(clips):
    rooms, heard = [corpus_clip(row["path"]).at_16k for row in corpus_rows("rooms")], []
    for index, (samples, text) in enumerate(clips):
        wet = fftconvolve(samples, rooms[index % len(rooms)])[: len(samples) + ROOM_TAIL]
        heard.append(Speech(wet * np.abs(samples).max() / np.abs(wet).max(), text))
    return heard


def of_length(language, seconds, count):
    """Whole clips joined end to end, with no clip used twice, to come as close to that length as they can."""
    rows, joined = corpus_rows(language), []
    longest = max(row["duration_s"] for row in rows)
    for _ in range(count):
        parts, left = [], seconds
        while left > 1:
            parts.append(rows[0] if left > longest + 2 else min(rows, key=lambda row: abs(row["duration_s"] - left)))
            rows.remove(parts[-1])
            left -= parts[-1]["duration_s"]
        samples = np.concatenate([corpus_clip(row["path"]).at_16k for row in parts])
        joined.append(Speech(samples, " ".join(row["transcript"] for row in parts)))
    return joined
