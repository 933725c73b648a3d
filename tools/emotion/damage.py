"""What may happen to an output besides its edit: a vocoder, a room, a background, another microphone, a codec."""

import io

import numpy as np
import soundfile
from scipy import fft, signal

from sebench.audio import RATE
from sebench.dsp.spectra import mel_bank

VOCODER_SIZE, VOCODER_HOP, VOCODER_PASSES = 512, 128, 4
COLOUR_HZ = (0, 120, 250, 500, 1000, 2000, 4000, 6000, 8000)


def damaged(samples, rng):
    """Each kind comes by chance."""
    if rng.random() < 0.4:
        samples = vocoded(samples)
    if rng.random() < 0.35:
        samples = in_room(samples, rng)
    if rng.random() < 0.5:
        samples = with_background(samples, rng)
    samples = coloured(samples, 3, rng)
    samples = samples / np.abs(samples).max() * 10 ** (-rng.uniform(1, 30) / 20)
    return (through_mp3(samples) if rng.random() < 0.2 else samples).astype(np.float32)


def vocoded(samples):
    """Keeps 80 mel bands, as neural vocoders do, and finds a phase for them by Griffin and Lim's method."""
    frames = {"nperseg": VOCODER_SIZE, "noverlap": VOCODER_SIZE - VOCODER_HOP}
    spectrum, bank = signal.stft(samples, **frames)[2], mel_bank(VOCODER_SIZE, 80, 0, RATE / 2)
    size = bank @ (bank.T @ np.abs(spectrum) / bank.sum(axis=0)[:, None])
    for _ in range(VOCODER_PASSES):
        samples = signal.istft(size * spectrum / (np.abs(spectrum) + 1e-9), **frames)[1]
        spectrum = signal.stft(samples, **frames)[2]
    return samples


def in_room(samples, rng):
    rt60, direct_db = rng.uniform(0.15, 0.9), rng.uniform(0, 15)
    seconds = np.arange(int(rt60 * RATE)) / RATE
    response = rng.normal(size=len(seconds)) * 10 ** (-3 * seconds / rt60)
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[0] = 1
    return signal.fftconvolve(samples, response)[: len(samples)]


def with_background(samples, rng):
    if rng.random() < 0.3:  # babble, from the clip itself played backwards
        background = np.sum([np.roll(samples[::-1], start) for start in rng.integers(len(samples), size=8)], axis=0)
    else:
        background = coloured(signal.lfilter([1], [1, -rng.uniform(0, 0.98)], rng.normal(size=len(samples))), 6, rng)
    return samples + background * samples.std() / background.std() * 10 ** (-rng.uniform(10, 35) / 20)


def coloured(samples, spread_db, rng):
    size = fft.next_fast_len(len(samples) + VOCODER_SIZE, real=True)
    gain_db = np.interp(fft.rfftfreq(size, 1 / RATE), COLOUR_HZ, rng.normal(0, spread_db, len(COLOUR_HZ)))
    return fft.irfft(fft.rfft(samples, size) * 10 ** (gain_db / 20), size)[: len(samples)]


def through_mp3(samples):
    file = io.BytesIO()
    soundfile.write(file, samples, RATE, format="MP3")
    file.seek(0)
    return soundfile.read(file)[0]
