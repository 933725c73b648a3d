"""Which of the encoder's 1,500 positions are computed.

Whisper pads every clip with silence to 30 s, and fails when that padding is cut off. But neighbouring padding
positions are nearly alike, so one can stand for many if log(how many) is added to its attention logit.
"""

from typing import NamedTuple

import numpy as np
import numpy.typing as npt

POSITIONS = 1500
POSITION_SAMPLES = 320
TAIL = 50
PADDING = 160


class Kept(NamedTuple):
    positions: npt.NDArray[np.int64]
    bias: npt.NDArray[np.float32]


def everything() -> Kept:
    return Kept(np.arange(POSITIONS, dtype=np.int64), np.zeros(POSITIONS, np.float32))


def thinned(audible: int) -> Kept:
    dense = audible + TAIL
    if dense + PADDING >= POSITIONS:
        return everything()
    edges = np.concatenate([np.arange(dense), np.linspace(dense, POSITIONS, PADDING + 1).round()]).astype(np.int64)
    return Kept((edges[:-1] + edges[1:]) // 2, np.log(np.diff(edges)).astype(np.float32))
