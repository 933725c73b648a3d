"""Whisper's forward passes: audio to memory, tokens to hidden states, hidden states to logits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sebench.catalog.model import Model
from sebench.errors import JudgeUnavailableError
from sebench.judges.whisper.build import built_graphs
from sebench.judges.whisper.encoder import Encoder, Memory
from sebench.judges.whisper.features import Floats
from sebench.judges.whisper.padding import Padding
from sebench.judges.whisper.sessions import Sessions
from sebench.judges.whisper.shape import read_shape
from sebench.judges.whisper.vocabulary import Vocabulary
from sebench.progress import Progress

__all__ = ["Cache", "Memory", "Network", "Step"]

MASKED = np.float32(-1e9)


@dataclass(frozen=True)
class Cache:
    """The decoder's keys and values for the tokens so far. It never changes, so readings can branch from it."""

    tensors: Sequence[Floats]  # each [heads, tokens, head size]

    def __len__(self) -> int:
        return int(self.tensors[0].shape[1])

    def prefix(self, length: int) -> "Cache":
        return Cache([tensor[:, :length] for tensor in self.tensors])


class Step(NamedTuple):
    hidden: Floats  # [tokens, width]; a row predicts the token after its own
    cache: Cache
    attention: Floats  # [alignment heads, tokens, positions of real audio]


class Network:
    """Safe to share between threads."""

    def __init__(self, model: Model, progress: Progress) -> None:
        thinned = _setting(model, "window", "thinned", "full") == "thinned"
        shape = read_shape(model.folder)
        self.max_tokens, self.median_filter_width = shape.max_target_positions, shape.median_filter_width
        self.vocabulary = Vocabulary(model.folder)
        folder = built_graphs(model, _setting(model, "weights", "int8", "fp32"), progress)
        sessions = Sessions(folder)
        self._encoder = Encoder(sessions, shape, Padding(folder) if thinned else None)
        self._decoder, self._projection = sessions.open("decoder"), sessions.open("projection")
        parts = [f"{part}{index}" for index in range(shape.decoder_layers) for part in ("keys", "values")]
        self._past = [f"past_{part}" for part in parts]
        self._results = ["hidden", "attention", *(f"present_{part}" for part in parts)]
        heads = shape.decoder_attention_heads
        self._no_tokens = Cache([np.zeros((heads, 0, shape.d_model // heads), np.float32)] * len(parts))

    def encode(self, samples: Floats) -> Memory:
        """Takes at most 30 s, at 16 kHz."""
        return self._encoder.encode(samples)

    def decode(self, memory: Memory, tokens: Sequence[int], cache: Cache | None = None) -> Step:
        """One pass over `tokens`, which follow those in the cache."""
        cache = cache or self._no_tokens
        positions = np.arange(len(cache), len(cache) + len(tokens), dtype=np.int64)
        inputs = {
            "tokens": np.array(tokens, np.int64),
            "positions": positions,
            "causal": (np.arange(positions[-1] + 1) > positions[:, None]) * MASKED,
            **memory.inputs,
            **dict(zip(self._past, cache.tensors, strict=True)),
        }
        hidden, attention, *tensors = self._decoder.run(self._results, inputs)
        return Step(hidden, Cache(tensors), attention[..., : len(memory.times)])

    def logits(self, hidden: Floats) -> Floats:
        """[rows, width] to [rows, vocabulary], with no token suppressed."""
        logits: Floats = self._projection.run(None, {"hidden": hidden})[0]
        return logits


def _setting(model: Model, name: str, *choices: str) -> str:
    value: str = model.settings.get(name, choices[0])
    if value not in choices:
        raise JudgeUnavailableError(f"{model.name}: `{name}` must be {' or '.join(choices)}, not {value!r}.")
    return value
