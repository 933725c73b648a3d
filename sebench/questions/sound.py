"""What became of the background, the room and the fidelity, and of the audio outside an edit."""

from msgspec import Struct

from sebench.questions.question import AudioId, Question


class SoundChange(Struct, frozen=True):
    """From source to output, over the stretch in which the source speaks. The defaults are those of a copy."""

    noise_added: float = -60.0  # dB against the speech, from -60 up
    noise_removed: float = -60.0
    decay_ratio: float = 1.0  # how steeply sounds die away, output over source
    ripple_added: float = 0.0  # dB², in the spectrum's lasting fine pattern, which reflections make
    hiss_added: float = 0.0  # dB, in the weak parts of the upper spectrum while the voice sounds
    clipped_added: float = 0.0  # share of the samples that lie at the waveform's ceiling
    band_lost: float = 0.0  # dB, in the band that lost most against the middle of the spectrum
    band_lost_hz: int = 0
    band_gained: float = 0.0
    bass_lost: float = 0.0  # dB, around the voice's fundamental


class CompareSound(Question[SoundChange], frozen=True):
    kind = "sound"

    source: AudioId
    output: AudioId


class Extent(Struct, frozen=True, order=True):
    """How much of the source one edit may touch: a share of its speech, and some seconds more."""

    share: float
    seconds: float


class Locality(Struct, frozen=True):
    decibels: float | None  # mean spectral distance; null if no speech lies outside the edits
    first_at: float | None  # seconds into the source; null if nothing outside the edits changed


class CompareOutsideEdits(Question[Locality], frozen=True):
    kind = "locality"
    role = "sound"

    source: AudioId
    output: AudioId
    extents: tuple[Extent, ...]
