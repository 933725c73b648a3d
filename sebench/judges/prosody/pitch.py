"""Pitch and stress. The tracker is WORLD's DIO, or librosa's pYIN with the official settings."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from sebench.audio import RATE, Samples
from sebench.dsp import f0, harmonics
from sebench.dsp.alignment import Times, align_clips, speech_frames
from sebench.errors import JudgeUnavailableError
from sebench.judges.judge import Context, Examples, Finding, Judge, Model, Settings
from sebench.judges.prosody import prominence
from sebench.questions.prosody import (
    ComparePitch,
    CompareStress,
    FilePitch,
    MeasureProminence,
    PitchChange,
    Prominence,
    StressChange,
    SummarisePitch,
    Track,
    TrackPitch,
)
from sebench.questions.question import AudioId

PYIN_SIZE = 2048


class PitchSettings(Settings, frozen=True):
    tracker: Literal["dio", "pyin"]


class PitchJudge(Judge):
    kind = "pitch"
    roles = ("pitch",)
    revision = 9
    settings = PitchSettings

    def __init__(self, model: Model) -> None:
        self._track = _pyin() if model.settings["tracker"] == "pyin" else _dio

    def measure(
        self,
        question: TrackPitch | SummarisePitch | ComparePitch | MeasureProminence | CompareStress,
        context: Context,
        /,
    ) -> Track | FilePitch | PitchChange | Prominence | StressChange:
        if isinstance(question, TrackPitch):
            return Track(tuple(self._track(context.clip(question.audio).at_16k).tolist()))
        if isinstance(question, SummarisePitch):
            track = _tracked(question.audio, context)
            return FilePitch(prominence.median_hz(track), round(float((track > 0).mean()), 4))
        if isinstance(question, MeasureProminence):
            return prominence.in_file(context.clip(question.audio), _tracked(question.audio, context), question.span)
        clips = context.clip(question.source), context.clip(question.output)
        source, output = (clip.at_16k for clip in clips)
        alignment, track = align_clips(*clips), _tracked(question.source, context)
        if isinstance(question, CompareStress):
            spans = alignment.to_source(question.spans) if question.timed_in == "output" else np.array(question.spans)
            # Stress, or a sound laid on it, can leave the very word unmatched.
            voice = harmonics.follow(source, output, track, alignment, speech_frames(alignment.source_bands))
            return StressChange(prominence.gains(source, output, alignment, voice, spans))
        voice = harmonics.follow(source, output, track, alignment, alignment.matched())
        return PitchChange(_typical(voice.shifts))

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        return examples.tells_edit_from_source("en_higher")


def _tracked(audio: AudioId, context: Context) -> Times:
    return np.array(context.ask(TrackPitch(audio)).hz)


def _typical(shifts: Times) -> float | None:
    """The mean of the middle half: steadier than a median under a new contour, and as deaf to stray frames."""
    ordered = np.sort(shifts[~np.isnan(shifts)])
    quarter = len(ordered) // 4
    return round(float(ordered[quarter : len(ordered) - quarter].mean()), 2) if len(ordered) else None


def _dio(samples: Samples) -> Times:
    return f0.track(samples).astype(np.float64).round(2)


def _pyin() -> Callable[[Samples], Times]:
    try:
        from librosa import pyin
    except ImportError:
        raise JudgeUnavailableError("pYIN is an extra. Install it with `pip install 'librosa>=1.1'`.") from None

    def track(samples: Samples) -> Times:
        # Not rounded: its values are bin centres, and the official threshold lies exactly on three bins.
        hz, _, _ = pyin(samples, fmin=f0.LOW_HZ, fmax=f0.HIGH_HZ, sr=RATE, frame_length=PYIN_SIZE, hop_length=f0.HOP)
        return np.asarray(np.nan_to_num(hz))

    return track
