"""A clip's level and pitch over time, one byte a point, for the page to draw."""

import numpy as np
from msgspec import Struct

from sebench.audio import RATE, Clip
from sebench.dsp import f0

MAX_POINTS = 600
LEVEL_FLOOR_DB = -100  # byte 0; each step is half a decibel
PITCH_FLOOR_HZ = 40  # byte 0, which also means unvoiced; each step is a fifth of a semitone
PITCH_RANGE_DB = 50  # further below the peak than this, the tracker follows only noise


class Traces(Struct, frozen=True):
    step: float  # seconds
    level: bytes
    pitch: bytes  # empty unless asked for


def traces(clip: Clip, with_pitch: bool) -> Traces:
    frame = round(f0.FRAME_SECONDS * RATE)
    stride = 1 + len(clip.at_16k) // (frame * MAX_POINTS)
    hop = frame * stride
    blocks = np.pad(clip.at_16k, (0, hop - len(clip.at_16k) % hop)).reshape(-1, hop)
    decibels = 10 * np.log10(np.mean(blocks * blocks, axis=1) + 1e-12)
    hertz = f0.track(clip.at_16k)[::stride] if with_pitch else np.zeros(0)
    hertz = hertz * (decibels[: len(hertz)] > decibels.max() - PITCH_RANGE_DB)
    semitones = 12 * np.log2(np.maximum(hertz / PITCH_FLOOR_HZ, 1))
    return Traces(hop / RATE, _as_bytes(2 * (decibels - LEVEL_FLOOR_DB)), _as_bytes(5 * semitones))


def _as_bytes(values: np.ndarray) -> bytes:
    return bytes(np.clip(np.round(values), 0, 255).astype(np.uint8))
