"""Cut a clip into the windows that the encoder hears."""

import numpy as np

from sebench.audio import Samples
from sebench.dsp.activity import HOP, Envelope
from sebench.dsp.levels import loud_rms
from sebench.dsp.spectra import moving_mean
from sebench.judges.asr.whisper.features import WINDOW_SAMPLES

WINDOW_FRAMES = WINDOW_SAMPLES // HOP
EARLIEST_CUT_FRAMES = WINDOW_FRAMES * 2 // 3
PAUSE_REACH_FRAMES = 7
EDGE_FRAMES = 12  # kept beside the first and last sound, for the faint starts and ends of words
LOUD_RMS = 0.15


def windows(sound: Envelope, trim: bool) -> list[range]:
    """Runs of frames, of at most 30 s, that part in pauses. `trim` leaves out the silence around each."""
    quiet, start, found = moving_mean(sound.level, PAUSE_REACH_FRAMES), 0, []
    total = len(quiet)
    while (ahead := np.flatnonzero(sound.active[start:])).size:
        if trim:
            start += max(int(ahead[0]) - EDGE_FRAMES, 0)
        stop = min(int(np.flatnonzero(sound.active)[-1]) + 1 + EDGE_FRAMES, total) if trim else total
        if stop - start > WINDOW_FRAMES + 1:  # a clip has one frame more than it has hops
            earliest = start + EARLIEST_CUT_FRAMES
            stop = earliest + int(quiet[earliest : start + WINDOW_FRAMES].argmin())
        if sound.active[start:stop].any():
            found.append(range(start, stop))
        start = stop
    return found


def excerpt(samples: Samples, frames: range, level: bool) -> Samples:
    """`level` brings its loud moments to one level, since Whisper hears a quiet copy differently."""
    part = samples[frames.start * HOP : frames.stop * HOP][:WINDOW_SAMPLES]
    if not level or len(part) < HOP:
        return part
    power = np.square(part[: len(part) // HOP * HOP], dtype=np.float64).reshape(-1, HOP).mean(axis=1)
    loud = loud_rms(power, max(len(power) // 10, 1))
    return part * np.float32(LOUD_RMS / loud) if loud else part
