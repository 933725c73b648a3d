"""Find the words of an edit that Whisper took from the sentence around them, and not from the sound.

Given a gap or a burst of noise, Whisper writes the word that fits, at times with no doubt at all. Heard alone, such a
sound has no pitch and is not speech. Neither proves it alone: a whisper has no pitch, and Whisper may take one
syllable for a noise.
"""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace
from numpy.lib.stride_tricks import sliding_window_view

from sebench.audio import RATE, Samples
from sebench.dsp.levels import levelled
from sebench.questions.speech import Reading, Transcribe
from sebench.text.edit import outcome
from sebench.text.said import said, words_at

EDGE_SECONDS = 0.03  # of a word's time, at either end, may be its neighbour's
PADDING_SECONDS = 0.15
FRAME, HOP, FFT = 640, 160, 1024
LOW_HZ, HIGH_HZ = 80, 2000
LAGS = slice(RATE // 500, RATE // 60)
AUDIBLE = 0.002  # RMS, 30 dB under levelled speech
VOICED = 0.68  # words reach 0.75 even in noise, and noise alone about 0.6
NOT_SPEECH = 0.8  # the chances of a caption and of no speech, together


def without_unspoken(
    reading: Reading, question: Transcribe, samples: Samples, not_speech: Callable[[Samples], float]
) -> Reading:
    """With such words marked."""
    if not question.rival or (reading.edit_odds or 0) <= 0:
        return reading
    found = outcome(question.expected, question.rival, said(reading, question.language), question.language)
    words = np.array(words_at(reading, found.alignment.heard, found.heard_at_sites()), int)
    unspoken: list[int] = []
    for run in filter(len, np.split(words, np.flatnonzero(np.diff(words) > 1) + 1)):
        start, end = reading.words[run[0]].start or 0, reading.words[run[-1]].end or 0
        if not _is_speech(levelled(samples), start + EDGE_SECONDS, end - EDGE_SECONDS, not_speech):
            unspoken += run.tolist()
    return replace(reading, unfounded=tuple(sorted({*reading.unfounded, *unspoken})), unspoken=tuple(unspoken))


def _is_speech(samples: Samples, start: float, end: float, not_speech: Callable[[Samples], float]) -> bool:
    first, stop = int(start * RATE), int(end * RATE)
    if stop - first < FRAME // 2 or _periodicity(samples[max(first - HOP, 0) : stop + HOP]) >= VOICED:
        return True
    sound = samples[first:stop]
    faded = sound * np.hanning(len(sound)).astype(np.float32) ** 0.25
    return not_speech(np.pad(faded, int(PADDING_SECONDS * RATE))) < NOT_SPEECH


def _periodicity(samples: Samples) -> float:
    """The autocorrelation at the likeliest pitch, over the best quarter of the frames.

    A pitch tracker would not do, since it loses a creaky or noisy voice and rings on into silence.
    """
    window, hertz = np.hanning(FRAME), np.fft.rfftfreq(FFT, 1 / RATE)
    frames = sliding_window_view(np.pad(samples, (0, max(FRAME - len(samples), 0))), FRAME)[::HOP] * window
    found = np.fft.irfft(np.abs(np.fft.rfft(frames, FFT)) ** 2 * ((hertz > LOW_HZ) & (hertz < HIGH_HZ)))
    taper = np.fft.irfft(np.abs(np.fft.rfft(window, FFT)) ** 2)
    peaks = (found[:, LAGS] / (found[:, :1] + 1e-12) / (taper[LAGS] / taper[0])).max(axis=1)
    peaks *= frames.std(axis=1) > AUDIBLE
    return float(np.sort(peaks)[-max(2, len(peaks) // 4) :].mean())
