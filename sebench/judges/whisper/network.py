"""Whisper's forward passes: audio to memory, tokens to hidden states, hidden states to logits."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import onnxruntime

from sebench.catalog.model import Model
from sebench.errors import JudgeUnavailableError
from sebench.judges.runtime import open_session, session_options
from sebench.judges.whisper import thinning
from sebench.judges.whisper.build import built_graphs
from sebench.judges.whisper.features import RATE, WINDOW_SAMPLES, Floats, log_mel
from sebench.judges.whisper.shape import read_shape
from sebench.judges.whisper.thinning import POSITION_SAMPLES, POSITIONS
from sebench.judges.whisper.vocabulary import Vocabulary
from sebench.progress import Progress

REACH = 4  # positions past the audio after which the FFT and the convolutions see only padding
MASKED = np.float32(-1e9)


@dataclass(frozen=True)
class Memory:
    """One encoded window."""

    inputs: dict[str, Floats]  # the decoder's, by name
    times: npt.NDArray[np.float64]  # when each frame of real audio starts, in seconds
    seconds: float


@dataclass(frozen=True)
class Cache:
    """The decoder's keys and values for the tokens so far. It never changes, so readings can branch from it."""

    tensors: Sequence[Floats]

    def __len__(self) -> int:
        return int(self.tensors[0].shape[2])

    def prefix(self, length: int) -> "Cache":
        return Cache([tensor[:, :, :length] for tensor in self.tensors])


class Step(NamedTuple):
    hidden: Floats  # [tokens, width]; a row predicts the token after its own
    cache: Cache
    attention: Floats  # [alignment heads, tokens, frames of real audio]


class Network:
    """Safe to share between threads."""

    def __init__(self, model: Model, progress: Progress) -> None:
        self._thinned = _setting(model, "window", "thinned", "full") == "thinned"
        self._shape = shape = read_shape(model.folder)
        self.max_tokens, self.median_filter_width = shape.max_target_positions, shape.median_filter_width
        self.vocabulary = Vocabulary(model.folder)
        folder = built_graphs(model, _setting(model, "weights", "int8", "fp32"), progress)
        saturates = _saturates(folder / "probe.onnx")
        self._encoder, self._decoder, self._projection = (
            _open(folder / f"{name}.onnx", saturates) for name in ("encoder", "decoder", "projection")
        )
        self._memory_names = [output.name for output in self._encoder.get_outputs()]
        self._cache_names = [f"past_{name}" for name in self._memory_names]
        heads = shape.decoder_attention_heads
        self._no_tokens = Cache([np.zeros((1, heads, 0, shape.d_model // heads), np.float32)] * len(self._cache_names))

    def encode(self, samples: Floats) -> Memory:
        """Takes at most 30 s, at 16 kHz."""
        if len(samples) > WINDOW_SAMPLES:
            raise ValueError(f"A window holds {WINDOW_SAMPLES} samples, not {len(samples)}.")
        audible = max(1, -(-len(samples) // POSITION_SAMPLES))
        kept = thinning.thinned(audible) if self._thinned else thinning.everything()
        computed = min(audible + REACH, POSITIONS)
        count = len(kept.positions)
        inputs = {
            "mel": np.ascontiguousarray(log_mel(samples, self._shape.num_mel_bins, 2 * computed).T[None]),
            # The last row computed has the window's end beside it; the one before stands for all other padding.
            "rows": np.where(kept.positions == POSITIONS - 1, computed - 1, np.minimum(kept.positions, computed - 2)),
            "positions": kept.positions,
            "bias": np.tile(kept.bias, (1, 1, count, 1)),
        }
        tensors = dict(zip(self._memory_names, self._encoder.run(None, inputs), strict=True))
        times = np.arange(audible) * (POSITION_SAMPLES / RATE)
        return Memory({**tensors, "bias": kept.bias}, times, len(samples) / RATE)

    def decode(self, memory: Memory, tokens: Sequence[int], cache: Cache | None = None) -> Step:
        """One pass over `tokens`, which follow those in the cache."""
        cache = cache or self._no_tokens
        positions = np.arange(len(cache), len(cache) + len(tokens), dtype=np.int64)
        inputs = {
            "tokens": np.array([tokens], np.int64),
            "positions": positions,
            "causal": (np.arange(positions[-1] + 1) > positions[:, None])[None, None] * MASKED,
            **memory.inputs,
            **dict(zip(self._cache_names, cache.tensors, strict=True)),
        }
        hidden, attention, *tensors = self._decoder.run(None, inputs)
        return Step(hidden[0], Cache(tensors), attention[0, :, :, : len(memory.times)])

    def logits(self, hidden: Floats) -> Floats:
        """[rows, width] to [rows, vocabulary], with no token suppressed."""
        logits: Floats = self._projection.run(None, {"hidden": hidden})[0]
        return logits


def _setting(model: Model, name: str, *choices: str) -> str:
    value: str = model.settings.get(name, choices[0])
    if value not in choices:
        raise JudgeUnavailableError(f"{model.name}: `{name}` must be {' or '.join(choices)}, not {value!r}.")
    return value


def _saturates(probe: Path) -> bool:
    """Without VNNI, x86 sums pairs of u8 by s8 products in 16 bits."""
    (product,) = open_session(probe).run(None, {"levels": np.full((4, 16), 255, np.uint8)})
    return bool((product != 16 * 255 * 127).any())


def _open(path: Path, saturates: bool) -> onnxruntime.InferenceSession:
    options = session_options()
    if saturates:  # these kernels are exact everywhere, but less than half as fast as VNNI's
        options.add_session_config_entry("session.x64quantprecision", "1")
    options.enable_mem_pattern = False  # a plan for each new length would never be used again
    return open_session(path, options)
