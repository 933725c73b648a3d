"""When each word is said, from the decoder's attention to the audio."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sebench.dsp.dtw import Indices, best_path
from sebench.judges.asr.whisper.features import Floats
from sebench.questions.question import Language


class Spelt(NamedTuple):
    """A word and the punctuation after it."""

    text: str
    tokens: range  # those that hold its letters
    share: tuple[float, float] = (0.0, 1.0)  # of their time, where one token holds several characters


def token_frames(attention: Floats, filter_width: int) -> tuple[Indices, Indices]:
    """For each row of [heads, rows, frames], on the likeliest monotonic path: where it starts, and where it peaks."""
    scores = (attention - attention.mean(axis=1, keepdims=True)) / (attention.std(axis=1, keepdims=True) + 1e-12)
    reach = filter_width // 2
    if scores.shape[2] > reach:
        around = sliding_window_view(np.pad(scores, ((0, 0), (0, 0), (reach, reach)), "reflect"), filter_width, axis=2)
        scores = _median(list(np.moveaxis(around, 3, 0)))
    rows, frames = best_path(-scores.mean(axis=0))
    firsts, weights = np.flatnonzero(np.diff(rows, prepend=-1)), attention.mean(axis=0)[rows, frames]
    return frames[firsts], frames[np.lexsort((-weights, rows))[firsts]]


def _median(arrays: list[Floats]) -> Floats:
    """Of an odd number of arrays. Taking out the greatest in turn is six times faster than sorting each window."""
    for _ in range(len(arrays) // 2 + 1):
        greatest = arrays.pop()
        for index, other in enumerate(arrays):
            arrays[index], greatest = np.minimum(other, greatest), np.maximum(other, greatest)
    return greatest


def split_words(pieces: list[str], language: Language) -> list[Spelt]:
    """`pieces` are the characters that each token completes."""
    words: list[Spelt] = []
    first, apart = 0, True
    for index, piece in enumerate(pieces):
        if not piece:
            continue
        letters = sum(map(str.isalnum, piece))
        shares = pairwise(np.linspace(0, 1, letters + 1).tolist())
        for char in piece:
            if char.isspace():
                apart = True
            elif not char.isalnum():
                if words:
                    words[-1] = words[-1]._replace(text=words[-1].text + char)
            elif language == "zh":
                words.append(Spelt(char, range(first, index + 1), next(shares)))
            elif apart:
                words.append(Spelt(char, range(first, index + 1)))
                apart = False
            else:
                words[-1] = Spelt(words[-1].text + char, range(words[-1].tokens.start, index + 1))
        first = index + 1
    return words
