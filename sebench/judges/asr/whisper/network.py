"""Whisper's forward passes: audio to memory, tokens to hidden states, hidden states to logits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sebench.judges.asr.whisper.build import built_graphs
from sebench.judges.asr.whisper.checkpoint import Vocabulary, read_shape
from sebench.judges.asr.whisper.encoder import Encoder, Memory
from sebench.judges.asr.whisper.features import Floats
from sebench.judges.asr.whisper.padding import Padding
from sebench.judges.asr.whisper.shortlist import Shortlist
from sebench.judges.judge import Model
from sebench.judges.runtime import open_session
from sebench.questions.question import Language

MASKED = np.float32(-1e9)


@dataclass(frozen=True)
class Cache:
    """The decoder's keys and values for the tokens so far. It never changes, so readings can branch from it."""

    tensors: Sequence[Floats]  # each [heads, tokens, head size]

    def __len__(self) -> int:
        return int(self.tensors[0].shape[1])

    def prefix(self, length: int) -> Cache:
        return Cache([tensor[:, :length] for tensor in self.tensors])


class Step(NamedTuple):
    hidden: Floats  # [tokens, width]; a row predicts the token after its own
    cache: Cache
    attention: Floats  # [alignment heads, tokens, positions of real audio]


class Network:
    """Safe to share between threads."""

    def __init__(self, model: Model) -> None:
        thinned = model.settings.get("window") != "full"
        shape = read_shape(model.folder)
        self.max_tokens, self.median_filter_width = shape.max_target_positions, shape.median_filter_width
        self.vocabulary = Vocabulary(model.folder)
        folder = built_graphs(model, model.settings.get("weights", "int8"), model.progress)
        self._encoder = Encoder(folder, shape, Padding(folder) if thinned else None)
        self._decoder, self._projection = (open_session(folder / name) for name in ("decoder.onnx", "projection.onnx"))
        self.shortlist = Shortlist(folder)
        parts = [f"{part}{index}" for index in range(shape.decoder_layers) for part in ("keys", "values")]
        self._past = [f"past_{part}" for part in parts]
        self._results = ["hidden", "attention", *(f"present_{part}" for part in parts)]
        heads = shape.decoder_attention_heads
        self._no_tokens = Cache([np.zeros((heads, 0, shape.d_model // heads), np.float32)] * len(parts))

    def encode(self, samples: Floats) -> Memory:
        """Takes at most 30 s, at 16 kHz."""
        return self._encoder.encode(samples)

    def layer_states(self, samples: Floats, layers: int, step: int = 1) -> list[Floats]:
        return self._encoder.layer_states(samples, layers, step)

    def language(self, memory: Memory) -> Language:
        """Whichever of the two Whisper would sooner name."""
        start, english, *_ = self.vocabulary.prompt("en")
        (logits,) = self.logits(self.decode(memory, [start]).hidden)
        return "en" if logits[english] >= logits[self.vocabulary.prompt("zh")[1]] else "zh"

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


FAST_TOKENS_PER_SECOND = 8
SPARE_TOKENS = 16


def shared_length(one: Sequence[int], other: Sequence[int]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (left, right) in pairs if left != right), min(len(one), len(other)))


class Decoder:
    """Row i of a result is about text token i, given the ones before it. One more row follows the last token."""

    def __init__(self, network: Network, memory: Memory, language: Language, shortlisted: bool = False) -> None:
        self.network, self.memory, self.language, self._shortlisted = network, memory, language, shortlisted
        self._prompt = network.vocabulary.prompt(language)
        self.max_tokens = network.max_tokens - len(self._prompt)
        self.likely_tokens = min(SPARE_TOKENS + int(FAST_TOKENS_PER_SECOND * memory.seconds), self.max_tokens - 1)
        self._tokens: list[int] = []
        self._cache: Cache | None = None
        self._hidden: list[Floats] = []
        self._attention: list[Floats] = []

    def logits(self, tokens: Sequence[int], first: int) -> Floats:
        """The rows from `first` on, with the tokens that Whisper never writes suppressed."""
        vocabulary, hidden = self.network.vocabulary, np.stack(self._hidden[self.run(tokens)][first:])
        if not self._shortlisted or (logits := self.network.shortlist.logits(hidden)) is None:
            logits = self.network.logits(hidden)
        logits[:, vocabulary.suppressed] = logits[:, vocabulary.end + 1 :] = -np.inf
        if first == 0:
            logits[0, vocabulary.suppressed_first] = -np.inf
        return logits

    def attention(self, tokens: Sequence[int]) -> Floats:
        """[alignment heads, rows, frames]."""
        return np.stack(self._attention[self.run(tokens)], axis=1)

    def opening(self) -> tuple[float, Floats]:
        """Whisper's chance that there is no speech, and its chances for the first text token with none suppressed."""
        first_row = self.run([]).start
        logits = self.network.logits(np.stack([self._hidden[0], self._hidden[first_row]]))
        chances = np.exp(logits - logits.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        return float(chances[0, self.network.vocabulary.no_speech]), chances[1]

    def run(self, text: Sequence[int]) -> slice:
        """Pass what is new of the text through the decoder, and return the place of its rows."""
        tokens = [*self._prompt, *text]
        known = shared_length(tokens, self._tokens)
        if known < len(tokens):
            step = self.network.decode(self.memory, tokens[known:], self._cache and self._cache.prefix(known))
            self._tokens, self._cache = tokens, step.cache
            self._hidden[known:], self._attention[known:] = step.hidden, step.attention.swapaxes(0, 1)
        return slice(len(self._prompt) - 1, len(tokens))
