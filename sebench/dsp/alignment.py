"""Which frames hold speech, and where each moment of a source lies in an output.

Frames are compared by the shape and movement of their spectral envelope, each clip standardised by itself and both
under the same noise floor, so that voice, level, background and room matter little.
"""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
import numpy.typing as npt

from sebench.audio import RATE, Clip, Samples
from sebench.dsp import spectra
from sebench.dsp.dtw import Indices, best_path
from sebench.dsp.levels import loud_frame
from sebench.dsp.spectra import Frames, mel_bank, mel_power, moving_mean

Mask = npt.NDArray[np.bool_]
Times = npt.NDArray[np.float64]

SIZE, HOP = 512, 320
FRAME_SECONDS = HOP / RATE
BANDS, LOW_HZ, HIGH_HZ = 32, 80, 7000
SILENT_POWER = 1e-10
SPEECH_RANGE = 1e-3  # speech lies within 30 dB of the loud frames
ABOVE_BACKGROUND, HIGHEST_BACKGROUND = 4.0, 0.25

BAND_RANGE = 0.02  # detail further below a band's mean is the first thing that rooms and codecs change
ECHO_LAGS, ECHO_SHARE, LEAST_KEPT = np.arange(2, 8), 0.7, 0.15
CEPSTRA = 13
MOVEMENT_WEIGHT = 1.5

CHANCE_SIMILARITY = 0.2  # all less costs the same, so that the path skips added speech rather than smear over it
STEP_PENALTY = 0.1
EDGE = 2  # frames
MAX_CELLS = 1500**2  # of one cost matrix; longer pairs are aligned coarsely, then piece by piece
PIECE_FRAMES = 500

MATCH_REACH = 4
LEAST_LIKENESS = 0.35  # unrelated speech seldom reaches it; the same words in a hall or another voice give about 0.55
SHARE_OF_TYPICAL = 0.7

EVEN_REACH = 25  # frames; a level is evened out over about a second
FAINTEST_SPEECH = 1e-6  # of the loudest second's power


@dataclass(frozen=True)
class Alignment:
    """A monotonic path through every frame of both clips. Frame i is centred on `i * FRAME_SECONDS`."""

    source_frames: Indices
    output_frames: Indices
    similarity: Frames  # at each step: 1 for the same sound, about 0 for unrelated sounds
    source_bands: Frames
    output_bands: Frames

    def to_output(self, seconds: npt.ArrayLike) -> Times:
        """Where moments of the source lie in the output."""
        return _follow(seconds, self.source_frames, self.output_frames)

    def to_source(self, seconds: npt.ArrayLike) -> Times:
        """Where moments of the output lie in the source."""
        return _follow(seconds, self.output_frames, self.source_frames)

    def likeness(self) -> Frames:
        """For each source frame, the similarity along the path around it."""
        around = moving_mean(self.similarity, MATCH_REACH)
        return (np.bincount(self.source_frames, around) / np.bincount(self.source_frames)).astype(np.float32)

    def typical_likeness(self) -> float:
        speech = speech_frames(self.source_bands)
        return float(np.median(self.likeness()[speech])) if speech.any() else 0

    def matched(self) -> Mask:
        """Speech frames of the source whose sound is found in the output; none if the clips say different things."""
        speech, typical = speech_frames(self.source_bands), self.typical_likeness()
        return speech & (self.likeness() > SHARE_OF_TYPICAL * typical) & (typical > LEAST_LIKENESS)


def spectrogram(clip: Clip) -> Frames:
    """The power at each frequency in each frame of an alignment, once a clip."""
    return clip.derived("spectrogram", lambda: spectra.power(clip.at_16k, SIZE, HOP))


def clip_bands(clip: Clip) -> Frames:
    return clip.derived("bands", lambda: _scaled(spectrogram(clip) @ mel_bank(SIZE, BANDS, LOW_HZ, HIGH_HZ)))


def bands(samples: Samples) -> Frames:
    """Mel power, scaled so that the loud frames sum to about 1."""
    return _scaled(mel_power(samples, SIZE, HOP, BANDS, LOW_HZ, HIGH_HZ))


def _scaled(power: Frames) -> Frames:
    loud = np.maximum(loud_frame(power.sum(axis=1)), power.max() * SPEECH_RANGE)
    return np.asarray(power / np.maximum(loud, SILENT_POWER))


def speech_frames(power: Frames) -> Mask:
    """Frames of `bands` that are near the loud ones and above a steady background. It goes by level alone."""
    level = power.sum(axis=1)
    background = min(float(np.sort(level)[len(level) // 10]) * ABOVE_BACKGROUND, HIGHEST_BACKGROUND)
    return np.asarray(level > max(SPEECH_RANGE, background))


def align_clips(source: Clip, output: Clip) -> Alignment:
    """Once a pair, however many judges ask."""
    return output.derived(("alignment", source.id), lambda: _align(clip_bands(source), clip_bands(output)))


def align_at_any_level(source: Clip, output: Clip) -> Alignment:
    """Also finds the source's words where other sound in the output is far louder than they are."""
    samples = output.at_16k
    blocks = np.pad(samples, (0, -len(samples) % HOP)).reshape(-1, HOP)
    power = moving_mean(blocks.var(axis=1), EVEN_REACH)
    amplitude: Frames = np.sqrt(np.maximum(power, power.max() * FAINTEST_SPEECH + SILENT_POWER))
    evened = blocks / amplitude[:, None]
    found = align_clips(source, output), _align(clip_bands(source), bands(evened.ravel()[: len(samples)]))
    return max(found, key=Alignment.typical_likeness)


def align(source: Samples, output: Samples) -> Alignment:
    """Align two 16 kHz clips of any length, silent ones too."""
    return _align(bands(source), bands(output))


def _align(*powers: Frames) -> Alignment:
    # With silence at both ends, a tightly trimmed clip has something for the other's padding to match.
    before, after = _features(*(np.pad(power, ((EDGE, EDGE), (0, 0))) for power in powers))
    rows, columns = _path(before, after)
    similarity = np.einsum("ij,ij->i", before[rows], after[columns])
    rows, columns = (rows - EDGE).clip(0, len(powers[0]) - 1), (columns - EDGE).clip(0, len(powers[1]) - 1)
    moved = np.diff(rows + columns, prepend=-1) > 0
    return Alignment(rows[moved], columns[moved], similarity[moved], *powers)


def _follow(seconds: npt.ArrayLike, known: Indices, wanted: Indices) -> Times:
    centres = np.bincount(known, wanted) / np.bincount(known)
    return np.asarray(np.interp(np.divide(seconds, FRAME_SECONDS), np.arange(len(centres)), centres) * FRAME_SECONDS)


def _features(source: Frames, output: Frames) -> tuple[Frames, Frames]:
    speech = speech_frames(source), speech_frames(output)
    source, output = _equalised(source, speech[0]), _equalised(output, speech[1])
    noise = [np.sort(power, axis=0)[len(power) // 5] for power in (source, output)]
    floor = 2 * np.maximum(np.maximum(*noise), BAND_RANGE)
    return _envelopes(source, speech[0], noise[0], floor), _envelopes(output, speech[1], noise[1], floor)


def _equalised(power: Frames, speech: Mask) -> Frames:
    mean = power[speech].sum(axis=0) / max(int(speech.sum()), 1)
    return np.asarray(power / (mean + SILENT_POWER))


def _envelopes(power: Frames, speech: Mask, noise: Frames, floor: Frames) -> Frames:
    """Unit vectors of cepstra and their movement. Taking away the recent past undoes much of a room."""
    echo = power[np.maximum(np.arange(len(power))[:, None] - ECHO_LAGS, 0)].mean(axis=1)
    direct = np.maximum(power - ECHO_SHARE * echo, LEAST_KEPT * power)
    cepstra = np.log(np.maximum(direct - noise, 0) + floor) @ _cosines()
    edged = np.concatenate([cepstra[:1], cepstra, cepstra[-1:]])
    both = np.hstack([cepstra, MOVEMENT_WEIGHT * (edged[2:] - edged[:-2])])
    spoken = both[speech] if speech.any() else both
    return _unit((both - spoken.mean(axis=0)) / np.sqrt(spoken.std(axis=0) + 1e-3))


@cache
def _cosines() -> Frames:
    return np.cos(np.outer(np.arange(BANDS) + 0.5, np.arange(CEPSTRA)) * np.pi / BANDS).astype(np.float32)


def _unit(vectors: Frames) -> Frames:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6), np.float32)


def _path(source: Frames, output: Frames) -> tuple[Indices, Indices]:
    if len(source) > len(output):
        columns, rows = _path(output, source)
        return rows, columns
    if len(source) * len(output) <= MAX_CELLS:
        return best_path(1 - np.maximum(source @ output.T, CHANCE_SIMILARITY), STEP_PENALTY)
    reach = int(np.sqrt(len(source) * len(output) / MAX_CELLS) + 1) // 2
    stride = 2 * reach + 1
    rows, columns = _path(*(_unit(moving_mean(clip, stride)[::stride]) for clip in (source, output)))
    cuts = (np.stack([rows, columns], axis=1)[:: PIECE_FRAMES // stride] * stride).tolist()
    pieces: list[Indices] = []
    for (top, left), (bottom, right) in pairwise([*cuts, [len(source) - 1, len(output) - 1]]):
        piece = np.stack(_path(source[top : bottom + 1], output[left : right + 1]), axis=1) + np.array([top, left])
        pieces.append(piece[1:] if pieces else piece)
    steps = np.concatenate(pieces)
    return steps[:, 0], steps[:, 1]
