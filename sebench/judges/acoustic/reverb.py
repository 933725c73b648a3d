"""How long the room that an output adds to its source rings: by a fitted room, and by the official deconvolution."""

import numpy as np

from sebench.audio import RATE, Samples
from sebench.dsp.alignment import align_clips
from sebench.dsp.levels import peak_guarded
from sebench.judges.acoustic.room import fit_room
from sebench.judges.judge import Context, Examples, Finding, Judge
from sebench.questions.acoustics import Deconvolution, Deconvolve, FitRoom, Room


class ReverbJudge(Judge):
    kind = "reverb"
    roles = ("reverb",)
    revision = 3

    def measure(self, question: Deconvolve | FitRoom, context: Context, /) -> Deconvolution | Room:
        source, output = context.clip(question.source), context.clip(question.output)
        if isinstance(question, FitRoom):
            return fit_room(source.at_16k, output.at_16k, align_clips(source, output))
        rt60 = official_rt60(peak_guarded(source.at_16k), peak_guarded(output.at_16k))
        return Deconvolution(None if rt60 is None else round(rt60, 6))

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        return examples.tells_edit_from_source("en_large_hall")


RESPONSE_SAMPLES = 25_600
SHORTEST_RESPONSE = 800
REGULARISER = 1e-3  # of the source's spectral peak; on speech, this is what floods the response
TINY = 1e-8
FIT_RANGES = ((-25, -5, 400), (-15, -3, 240))  # from dB, to dB, and the fewest points; the first that has enough
SLOWEST_DECAY = -3  # dB a second
DRY_RT60, LONGEST_RT60 = 0.03, 4.0


def official_rt60(source: Samples, output: Samples) -> float | None:
    """Deconvolve the output by the source and fit a line to the decay, flaws included. None where that is an error."""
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
