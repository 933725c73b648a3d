"""Catch what Whisper skips and what it invents, from the output alone.

Whisper tidies speech: it passes over a stutter or babble, finishes a sentence that was cut off, and hears words in noise.
Its attention gives it away, since it lands on each word that it writes and on nothing that it leaves out.
"""

import numpy as np

from sebench.judges.activity import Envelope
from sebench.judges.dtw import Indices
from sebench.judges.whisper.decoding import Decoded
from sebench.judges.whisper.word_times import Spelt

SPEECH_DB = -25.0  # fainter sound than this, below the loud frames, is background or a reverb tail
SILENT_DB = -45.0
MIN_STRETCH_FRAMES = 35
STRETCH_IN_TOKENS = 3.0  # sound that lasts this many of the speaker's tokens is more than a long word
MAX_STRETCHES = 3
LEAD_FRAMES = 4  # a word starts about this long before attention lands on it
CUT_OFF_FRAMES = 3
UNCLEAR_FIT = -0.7  # mean log-probability of the tokens; clear speech is above -0.4


def unheard_stretches(sound: Envelope, words: list[Spelt], landings: Indices) -> list[range]:
    """Frames with too much sound between one token and the next, in order. They may hold speech, or a laugh."""
    loud = np.concatenate([[0], np.cumsum(sound.active & (sound.level > SPEECH_DB))])
    rows = sorted({row for word in words for row in word.tokens})
    marks = np.concatenate([[0], landings[rows], [len(sound.active)]]).astype(np.intp)
    between = np.diff(loud[marks])
    usual = float(np.median(between[1:-1])) if len(rows) > 1 else 0.0
    longest = np.sort(np.argsort(-between, kind="stable")[:MAX_STRETCHES])
    found = []
    for gap in longest[between[longest] > max(MIN_STRETCH_FRAMES, STRETCH_IN_TOKENS * usual)].tolist():
        start = int(np.searchsorted(loud, loud[marks[gap]] + usual)) if gap else 0
        found.append(range(max(start, int(marks[gap])), int(marks[gap + 1]) - LEAD_FRAMES * (gap < len(rows))))
    return found


def speech_frames(sound: Envelope) -> int:
    return int((sound.active & (sound.level > SPEECH_DB)).sum())


def unfounded(sound: Envelope, words: list[Spelt], starts: Indices, landings: Indices, done: Decoded) -> list[bool]:
    """For each word: does it lie in silence, come after the audio is cut off, or owe its place to the draft alone?

    The draft may settle a doubtful word in clear speech, but must not repair speech that is unclear throughout.
    """
    unclear = bool(done.fits) and float(np.mean(done.fits)) < UNCLEAR_FIT
    last_moment = len(sound.level) - CUT_OFF_FRAMES if sound.level[-CUT_OFF_FRAMES:].max() > SPEECH_DB else np.inf
    return [
        bool(
            sound.level[max(starts[first] - LEAD_FRAMES, 0) : starts[stop] + LEAD_FRAMES].max() < SILENT_DB
            or landings[first] >= last_moment
            or (unclear and any(done.lags[first:stop]))
        )
        for first, stop in ((word.tokens.start, word.tokens.stop) for word in words)
    ]
