"""Edits with a known outcome, applied to 16 kHz mono speech."""

import numpy as np
import pyworld
import soxr
from scipy.signal import butter, fftconvolve, sosfilt

RATE = 16_000
FRAME_S = 0.005

Audio = np.ndarray


def at(seconds: float) -> int:
    return round(seconds * RATE)


def speech_span(x: Audio) -> tuple[float, float]:
    """First and last moment within 25 dB of the loudest 20 ms."""
    power = (x[: len(x) // 320 * 320].reshape(-1, 320) ** 2).mean(1)
    loud = np.flatnonzero(power > power.max() * 10**-2.5)
    return loud[0] * 0.02, (loud[-1] + 1) * 0.02


def resynthesise(x: Audio, tempo: float = 1, semitones: float = 0, stress: tuple[float, float] | None = None) -> Audio:
    """Rebuild with WORLD; `stress` is a span made louder, higher and longer."""
    f0, envelope, noise = pyworld.wav2world(x.astype(np.float64), RATE)
    f0 *= 2 ** (semitones / 12)
    dwell = np.full(len(f0), 1 / tempo)
    if stress:
        span = slice(round(stress[0] / FRAME_S), round(stress[1] / FRAME_S))
        f0[span] *= 2 ** (3 / 12)
        envelope[span] *= 10 ** (7 / 10)
        dwell[span] *= 1.25
    frames = np.searchsorted(np.cumsum(dwell), np.arange(int(dwell.sum()))).clip(max=len(f0) - 1)
    return pyworld.synthesize(f0[frames], envelope[frames], noise[frames], RATE)


def placebo(x: Audio, rng: np.random.Generator) -> Audio:
    """No edit, but no sample left as it was: a little gain, delay and band limit."""
    delayed = np.pad(x, (at(rng.uniform(0.01, 0.06)), 0)) * rng.uniform(0.8, 0.95)
    return soxr.resample(soxr.resample(delayed, RATE, 15_000), 15_000, RATE)


def pad_with_hiss(x: Audio, seconds: float, rng: np.random.Generator) -> Audio:
    return np.concatenate([x, rng.normal(0, x.std() * 0.003, at(seconds))])


def splice(x: Audio, start: float, end: float, insert: Audio) -> Audio:
    """Put `insert`, which may be empty, in place of a span, with 5 ms fades."""
    pieces = [piece.copy() for piece in (x[: at(start)], insert, x[at(end) :]) if len(piece) > 160]
    for piece in pieces:
        piece[:80] *= np.linspace(0, 1, 80)
        piece[-80:] *= np.linspace(1, 0, 80)
    return np.concatenate(pieces)


def disguise(x: Audio) -> Audio:
    """The same words at the same pace, in a smaller and higher voice."""
    return soxr.resample(resynthesise(x, tempo=1 / 1.2, semitones=2), RATE * 1.2, RATE)


def through(x: Audio, share: float) -> int:
    """The sample that lies `share` of the way through the speech."""
    start, end = speech_span(x)
    return at(start + share * (end - start))


def drop_out(x: Audio) -> Audio:
    y = x.copy()
    for share in (0.15, 0.45, 0.75):
        y[through(x, share) : through(x, share + 0.13)] = 0
    return y


def mix(x: Audio, background: Audio, snr_db: float) -> Audio:
    bed = np.resize(background, len(x))
    return x + bed * x.std() / bed.std() * 10 ** (-snr_db / 20)


def synthetic_room(rt60: float, rng: np.random.Generator) -> Audio:
    """A direct sound and an exponentially decaying tail of equal energy."""
    t = np.arange(at(1.2 * rt60)) / RATE
    tail = rng.normal(size=len(t)) * 10 ** (-3 * t / rt60)
    return np.concatenate([[np.linalg.norm(tail)], tail])


def reverberation_time(room: Audio) -> float:
    """RT60 by Schroeder's method, from the decay between -5 and -25 dB."""
    left = np.cumsum(room[::-1] ** 2)[::-1]
    return 3 * np.count_nonzero((left < left[0] * 10**-0.5) & (left >= left[0] * 10**-2.5)) / RATE


def reverberate(x: Audio, room: Audio) -> Audio:
    wet = fftconvolve(x, room[np.abs(room).argmax() :])[: len(x)]
    return wet * x.std() / wet.std()


# Ways to lose well over a tenth of the words. Each takes the speech and some unrelated speech.
DAMAGE = {
    "third-cut-out": lambda x, _: np.concatenate([x[: through(x, 0.3)], x[through(x, 0.65) :]]),
    "cut-off": lambda x, _: x[: through(x, 0.65)],
    "dropouts": lambda x, _: drop_out(x),
    "mumbled": lambda x, _: sosfilt(butter(10, 350, fs=RATE, output="sos"), x),
    "stutter": lambda x, _: np.concatenate([x[: through(x, 0.6)], x[through(x, 0.25) :]]),
    "babble-after": lambda x, other: np.concatenate([x, other[::-1]]),
    "extra-sentence": lambda x, other: np.concatenate([x, other]),
}
