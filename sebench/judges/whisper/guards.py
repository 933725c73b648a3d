"""Catch what Whisper skips and what it invents, from the output alone.

Whisper tidies speech: it passes over a stutter or babble, finishes a sentence that was cut off, and hears words in noise.
Its attention gives it away, since it lands on each word that it writes and on nothing that it leaves out.
"""

from typing import NamedTuple

import numpy as np

from sebench.judges.activity import Envelope, Mask
from sebench.judges.dtw import Indices
from sebench.judges.spectra import Frames, moving_mean
from sebench.judges.whisper.checking import MARGIN
from sebench.judges.whisper.decoding import Decoded
from sebench.judges.whisper.windows import EDGE_FRAMES
from sebench.judges.whisper.word_times import Spelt

# Levels are below the clip's loud frames, and a frame is 20 ms.
SPEECH_DB = -25.0  # fainter sound is background, or a reverb tail
SILENT_DB = -45.0
MIN_STRETCH_FRAMES = 20
STRETCH_IN_TOKENS = 2.0  # at the speaker's own pace
MAX_STRETCHES = 3
LONG_WORD_FRAMES = 40
PAUSE_FRAMES = 6
LEAD_FRAMES = 4  # a word starts about this long before attention lands on it
CUT_OFF_FRAMES = 3
ONSET_DB = 5.0
BREAK_DB, BREAK_FRAMES = 60.0, 2

# Mean log-probability of the recogniser's own choices. In clear speech it is above -0.3.
BLURRED = -0.4
UNCLEAR = -0.6
WORDS_PER_WIDE_BIAS = 8


class Stretch(NamedTuple):
    """Sound that no word accounts for. It may be speech, or a laugh."""

    frames: range
    before: str  # the text on either side, whose edge it may hold
    after: str


def speech_frames(sound: Envelope) -> Mask:
    return sound.active & (sound.level > SPEECH_DB)


def unheard_stretches(sound: Envelope, words: list[Spelt], landings: Indices) -> list[Stretch]:
    """Where there is too much sound between one token and the next, in order."""
    speech = speech_frames(sound)
    so_far = np.concatenate([[0], np.cumsum(speech)])
    texts: dict[int, str] = {}
    for word in words:
        texts |= {row: texts.get(row, "") + word.text for row in word.tokens}
    marks, around = landings[list(texts)].tolist(), ["", *texts.values(), ""]
    usual = int(np.median(np.diff(so_far[marks]))) if len(marks) > 1 else 0
    least, found = max(MIN_STRETCH_FRAMES, STRETCH_IN_TOKENS * usual), []
    stops = [*(max(mark - LEAD_FRAMES, 0) for mark in marks), len(speech)]
    for gap, (start, stop) in enumerate(zip([0, *marks], stops, strict=True)):
        if gap and so_far[stop] - so_far[start] > least:
            start = min(start + _word_frames(speech[start:stop], usual), stop)
        if so_far[stop] - so_far[start] > least and (start == 0 or _has_onset(sound.level[start:stop])):
            start = max(start, start + int(speech[start:stop].argmax()) - EDGE_FRAMES)
            found.append(Stretch(range(start, stop), around[gap], around[gap + 1]))
    longest = sorted(found, key=lambda one: so_far[one.frames.start] - so_far[one.frames.stop])[:MAX_STRETCHES]
    return [one for one in found if one in longest]


def _word_frames(speech: Mask, usual: int) -> int:
    """How long the word at the start lasts: up to a pause, if one comes soon."""
    sounding = np.flatnonzero(speech)
    pauses = sounding[:-1][np.diff(sounding) > PAUSE_FRAMES]
    return int(pauses[0]) + 1 if len(pauses) and pauses[0] < LONG_WORD_FRAMES else usual


def _has_onset(level: Frames) -> bool:
    """A reverb tail, or a word's drawn-out end, only dies away."""
    smooth = moving_mean(level, 1)
    return bool(((smooth - np.minimum.accumulate(smooth) > ONSET_DB) & (smooth > SPEECH_DB)).any())


def unfounded(sound: Envelope, words: list[Spelt], starts: Indices, landings: Indices, done: Decoded) -> list[bool]:
    """For each word: does it lie in silence, come after the audio is cut off, or owe its place to the draft alone?"""
    allowed, breaks = _bias_allowed(done, len(words)), _breaks(sound.level)
    last_moment = len(sound.level) - CUT_OFF_FRAMES if sound.level[-CUT_OFF_FRAMES:].max() > SPEECH_DB else np.inf
    found = []
    for word in words:
        first, stop = word.tokens.start, word.tokens.stop
        frames = slice(max(starts[first] - LEAD_FRAMES, 0), starts[stop] + LEAD_FRAMES)
        is_filled_in = max(done.lags[first:stop]) > (0.0 if breaks[frames].any() else allowed)
        found.append(bool(is_filled_in or sound.level[frames].max() < SILENT_DB or landings[first] >= last_moment))
    return found


def _breaks(level: Frames) -> Mask:
    """Frames at which speech drops out or comes back, faster than a voice or a room could make it."""
    steps = np.abs(level[BREAK_FRAMES:] - level[:-BREAK_FRAMES]) > BREAK_DB
    in_speech = np.maximum(level[BREAK_FRAMES:], level[:-BREAK_FRAMES]) > SPEECH_DB
    return np.pad(steps & in_speech, (1, BREAK_FRAMES - 1))


def _bias_allowed(done: Decoded, words: int) -> float:
    """The draft may settle a few doubtful words in clear speech, but must not repair speech that is unclear throughout."""
    clarity = float(np.mean(np.add(done.fits, done.lags))) if words else 0.0
    if clarity < BLURRED:
        return 0.0 if clarity < UNCLEAR else MARGIN
    wide = sorted(lag for lag in done.lags if lag > MARGIN)
    return max(wide[: max(1, words // WORDS_PER_WIDE_BIAS)], default=MARGIN)
