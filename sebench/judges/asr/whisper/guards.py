"""Catch what Whisper skips and what it invents, from the output alone.

Whisper tidies speech: it passes over a stutter or babble, finishes a cut-off sentence, and hears words in noise.
Its attention gives it away, since it lands on each word that it writes and on nothing that it leaves out.
"""

from typing import NamedTuple

import numpy as np

from sebench.dsp.activity import Envelope, Mask
from sebench.dsp.dtw import Indices
from sebench.dsp.spectra import Frames, moving_mean
from sebench.judges.asr.whisper.checking import MARGIN
from sebench.judges.asr.whisper.decoding import Decoded
from sebench.judges.asr.whisper.word_times import Spelt
from sebench.judges.asr.windows import EDGE_FRAMES

# Levels are below the clip's loud frames, and a frame is 20 ms.
SPEECH_DB = -25.0  # fainter sound is background, or a reverb tail
SILENT_DB = -45.0
MIN_STRETCH_FRAMES, MIN_APART_FRAMES = 20, 16
STRETCH_IN_TOKENS = 2.0  # at the speaker's own pace
MAX_STRETCHES = 3
FRAMES_PER_BYTE = 4
DRAWN_OUT_FRAMES = 14
PAUSE_FRAMES = 6
LEAD_FRAMES = 4  # a word starts about this long before attention lands on it
CUT_OFF_DB, CUT_OFF_FRAMES = -20.0, 7
ONSET_DB = 5.0
BREAK_DB, BREAK_FRAMES = 60.0, 2

# The clarity of a reading of clear speech is above -0.3.
BLURRED = -0.4
UNCLEAR = -0.55
WORDS_PER_WIDE_BIAS = 8


class Stretch(NamedTuple):
    """Sound that no word accounts for. It may be speech, or a laugh."""

    frames: range
    before: str  # the text on either side, whose edge it may hold
    after: str
    is_apart: bool = False  # before the first word, or a pause after the last, where it is no word's drawn-out end


def speech_frames(sound: Envelope) -> Mask:
    return sound.active & (sound.level > SPEECH_DB)


def unheard_stretches(sound: Envelope, words: list[Spelt], landings: Indices) -> list[Stretch]:
    """Where there is too much sound between one token and the next, in order."""
    speech = speech_frames(sound)
    so_far = np.concatenate([[0], np.cumsum(speech)])
    texts, sizes = dict[int, str](), dict[int, float]()
    for word in words:
        for row in word.tokens:
            # In bytes, a Chinese character is about as long as an English syllable.
            texts[row] = texts.get(row, "") + word.text
            sizes[row] = sizes.get(row, 0) + len(word.text.encode()) / len(word.tokens)
    marks, around, lengths = landings[list(texts)].tolist(), ["", *texts.values(), ""], np.array([*sizes.values()])
    between = np.diff(so_far[marks]) if len(marks) > 1 else np.zeros(1)
    least = max(MIN_STRETCH_FRAMES, STRETCH_IN_TOKENS * float(np.median(between)))
    own_frames = lengths * np.median(between / lengths[:-1]) if len(marks) > 1 else lengths * FRAMES_PER_BYTE
    if len(marks) > 1 and so_far[marks[1]] >= own_frames[0] + MIN_APART_FRAMES:
        # The first token's attention rests on the first sound, whatever that is, so it is placed by the second's.
        marks[0] = max(marks[0], marks[1] - _word_frames(speech[: marks[1]][::-1], int(own_frames[0])))
    stops, found = [*(max(mark - LEAD_FRAMES, 0) for mark in marks), len(speech)], []
    for gap, (mark, stop) in enumerate(zip([0, *marks], stops, strict=True)):
        if so_far[stop] - so_far[mark] < MIN_APART_FRAMES:
            continue
        start = min(mark + _word_frames(speech[mark:stop], int(own_frames[gap - 1])), stop) if gap else 0
        amount = so_far[stop] - so_far[start]
        is_apart = not gap or (gap == len(marks) and not speech[start : start + PAUSE_FRAMES].any())
        if amount >= MIN_APART_FRAMES if is_apart else amount > least and _has_onset(sound.level[start:stop]):
            start = max(start, start + int(speech[start:stop].argmax()) - EDGE_FRAMES)
            found.append(Stretch(range(start, stop), around[gap], around[gap + 1], is_apart))
    longest = sorted(found, key=lambda one: so_far[one.frames.start] - so_far[one.frames.stop])[:MAX_STRETCHES]
    return [one for one in found if one in longest]


def _word_frames(speech: Mask, likely: int) -> int:
    """How long the word at the start lasts: up to a pause, if one comes about when it should end."""
    sounding = np.flatnonzero(speech)
    pauses = sounding[:-1][np.diff(sounding) > PAUSE_FRAMES]
    return int(pauses[0]) + 1 if len(pauses) and pauses[0] < likely + DRAWN_OUT_FRAMES else likely


def _has_onset(level: Frames) -> bool:
    """A reverb tail, or a word's drawn-out end, only dies away."""
    smooth = moving_mean(level, 1)
    return bool(((smooth - np.minimum.accumulate(smooth) > ONSET_DB) & (smooth > SPEECH_DB)).any())


def unfounded(sound: Envelope, words: list[Spelt], starts: Indices, landings: Indices, done: Decoded) -> list[bool]:
    """For each word: does it lie in silence, come after the audio is cut off, or owe its place to the draft alone?"""
    allowed, breaks = _bias_allowed(done, len(words)), _breaks(sound.level)
    last_moment = len(sound.level) - CUT_OFF_FRAMES if sound.level[-2:].max() > CUT_OFF_DB else np.inf
    found = []
    for word in words:
        first, stop = word.tokens.start, word.tokens.stop
        frames = slice(max(starts[first] - LEAD_FRAMES, 0), starts[stop] + LEAD_FRAMES)
        is_filled_in = max(done.lags[first:stop]) > (0.0 if breaks[frames].any() else allowed)
        found.append(bool(is_filled_in or sound.level[frames].max() < SILENT_DB or landings[first] >= last_moment))
    return found


def _breaks(level: Frames) -> Mask:
    """Frames at which speech drops out faster than a voice or a room could make it, or comes back after that."""
    before, after = level[:-BREAK_FRAMES], level[BREAK_FRAMES:]
    falls = (before - after > BREAK_DB) & (before > SPEECH_DB)
    returns = (after - before > BREAK_DB) & (after > SPEECH_DB) & np.logical_or.accumulate(falls)
    return np.pad(falls | returns, (1, BREAK_FRAMES - 1))


def _bias_allowed(done: Decoded, words: int) -> float:
    """The draft may settle a few doubtful words in clear speech, but must not repair unclear speech."""
    clarity = done.clarity
    if clarity < BLURRED:
        return float(np.interp(clarity, (UNCLEAR, BLURRED), (0, MARGIN)))
    wide = sorted(lag for lag in done.lags if lag > MARGIN)
    return max(wide[: max(1, words // WORDS_PER_WIDE_BIAS)], default=MARGIN)
