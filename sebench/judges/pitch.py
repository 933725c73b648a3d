"""Pitch and stress. The tracker is WORLD's DIO, or librosa's pYIN with the official settings."""

from collections.abc import Callable

import numpy as np

from sebench import f0
from sebench.audio import RATE, Samples
from sebench.catalog.model import Model
from sebench.errors import JudgeUnavailableError
from sebench.judges import harmonics, prominence, warp
from sebench.judges.judge import Lab
from sebench.judges.spectra import Frames
from sebench.measures.pitch import (
    ComparePitch,
    CompareStress,
    PitchChange,
    Prominence,
    StressChange,
    Track,
    TrackPitch,
    Voice,
    WeighWord,
)
from sebench.measures.question import AudioId

PYIN_SIZE = 2048


class PitchJudge:
    def __init__(self, model: Model) -> None:
        tracker = str(model.settings.get("tracker", "dio")).lower()
        if tracker not in ("dio", "pyin"):
            raise JudgeUnavailableError(f'The pitch judge\'s `tracker` must be "dio" or "pyin", not "{tracker}".')
        self._track = _pyin() if tracker == "pyin" else _dio

    def measure(
        self, question: TrackPitch | ComparePitch | WeighWord | CompareStress, lab: Lab, /
    ) -> Track | PitchChange | Prominence | StressChange:
        if isinstance(question, TrackPitch):
            return Track(tuple(self._track(lab.clip(question.audio).at_16k).tolist()))
        if isinstance(question, WeighWord):
            return prominence.in_file(lab.clip(question.audio), _tracked(question.audio, lab), question.span)
        source, output = lab.clip(question.source).at_16k, lab.clip(question.output).at_16k
        alignment, track = warp.align(source, output), _tracked(question.source, lab)
        shifts = harmonics.shifts(source, output, track, alignment)
        if isinstance(question, CompareStress):
            spans = alignment.to_source(question.spans) if question.timed_in == "output" else np.array(question.spans)
            return StressChange(prominence.gains(source, output, alignment, shifts, spans))
        return PitchChange(_voice(track), _voice(_tracked(question.output, lab)), _typical(shifts))


def _tracked(audio: AudioId, lab: Lab) -> warp.Times:
    return np.array(lab.ask(TrackPitch(audio)).hz)


def _voice(track: warp.Times) -> Voice:
    return Voice(prominence.median_hz(track), round(float((track > 0).mean()), 4))


def _typical(shifts: Frames) -> float | None:
    """The mean of the middle half: steadier than a median under a new contour, and as deaf to stray frames."""
    ordered = np.sort(shifts[~np.isnan(shifts)])
    quarter = len(ordered) // 4
    return round(float(ordered[quarter : len(ordered) - quarter].mean()), 2) if len(ordered) else None


def _dio(samples: Samples) -> warp.Times:
    return f0.track(samples).astype(np.float64).round(2)


def _pyin() -> Callable[[Samples], warp.Times]:
    try:
        from librosa import pyin
    except ImportError:
        raise JudgeUnavailableError("pYIN is an extra. Install it with `pip install 'librosa==0.11.*'`.") from None

    def track(samples: Samples) -> warp.Times:
        # Not rounded: its values are bin centres, and the official threshold lies exactly on three bins.
        hz, _, _ = pyin(samples, fmin=f0.LOW_HZ, fmax=f0.HIGH_HZ, sr=RATE, frame_length=PYIN_SIZE, hop_length=f0.HOP)
        return np.asarray(np.nan_to_num(hz))

    return track
