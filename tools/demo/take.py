"""A clip, the edits that can be made to it, and a record of the manner it was given."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pyworld
from scipy import signal

from tools.demo import sounds
from tools.demo.sounds import RATE

FRAME_SECONDS = 0.005

# Caricatures, as (semitones, pitch range, speed, decibels): the vocoder cannot act.
MANNERS = {
    "happy": (3, 1.6, 1.08, 2),
    "angry": (1.5, 1.4, 1.12, 6),
    "sad": (-2, 0.45, 0.86, -5),
    "surprise": (4.5, 1.9, 1.0, 2),
    "dramatic": (1, 2.0, 0.9, 4),
    "restrained-flat": (-1, 0.15, 1.0, -2),
    "intimate": (-1.5, 0.6, 0.9, -9),
    "public-broadcast": (0.5, 1.25, 1.05, 5),
}


@dataclass(frozen=True)
class Take:
    samples: np.ndarray
    text: str
    voice: str
    span: Callable[[str], tuple[float, float]]  # of a word, as first spoken
    emotion: str = "neutral"
    style: str = "conversational"
    events: dict[str, int] = field(default_factory=dict)  # from 1, faint, to 3, prominent

    @property
    def seconds(self):
        return len(self.samples) / RATE

    def gain(self, decibels):
        return replace(self, samples=self.samples * 10 ** (decibels / 20))

    def vocoded(self, semitones=0.0, pitch_range=1.0, speed=1.0):
        """Through WORLD. `semitones` and `speed` are numbers, or have a value for each frame."""
        f0, envelope, aperiodicity = pyworld.wav2world(np.ascontiguousarray(self.samples), RATE)
        middle = np.median(f0[f0 > 0])
        f0 = middle * (f0 / middle) ** pitch_range * 2 ** (semitones / 12)
        clock = np.cumsum(np.ones(len(f0)) / speed)
        frames = np.searchsorted(clock, np.arange(clock[-1]))
        return replace(self, samples=pyworld.synthesize(f0[frames], envelope[frames], aperiodicity[frames], RATE))

    def stressed(self, word):
        """Louder, higher and longer."""
        start, end = self.span(word)

        def within(times):
            return np.interp(times, [start - 0.03, start + 0.02, end - 0.02, end + 0.03], [0, 1, 1, 0])

        louder = replace(self, samples=self.samples * (1 + 0.9 * within(np.arange(len(self.samples)) / RATE)))
        frames = within(np.arange(int(self.seconds / FRAME_SECONDS) + 1) * FRAME_SECONDS)
        return louder.vocoded(3.5 * frames, speed=1 - 0.22 * frames)

    def feeling(self, emotion):
        return replace(self._in_manner(emotion), emotion=emotion)

    def styled(self, style):
        return replace(self._in_manner(style), style=style)

    def _in_manner(self, manner):
        *prosody, decibels = MANNERS[manner]
        return self.vocoded(*prosody).gain(decibels)

    def with_event(self, event, strength=3):
        """A breath comes before the sentence, and the others after it."""
        sound = getattr(sounds, event)() * {1: 0.008, 3: 0.08}[strength]
        parts = (sound, self.samples) if event == "breath" else (self.samples, sound, np.zeros(RATE // 20))
        return replace(self, samples=np.concatenate(parts), events={event: strength})

    def in_room(self, rt60):
        wet = signal.fftconvolve(self.samples, sounds.room(rt60))[: len(self.samples) + int(0.3 * rt60 * RATE)]
        return replace(self, samples=wet * self.samples.std() / wet.std())

    def over(self, background, snr_db):
        sound = getattr(sounds, background)(self.seconds)
        return replace(self, samples=self.samples + sound * self.samples.std() / sound.std() / 10 ** (snr_db / 20))

    def clipped(self, decibels):
        ceiling = np.abs(self.samples).max() / 10 ** (decibels / 20)
        return replace(self, samples=self.samples.clip(-ceiling, ceiling))

    def by_telephone(self):
        band = signal.butter(4, (300, 3400), "bandpass", fs=RATE, output="sos")
        return replace(self, samples=signal.sosfilt(band, self.samples))

    def padded(self, seconds, hiss=0.0):
        return replace(self, samples=np.concatenate([self.samples, hiss * sounds.noise(seconds)]))

    def cut_before(self, word):
        return replace(self, samples=self.samples[: int(self.span(word)[0] * RATE)]).padded(0.1)

    def stuttering(self, word, times=3):
        start, end = (int(time * RATE) for time in self.span(word))
        repeat = np.concatenate([self.samples[start:end] * signal.windows.tukey(end - start, 0.1), np.zeros(800)])
        return replace(self, samples=np.concatenate([self.samples[:start], *[repeat] * times, self.samples[start:]]))

    def silenced(self, seconds):
        return replace(self, samples=np.zeros(int(seconds * RATE)), text="")
