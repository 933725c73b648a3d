"""The official RT60 estimate, flaws included: deconvolve the output by the source, and fit a line to the decay."""

import numpy as np

from sebench.audio import RATE, Samples

RESPONSE_SAMPLES = 25_600
SHORTEST_RESPONSE = 800
REGULARISER = 1e-3  # of the source's spectral peak; on speech, this is what floods the response
TINY = 1e-8
FIT_RANGES = ((-25, -5, 400), (-15, -3, 240))  # from dB, to dB, and the fewest points; the first that has enough
SLOWEST_DECAY = -3  # dB a second
DRY_RT60, LONGEST_RT60 = 0.03, 4.0


def official_rt60(source: Samples, output: Samples) -> float | None:
    """Seconds, or None where the official code raises an error."""
    length = min(len(source), len(output))
    if not length:
        return None
    source, output = source[:length], output[:length]
    if np.mean(np.square(source - output)) <= TINY:
        return DRY_RT60
    size = 1 << (length + RESPONSE_SAMPLES - 2).bit_length()
    dry, wet = np.fft.rfft(source, size), np.fft.rfft(output, size)
    energy = np.square(np.abs(dry))
    response = np.fft.irfft(wet * dry.conj() / (energy + max(REGULARISER * energy.max(), TINY)))[:RESPONSE_SAMPLES]
    peak = int(np.abs(response).argmax())
    if abs(response[peak]) <= TINY or RESPONSE_SAMPLES - peak < SHORTEST_RESPONSE:
        return None
    remaining = np.cumsum(np.square(response[peak:] / response[peak])[::-1], dtype=np.float32)[::-1]
    decibels = 10 * np.log10(np.maximum(remaining, 1e-12) / remaining[0])
    for low, high, fewest in FIT_RANGES:
        points = np.flatnonzero((low <= decibels) & (decibels <= high))
        if len(points) >= fewest:
            slope = np.polyfit(points / RATE, decibels[points], 1)[0]
            return DRY_RT60 if slope >= SLOWEST_DECAY else float(np.clip(-60 / slope, DRY_RT60, LONGEST_RT60))
    return DRY_RT60
