"""The decoder's state over one window, kept so that no token is run twice."""

from collections.abc import Sequence

import numpy as np

from sebench.judges.whisper.features import Floats
from sebench.judges.whisper.network import Cache, Memory, Network
from sebench.measures.question import Language

FAST_TOKENS_PER_SECOND = 8
SPARE_TOKENS = 16


def shared_length(one: Sequence[int], other: Sequence[int]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (left, right) in pairs if left != right), min(len(one), len(other)))


class Transcript:
    """Row i of a result is about text token i, given the ones before it. One more row follows the last token."""

    def __init__(self, network: Network, memory: Memory, language: Language) -> None:
        self.network, self.memory, self.language = network, memory, language
        self._prompt = network.vocabulary.prompt(language)
        self.max_tokens = network.max_tokens - len(self._prompt)
        self.likely_tokens = min(SPARE_TOKENS + int(FAST_TOKENS_PER_SECOND * memory.seconds), self.max_tokens - 1)
        self._tokens: list[int] = []
        self._cache: Cache | None = None
        self._hidden: list[Floats] = []
        self._attention: list[Floats] = []

    def logits(self, tokens: Sequence[int], first: int) -> Floats:
        """The rows from `first` on, with the tokens that Whisper never writes suppressed."""
        vocabulary = self.network.vocabulary
        logits = self.network.logits(np.stack(self._hidden[self.run(tokens)][first:]))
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
