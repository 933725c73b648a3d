"""Speaking rate, pitch, and the prominence of a word."""

from typing import Literal

from msgspec import Struct

from sebench.questions.question import AudioId, Question

Span = tuple[float, float]  # seconds

ENERGY_WEIGHT, PITCH_WEIGHT, LENGTH_WEIGHT = 0.5, 0.3, 0.2


class Track(Struct, frozen=True):
    hz: tuple[float, ...]  # every 16 ms; 0 where unvoiced


class FilePitch(Struct, frozen=True):
    """Of a whole file, by the tracker alone."""

    median_hz: float | None
    voiced_ratio: float


class PitchChange(Struct, frozen=True):
    semitones: float | None  # over matching voiced moments; null if there are too few


class Prominence(Struct, frozen=True):
    """A word against the rest of its clip, or the change in that from source to output."""

    energy: float  # natural log of an amplitude ratio
    pitch: float  # octaves
    length: float  # natural log of a duration ratio

    @property
    def terms(self) -> tuple[float, float, float]:
        return ENERGY_WEIGHT * self.energy, PITCH_WEIGHT * self.pitch, LENGTH_WEIGHT * self.length

    @property
    def total(self) -> float:
        energy, pitch, length = self.terms
        return energy + pitch + length


class Emphasis(Struct, frozen=True):
    gain: Prominence
    chance: Prominence  # the root mean square change of the other stretches as long
    rival_gain: float  # the highest total of any stretch as long that holds none of the words asked about
    rival_at: float  # seconds into the source


class StressChange(Struct, frozen=True):
    words: tuple[Emphasis | None, ...]  # for each span; null if it, or the rest, holds no speech found in the output


class _PitchQuestion[A: Struct](Question[A], frozen=True):
    role = "pitch"


class TrackPitch(_PitchQuestion[Track], frozen=True):
    kind = "f0"

    audio: AudioId


class SummarisePitch(_PitchQuestion[FilePitch], frozen=True):
    kind = "file-pitch"

    audio: AudioId


class ComparePitch(_PitchQuestion[PitchChange], frozen=True):
    kind = "pitch"

    source: AudioId
    output: AudioId


class MeasureProminence(_PitchQuestion[Prominence], frozen=True):
    """By the official formula."""

    kind = "prominence"

    audio: AudioId
    span: Span


class CompareStress(_PitchQuestion[StressChange], frozen=True):
    kind = "stress"

    source: AudioId
    output: AudioId
    spans: tuple[Span, ...]
    timed_in: Literal["source", "output"] = "source"


class Timing(Struct, frozen=True):
    source_seconds: float  # of the whole file
    output_seconds: float
    speech_ratio: float | None  # output time over source time, on the speech they share; null if they share too little


class CompareTiming(Question[Timing], frozen=True):
    kind = "timing"

    source: AudioId
    output: AudioId


class LevelChange(Struct, frozen=True):
    decibels: float | None  # over the speech that both clips hold; null if they share too little


class CompareLevel(Question[LevelChange], frozen=True):
    kind = "level"

    source: AudioId
    output: AudioId
