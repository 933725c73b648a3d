"""Which frames hold speech, and where each moment of a source lies in an output.

Frames are compared by the shape and movement of their spectral envelope, each clip standardised by itself and both
under the same noise floor, so that voice, level, background and room matter little.
"""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
import numpy.typing as npt

from sebench.audio import RATE, Samples
from sebench.judges.dtw import Indices, best_path
from sebench.judges.spectra import Frames, mel_power, moving_mean

Mask = npt.NDArray[np.bool_]
Times = npt.NDArray[np.float64]

HOP = 320
FRAME_SECONDS = HOP / RATE
BANDS = 32
SILENT_POWER = 1e-10
SPEECH_RANGE = 10**-3.0  # speech lies within 30 dB of the loud frames
ABOVE_BACKGROUND = 4.0
LOUD_FRAMES = 10
BAND_RANGE = 10**-2.5
CEPSTRA = 13
STEP_PENALTY = 0.1
MAX_CELLS = 1500**2  # of one cost matrix; longer pairs are aligned coarsely, then piece by piece
PIECE_FRAMES = 500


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


def bands(samples: Samples) -> Frames:
    """Mel power, scaled so that the loud frames sum to about 1."""
    power = mel_power(samples, hop=HOP, bands=BANDS)
    loud = np.sort(power.sum(axis=1))[-LOUD_FRAMES:][0]
    return np.asarray(power / max(loud, power.max() * SPEECH_RANGE, SILENT_POWER))


def speech_frames(power: Frames) -> Mask:
    """Frames of `bands` that are near the loud ones and above a steady background. It goes by level alone."""
    level = power.sum(axis=1)
    background = min(float(np.sort(level)[len(level) // 10]) * ABOVE_BACKGROUND, 0.25)
    return np.asarray(level > max(SPEECH_RANGE, background))


def align(source: Samples, output: Samples) -> Alignment:
    """Align two 16 kHz clips of any length, silent ones too."""
    powers = bands(source), bands(output)
    before, after = _features(*powers)
    rows, columns = _path(before, after)
    return Alignment(rows, columns, np.einsum("ij,ij->i", before[rows], after[columns]), *powers)


def _follow(seconds: npt.ArrayLike, known: Indices, wanted: Indices) -> Times:
    centres = np.bincount(known, wanted) / np.bincount(known)
    return np.asarray(np.interp(np.divide(seconds, FRAME_SECONDS), np.arange(len(centres)), centres) * FRAME_SECONDS)


def _features(source: Frames, output: Frames) -> tuple[Frames, Frames]:
    pair = source, output
    speech = [speech_frames(power) for power in pair]
    means = [
        power[mask].sum(axis=0) / max(mask.sum(), 1) + SILENT_POWER for power, mask in zip(pair, speech, strict=True)
    ]
    relative = [power / mean for power, mean in zip(pair, means, strict=True)]
    floors = [np.sort(power, axis=0)[len(power) // 5] for power in relative]
    floor = np.maximum(np.maximum(*floors), BAND_RANGE)
    result = []
    for power, own, mask in zip(relative, floors, speech, strict=True):
        cepstra = np.log(power + 2 * floor - own) @ _cosines()
        edged = np.concatenate([cepstra[:1], cepstra, cepstra[-1:]])
        both = np.hstack([cepstra, edged[2:] - edged[:-2]])
        spoken = both[mask] if mask.any() else both
        result.append(_unit((both - spoken.mean(axis=0)) / np.sqrt(spoken.std(axis=0) + 1e-6)))
    return result[0], result[1]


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
        return best_path(1 - source @ output.T, STEP_PENALTY)
    reach = int(np.sqrt(len(source) * len(output) / MAX_CELLS) + 1) // 2
    stride = 2 * reach + 1
    rows, columns = _path(*(_unit(moving_mean(clip, stride)[::stride]) for clip in (source, output)))
    cuts = (np.stack([rows, columns], axis=1)[:: PIECE_FRAMES // stride] * stride).tolist()
    pieces = []
    for (top, left), (bottom, right) in pairwise([*cuts, [len(source) - 1, len(output) - 1]]):
        piece = np.stack(_path(source[top : bottom + 1], output[left : right + 1]), axis=1) + np.array([top, left])
        pieces.append(piece[1:] if pieces else piece)
    steps = np.concatenate(pieces)
    return steps[:, 0], steps[:, 1]
