"""Fit the output's band envelopes as the source's, convolved with a direct sound and an exponential tail."""

import numpy as np

from sebench.audio import RATE, Samples
from sebench.judges.spectra import mel_power
from sebench.judges.warp import align
from sebench.measures.acoustics import Room

HOP = 128


def fit_room(source: Samples, output: Samples) -> Room:
    dry, wet = (mel_power(clip, 256, HOP, 16) for clip in (source, output))
    at = align(source, output).to_source(np.arange(len(wet)) * HOP / RATE) * RATE / HOP
    dry = dry[at.round().astype(int).clip(0, len(dry) - 1)]
    dry, wet = (bands / (bands.mean(axis=0) + 1e-20) for bands in (dry, wet))
    spectrum = np.fft.rfft(dry, 2 * len(dry), axis=0)
    errors = {0.0: float(np.log((dry + 1e-3) / (wet + 1e-3)).var())}
    for rt60 in np.geomspace(0.05, 3, 24):
        tail = 10 ** (-6 * np.arange(len(dry)) * HOP / RATE / rt60)
        late = np.fft.irfft(spectrum * np.fft.rfft(tail / tail.sum(), 2 * len(dry))[:, None], axis=0)[: len(dry)]
        errors[float(rt60)] = float(np.log(((dry + late) / 2 + 1e-3) / (wet + 1e-3)).var())
    best = min(errors, key=errors.__getitem__)
    return Room(round(best, 3), round(1 - errors[best] / (errors[0] + 1e-9), 3))
