"""What the judges of noise, background, reverberation and quality are asked, and what they answer."""

from typing import Literal

from msgspec import Struct

from sebench.questions.question import AudioId, Question

Background = Literal["outdoor", "crowd", "music"]

# AudioSet labels. The order of the groups breaks ties.
BACKGROUND_LABELS: dict[Background, tuple[str, ...]] = {
    "outdoor": (
        "Outside, urban or manmade",
        "Outside, rural or natural",
        "Traffic noise, roadway noise",
        "Vehicle",
        "Motor vehicle (road)",
        "Wind",
        "Rain",
        "Bird",
        "Water",
    ),
    "crowd": ("Crowd", "Hubbub, speech noise, speech babble", "Cheering", "Applause", "Children shouting"),
    "music": ("Music", "Background music", "Musical instrument", "Singing", "Pop music", "Electronic music"),
}


class Quality(Struct, frozen=True):
    """DNSMOS P.835, from 1 to 5: the speech, the background and the whole."""

    sig: float
    bak: float
    ovrl: float


class MeasureQuality(Question[Quality], frozen=True):
    """The clip as it stands, on the official windows."""

    kind = "dnsmos"

    audio: AudioId


class MeasureLevelledQuality(Question[Quality], frozen=True):
    """The whole clip at a standard level, with nothing above `band_hz`."""

    kind = "levelled-dnsmos"
    role = "dnsmos"

    audio: AudioId
    band_hz: int


class Removal(Struct, frozen=True):
    band_hz: int  # how far up the output keeps the source's spectrum
    removed_db: float  # how much quieter the gaps in the speech became
    under_speech_db: float  # the same of the dips in the spectrum while a word sounds


class FindRemoval(Question[Removal], frozen=True):
    kind = "removal"
    role = "dnsmos"

    source: AudioId
    output: AudioId


class Scene(Struct, frozen=True):
    groups: dict[Background, float]  # the highest probability among each group's labels
    top_labels: tuple[tuple[str, float], ...]


class Tag(Question[Scene], frozen=True):
    kind = "scene"
    role = "tagger"

    audio: AudioId
    levelled: bool  # brought to a standard level first


class TagSpeech(Question[Scene], frozen=True):
    """Only the part of the output in which it says the source's words, at a standard level."""

    kind = "speech-scene"
    role = "tagger"

    source: AudioId
    output: AudioId


class Deconvolution(Struct, frozen=True):
    rt60: float | None  # null where the official code raises an error


class Deconvolve(Question[Deconvolution], frozen=True):
    """The official RT60 estimate."""

    kind = "deconvolution"
    role = "reverb"

    source: AudioId
    output: AudioId


class Room(Struct, frozen=True):
    """The room that best turns the source into the output."""

    rt60: float
    explained: float  # the share of the mismatch with the dry source that this room removes
    ripple: float  # dB² of fixed spectral ripple that the source lacks
    ripple_rt60: float  # a rough second estimate, from how fine that ripple is


class FitRoom(Question[Room], frozen=True):
    kind = "room"
    role = "reverb"

    source: AudioId
    output: AudioId


class Change(Struct, frozen=True):
    """The mean difference of band levels in the 0.2 s that differ most, once delay, level and colour are taken out."""

    in_speech_db: float
    anywhere_db: float


class FindChange(Question[Change], frozen=True):
    kind = "change"
    role = "copy"

    source: AudioId
    output: AudioId


class Score(Struct, frozen=True):
    value: float | None  # null if the clip holds too little speech to be scored


class Utmos(Question[Score], frozen=True):
    kind = "utmos"

    audio: AudioId


class Stoi(Question[Score], frozen=True):
    kind = "stoi"

    audio: AudioId
    clean: AudioId


class Pesq(Question[Score], frozen=True):
    kind = "pesq"

    audio: AudioId
    clean: AudioId
