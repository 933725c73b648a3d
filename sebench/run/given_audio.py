"""Audio as a training loop holds it. A shape or type that could be misread is an error, never a failing verdict."""

import os
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from sebench import audio
from sebench.errors import SebenchError

# A path; samples and their rate, in either order; a mapping of `array` and `sampling_rate`; or samples alone.
Audio = Any

SAME_RECORDING = 0.8  # the correlation of two rows that are one clip's channels, and not two clips


def as_clip(part: str, given: Audio, rate: int | None) -> audio.Clip:
    """Raises `UnreadableAudioError` for a fault of the sound itself, such as NaN. `rate` is that of bare samples."""
    if isinstance(given, str | os.PathLike):
        return audio.decode(Path(given))
    if isinstance(given, Mapping) and {"array", "sampling_rate"} <= given.keys():
        given = given["array"], given["sampling_rate"]
    if isinstance(given, tuple | list) and len(given) == 2 and sum(isinstance(one, Real) for one in given) == 1:
        given, rate = given[::-1] if isinstance(given[0], Real) else given
    samples = _one_clip(part, _as_array(part, given))
    if rate is None:
        raise SebenchError(f"The {part} has no sample rate. Pass `(samples, rate)`, or `rate=`.")
    if not (isinstance(rate, Real) and audio.MIN_RATE <= float(rate) <= audio.MAX_RATE):
        raise SebenchError(f"The {part}'s sample rate is {rate!r}, not from {audio.MIN_RATE} to {audio.MAX_RATE} Hz.")
    return audio.from_samples(_as_floats(part, samples), round(rate))


def _as_array(part: str, given: Any) -> npt.NDArray[Any]:
    if hasattr(given, "detach"):  # a torch tensor, which may need a gradient, lie on a GPU or be bfloat16
        given = given.detach().cpu()
        given = given.float() if given.is_floating_point() else given
    try:
        values = np.asarray(given)
    except TypeError, ValueError:
        values = np.asarray(None)
    if values.dtype.name == "bfloat16":
        values = values.astype(np.float32)
    if values.dtype.kind not in "fiu" or not values.ndim:
        kinds = "a path, or real samples of one clip with their rate"
        raise SebenchError(f"The {part} must be {kinds}, not {type(given).__name__} ({values.dtype}).")
    return values


def _one_clip(part: str, values: npt.NDArray[Any]) -> npt.NDArray[Any]:
    """As [frames] or [frames, 2]."""
    squeezed = np.atleast_1d(values.squeeze())
    if squeezed.ndim == 1 or not squeezed.size:
        return squeezed.ravel()
    if squeezed.ndim == 2 and squeezed.shape[1] == 2:
        return squeezed
    if squeezed.ndim == 2 and len(squeezed) == 2:
        left, right = squeezed.astype(np.float64)
        if not abs(left @ right) < SAME_RECORDING * np.linalg.norm(left) * np.linalg.norm(right):
            return squeezed.T
    advice = "Pass several clips to `judge_batch`, and mix one clip's channels down to mono."
    raise SebenchError(f"The {part} is shaped {list(values.shape)}, which may be a batch of clips. {advice}")


def _as_floats(part: str, values: npt.NDArray[Any]) -> npt.NDArray[np.float32]:
    """Integers go by their values, since NumPy and torch widen 16-bit samples freely."""
    if values.dtype.kind == "f" or not values.size:
        return values.astype(np.float32)  # a copy, since the caller may reuse its buffer
    if values.dtype == np.uint8:
        return ((values.astype(np.float32) - 128) / 128).astype(np.float32)
    low, high = int(values.min()), int(values.max())
    if 0 <= low < high:
        raise SebenchError(f"The {part} holds integers of which none is negative: tokens, perhaps, and not samples.")
    return np.asarray(values / (2**15 if max(-low, high) <= 2**15 else 2**31), np.float32)
