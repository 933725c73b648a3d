"""Rooms, backgrounds and vocal events, from sine waves and seeded noise."""

import numpy as np
from scipy import signal

RATE = 16_000


def noise(seconds, low=50, high=7500, seed=0):
    white = np.random.default_rng(seed).standard_normal(round(seconds * RATE))
    band = signal.sosfilt(signal.butter(2, [low, high], "bandpass", fs=RATE, output="sos"), white)
    return band / band.std()


def room(rt60):
    """A direct sound and an exponential tail that holds about as much energy."""
    tail = noise(1.1 * rt60, seed=1) * 10 ** (-3 * _times(1.1 * rt60) / rt60)
    tail /= np.linalg.norm(tail)
    return np.concatenate([[1.0], np.zeros(RATE // 200), tail])


def hum(seconds):
    """A fan: a rumble under a hiss."""
    return noise(seconds, 80, 900, seed=2) + 0.35 * noise(seconds, seed=3)


def music(seconds):
    """Plucked arpeggios over a bass line."""
    track, beat = np.zeros(round(seconds * RATE)), 0.2
    chords = [(60, 64, 67, 72), (57, 60, 64, 69), (53, 57, 60, 65), (55, 59, 62, 67)]
    for step in range(int(seconds / beat)):
        chord = chords[step // 4 % len(chords)]
        _mix_in(track, _pluck(chord[step % 4] + 12), step * beat)
        if step % 4 == 0:
            for note in (chord[0] - 12, *chord[:3]):
                _mix_in(track, 0.6 * _pluck(note), step * beat)
    return track


def outdoor(seconds):
    """Birds in a breeze."""
    random = np.random.default_rng(4)
    track = 0.12 * noise(seconds, 100, 1200, seed=5) * (1 + 0.4 * np.sin(2.2 * _times(seconds)))
    for start in np.arange(0.05, seconds, 0.55):
        pitch, fall, length = random.uniform(3500, 5500), random.uniform(0.2, 0.45), random.uniform(0.05, 0.09)
        for repeat in range(random.integers(2, 5)):
            time = _times(length)
            hertz = pitch * (1 - fall * time / length) + 150 * np.sin(2 * np.pi * 70 * time)
            chirp = np.sin(2 * np.pi * np.cumsum(hertz) / RATE) * np.hanning(len(time))
            _mix_in(track, chirp * random.uniform(0.5, 1), start + repeat * (length + 0.04))
    return signal.fftconvolve(track, room(0.25))[: len(track)] + track


def cough():
    burst = (noise(0.26, 250, 900, seed=6) + 0.6 * noise(0.26, 1200, 3500, seed=7)) * np.exp(-_times(0.26) / 0.06)
    return np.concatenate([burst, 0.75 * burst])


def breath():
    return 0.25 * noise(0.45, 900, 3000, seed=8) * np.hanning(round(0.45 * RATE))


def sigh():
    time = _times(0.8)
    air = noise(0.8, 500, 1400, seed=9) + 0.3 * noise(0.8, 2000, 3200, seed=10)
    return 0.9 * air * (1 - np.exp(-time / 0.08)) * (1 - time / 0.8) ** 1.5


def laugh():
    """Four falling, breathy "ha"s."""
    time, syllables = _times(0.17), []
    for index in range(4):
        hertz = (330 - 25 * index) * (1 - 0.9 * time)
        voice = signal.sawtooth(2 * np.pi * np.cumsum(hertz) / RATE) * (time > 0.04) + 0.4 * noise(0.17, seed=index)
        vowel = sum(signal.lfilter(*signal.iirpeak(formant, 6, RATE), voice) for formant in (850, 1300, 2800))
        syllables.append(vowel / vowel.std() * np.hanning(len(time)) ** 2 * (1.5 - 0.2 * index))
    return np.concatenate(syllables)


def _times(seconds):
    return np.arange(round(seconds * RATE)) / RATE


def _pluck(note):
    time, hertz = _times(1.0), 440 * 2 ** ((note - 69) / 12)
    partials = [k for k in range(1, 9) if k * hertz < 0.45 * RATE]
    tone = sum(np.sin(2 * np.pi * k * hertz * time) * np.exp(-time * (3 + k)) / k for k in partials)
    return tone * np.minimum(time / 0.004, 1)


def _mix_in(track, sound, seconds):
    part = track[round(seconds * RATE) :][: len(sound)]
    part += sound[: len(part)]
