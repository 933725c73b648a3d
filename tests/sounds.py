"""Rooms, noise and other changes with a known outcome, for the acoustic judges. All take and give 16 kHz samples."""

import io
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pyworld
import soundfile
import soxr

from sebench.audio import RATE
from sebench.judges.judge import Model
from tests.support import SHARED, corpus_clip

DNSMOS = Model("dnsmos", Path(find_spec("speechmos").origin).parent / "dnsmos_models", "", {})
TAGGER = Model("tagger", SHARED / "models" / "tagger", "", {})


def speech(path):
    return corpus_clip(path).at_16k


def impulse_response(rt60, direct_db=0.0, seed=0):
    """A click, `direct_db` stronger in energy than the decaying noise that follows it."""
    decay = np.logspace(0, -4.5, round(1.5 * rt60 * RATE))
    response = np.random.default_rng(seed).standard_normal(len(decay)) * decay
    response[0] = np.sqrt(np.square(response[1:]).sum() * 10 ** (direct_db / 10))
    return response


def in_room(samples, response, ring_out=False):
    size = 1 << (len(samples) + len(response)).bit_length()
    wet = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size))
    wet = wet[: len(samples) + ring_out * len(response)]
    return (wet * np.abs(samples).max() / np.abs(wet).max()).astype(np.float32)


def with_noise(samples, noise, snr_db):
    noise = np.resize(noise, len(samples))
    return (samples + noise * (samples.std() / noise.std() / 10 ** (snr_db / 20))).astype(np.float32)


def hiss(length, seed=0):
    return np.random.default_rng(seed).standard_normal(length).astype(np.float32)


def vocoded(samples, speed=1.0, pitch=1.0, formants=1.0):
    """Analysed and spoken again by WORLD, so that no phase survives."""
    f0, envelope, aperiodicity = pyworld.wav2world(samples.astype(np.float64), RATE)
    bins = np.minimum(np.arange(envelope.shape[1]) / formants, envelope.shape[1] - 1).round().astype(int)
    spoken = pyworld.synthesize(f0 * pitch, envelope.take(bins, axis=1), aperiodicity, RATE, 5 / speed)
    return spoken.astype(np.float32)


def through_rate(samples, rate):
    return soxr.resample(soxr.resample(samples, RATE, rate), rate, RATE)


def through_mp3(samples):
    file = io.BytesIO()
    soundfile.write(file, samples / max(1, np.abs(samples).max()), RATE, format="MP3")
    file.seek(0)
    return soundfile.read(file, dtype="float32")[0]


def quieter(samples, decibels=20):
    """And saved in 16 bits."""
    return (np.round(samples * 10 ** (-decibels / 20) * 32768) / 32768).astype(np.float32)
