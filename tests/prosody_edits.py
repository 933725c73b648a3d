"""Changes of speed, pitch and stress with a known size, by three methods, on 16 kHz speech; and their judges."""

import io
from functools import cache
from pathlib import Path

import numpy as np
import pyworld
import soundfile
import soxr
from scipy.signal import correlate, fftconvolve

from sebench import audio, demo
from sebench.audio import RATE
from sebench.judges.judge import Model
from sebench.judges.prosody.pitch import PitchJudge
from sebench.judges.prosody.timing import TimingJudge
from sebench.questions.speech import Reading, Word
from tests.support import MemoryContext, by_kind

STEP = 0.005


class Vocoder:
    """WORLD. `tempo`, `semitones` and `decibels` are numbers, or curves over `times`."""

    def __init__(self, samples):
        self.f0, self.envelope, self.noise = pyworld.wav2world(samples.astype(np.float64), RATE)
        self.times = np.arange(len(self.f0)) * STEP

    def speak(self, tempo=1.0, semitones=0.0, decibels=0.0, formants=1.0):
        ones = np.ones_like(self.times)
        ends = np.cumsum(ones / tempo)
        frames = np.interp(np.arange(1, ends[-1]), ends, np.arange(len(ends))).round().astype(int)
        bins = np.arange(self.envelope.shape[1])
        envelope = self.envelope[:, np.minimum(bins / formants, bins[-1]).round().astype(int)]
        envelope = envelope * 10 ** (ones * decibels / 10)[:, None]
        parts = self.f0 * 2 ** (semitones / 12), envelope, self.noise
        return pyworld.synthesize(*(np.ascontiguousarray(part[frames]) for part in parts), RATE)

    def within(self, span):
        return (self.times >= span[0]) & (self.times < span[1])

    def stress(self, span, decibels=5.0, semitones=2.0, longer=1.2):
        inside = self.within(span)
        return self.speak(np.where(inside, 1 / longer, 1), semitones * inside, decibels * inside)

    def wander(self, rng, spread):
        """A curve that takes a new value about every syllable, and averages 0 over the voiced frames."""
        knots = np.arange(0, self.times[-1] + 0.25, 0.25)
        curve = np.interp(self.times, knots, rng.normal(0, spread, len(knots)))
        return curve - curve[self.f0 > 0].mean()


def overlap_add(samples, tempo):
    """WSOLA: each 32 ms grain is taken from wherever, within 10 ms, best continues the last."""
    size, hop, slack = 512, 256, 160
    padded = np.pad(samples, (slack, 3 * size))
    result, follows = np.zeros(int(len(samples) / tempo) + size), slack
    for at in range(0, len(result) - size, hop):
        earliest = round(at * tempo)
        fit = correlate(padded[earliest : earliest + size + 2 * slack], padded[follows : follows + size], "valid")
        start = earliest + int(fit.argmax())
        result[at : at + size] += padded[start : start + size] * np.hanning(size)
        follows = start + hop
    return result[:-size]


def phase_vocoder(samples, tempo):
    import librosa

    return librosa.effects.time_stretch(samples, rate=tempo, n_fft=512)


def transpose(samples, semitones, stretch=overlap_add):
    """Stretch, then play faster, so that the formants move too."""
    factor = 2 ** (semitones / 12)
    return soxr.resample(stretch(samples, 1 / factor), RATE * factor, RATE)


def pad(samples, before, after, level=0.003):
    """With faint hiss."""
    hiss = np.random.default_rng(0).normal(0, samples.std() * level, round((before + after) * RATE))
    return np.concatenate([hiss[: round(before * RATE)], samples, hiss[round(before * RATE) :]])


def splice(samples, span, sound=()):
    return np.concatenate([samples[: round(span[0] * RATE)], sound, samples[round(span[1] * RATE) :]])


def mix(samples, background, snr_db):
    background = np.resize(background, len(samples))
    return samples + background * (samples.std() / background.std() / 10 ** (snr_db / 20))


def reverberate(samples, response):
    """The tail is kept, so the clip grows."""
    wet = fftconvolve(samples, response)
    return wet * (samples.std() / wet.std())


def hall(rt60, rng):
    seconds = np.arange(round(rt60 * RATE)) / RATE
    response = rng.normal(size=len(seconds)) * 1000 ** (-seconds / rt60)
    response[0] = np.linalg.norm(response) / 2
    return response


def saved_as(samples, rate, container="WAV", subtype="PCM_16", decibels=0):
    """The clip as it reads back from such a file."""
    resampled, file = soxr.resample(samples, RATE, rate), io.BytesIO()
    resampled *= 0.9 / np.abs(resampled).max() * 10 ** (decibels / 20)
    soundfile.write(file, resampled, rate, subtype, format=container)
    file.seek(0)
    return audio.from_samples(*soundfile.read(file))


def word_spans(row):
    """A corpus row's words (characters in Mandarin), each out to the middle of the gaps beside it; None if untimed."""
    text, times = row["transcript"], row["word_times"]
    words = text.lower().split() if row["language"] == "en" else [letter for letter in text if letter.isalnum()]
    spans = [
        own and (((last or own[::-1])[1] + own[0]) / 2, (own[1] + (following or own[::-1])[0]) / 2)
        for last, own, following in zip([None, *times[:-1]], times, [*times[1:], None], strict=True)
    ]
    return words, spans


class Bench:
    """The real timing and pitch judges, with given word times in place of a recogniser."""

    def __init__(self, tracker="dio"):
        model = Model("", Path(), "", {"tracker": tracker})
        self.readings = {}
        self.context = MemoryContext(
            {"timing": TimingJudge(model), "pitch": PitchJudge(model), "asr-en": self, "asr-zh": self}
        )

    def measure(self, question, context):
        return self.readings[question.audio]

    def hears(self, clip, words, spans):
        timed = tuple(Word(word, *(span or (None, None))) for word, span in zip(words, spans, strict=True))
        self.readings[self.context.add(clip)] = Reading(" ".join(words), timed)

    def verdicts(self, source, output, asked, transcript="-", language="en"):
        """Corrected and official. `asked` is a direction, or a list of words to stress."""
        if isinstance(asked, list):
            anchor = {"prosody_type": "stress", "stress_words": asked}
        else:
            anchor = {"prosody_type": "speed" if asked in ("faster", "slower") else "pitch", "direction": asked}
        row = {"transcript": transcript, "language": language, "anchor": {"type": "prosody", **anchor}}
        case = self.context.case(row, source, output)
        return by_kind.corrected(case, *case.sample.edits), by_kind.official(case, *case.sample.edits)

    def passes(self, *arguments, **named):
        return tuple(verdict.passed for verdict in self.verdicts(*arguments, **named))


@cache
def sentence(name="en_slower"):
    """A source of the demo, at 16 kHz."""
    return audio.decode(demo.DATA / "data" / "prosody_editing" / "audio" / f"{name}.flac").at_16k


@cache
def vocoder(name="en_slower"):
    return Vocoder(sentence(name))


def chord(seconds=1):
    """A bass note and its fifth, which a pitch tracker takes for a voice."""
    phase = 2 * np.pi * np.arange(seconds * RATE) / RATE
    return sum(np.sin(phase * hz * k) / k**2 for hz in (66, 99) for k in range(1, 6)) + 2 * np.sin(phase * 66)


def tone(hz, seconds=1):
    phase = 2 * np.pi * hz * np.arange(round(seconds * RATE)) / RATE
    return (sum(np.sin(phase * k) / k for k in range(1, 9)) / 4).astype(np.float32)
