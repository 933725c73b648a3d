"""How far an output is from being its source at another level, delay, padding, sample rate or codec.

The clips are laid over each other at one delay, and compared by band levels, which codecs keep far better than they
keep the waveform. The moment that differs most decides, so that one breath is an edit however long the clip.
"""

import numpy as np
import soxr

from sebench.audio import RATE, Samples
from sebench.dsp.levels import loud_frame
from sebench.dsp.spectra import Frames, mel_power, moving_mean
from sebench.judges.judge import Context, Examples, Finding, Judge
from sebench.questions.acoustics import Change, FindChange

DELAY_RATE = 2000  # enough to find the delay to half a millisecond
SIZE, HOP = 512, 256
BANDS, LOW_HZ, HIGH_HZ = 16, 150, 3400  # what a telephone keeps
MOMENT_REACH = 5  # frames to either side: about 0.2 s in all
INAUDIBLE = 10**-4.5  # of the loud frames' power
MASKED = 0.01  # of a frame's mean band; codecs hide their noise there
SPEECH_RANGE = 10**-2.5
TINY = 1e-20


class CopyJudge(Judge):
    kind = "copy"
    roles = ("copy",)
    revision = 2

    def measure(self, question: FindChange, context: Context, /) -> Change:
        return change(context.clip(question.source).at_16k, context.clip(question.output).at_16k)

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        example = examples.get("zh_add_breath")
        edited, copied = (
            examples.ask(FindChange(example.source, audio)).anywhere_db for audio in (example.output, example.source)
        )
        return Finding(edited > 3 > copied, f"It finds {edited:g} dB of change in an edit and {copied:g} in a copy.")


def change(source: Samples, output: Samples) -> Change:
    before, after = (mel_power(clip, SIZE, HOP, BANDS, LOW_HZ, HIGH_HZ) for clip in _overlaid(source, output))
    level = before.sum(axis=1)
    loud = max(loud_frame(level), level.max() * SPEECH_RANGE)
    speech = level >= loud * SPEECH_RANGE
    # Each band has its own gain, since resamplers and codecs colour the sound.
    after *= np.median((before[speech] + TINY) / (after[speech] + TINY), axis=0)
    floor = (INAUDIBLE * loud + MASKED * level[:, None]) / BANDS + _background(before) + TINY
    change = np.abs(10 * np.log10((after + floor) / (before + floor)))
    decibels = moving_mean(change.mean(axis=1, dtype=np.float32), MOMENT_REACH)
    return Change(round(float(decibels[speech].max()), 2), round(float(decibels.max()), 2))


def _background(bands: Frames) -> Frames:
    """The source's own steady noise, which is no loss where an output trims it."""
    sounding = bands[bands.any(axis=1)] if bands.any() else bands
    return np.asarray(2 * np.quantile(sounding, 0.1, axis=0), np.float32)


def _overlaid(source: Samples, output: Samples) -> list[Samples]:
    """Both padded to one length, with the output's delay taken out."""
    before, after = (soxr.resample(np.pad(clip, (0, HOP)), RATE, DELAY_RATE, "LQ") for clip in (source, output))
    size = 1 << (len(before) + len(after)).bit_length()
    shared = np.fft.rfft(after, size) * np.fft.rfft(before, size).conj()
    # Whitened, or else a hum or a held vowel would match itself at many delays.
    peak = int(np.abs(np.fft.irfft(shared / np.sqrt(np.abs(shared) + TINY))).argmax())
    delay = (peak if peak < len(after) else peak - size) * RATE // DELAY_RATE
    clips = np.pad(source, (max(delay, 0), 0)), np.pad(output, (max(-delay, 0), 0))
    return [np.pad(clip, (0, max(map(len, clips)) - len(clip))) for clip in clips]
