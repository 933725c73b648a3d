"""The sixth of Whisper's tokens that a Mandarin reading needs, so that the logits of the rest can be left out.

The commonest tokens of other scripts stay in. When one of them is the likeliest, the speech may be in another language,
and the whole vocabulary is asked.
"""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from sebench.dsp.dtw import Indices
from sebench.judges.asr.whisper.checkpoint import Vocabulary
from sebench.judges.asr.whisper.features import Floats
from sebench.judges.runtime import open_session

GRAPH, FILE = "shortlist", "shortlist.npy"
COMMON_TOKENS = 4000  # they are numbered by how common they are
LEFT_OUT, MANDARIN, FOREIGN = 0, 1, 2


class Shortlist:
    def __init__(self, folder: Path) -> None:
        self._kinds, self._projection = np.load(folder / FILE), open_session(folder / f"{GRAPH}.onnx")
        self._tokens = np.flatnonzero(self._kinds)

    def holds(self, tokens: Iterable[int]) -> bool:
        return all(self._kinds[token] for token in tokens)

    def logits(self, hidden: Floats) -> Floats | None:
        """[rows, vocabulary], with minus infinity for each token that is left out. None if the speech seems foreign."""
        (some,) = self._projection.run(None, {"hidden": hidden})
        if (self._kinds[self._tokens[some.argmax(axis=1)]] == FOREIGN).any():
            return None
        logits = np.full((len(hidden), len(self._kinds)), -np.inf, np.float32)
        logits[:, self._tokens] = some
        return logits


def save_shortlist(folder: Path, vocabulary: Vocabulary, size: int) -> Indices:
    """Returns its tokens."""
    kinds = np.full(size, LEFT_OUT, np.uint8)
    for token in range(vocabulary.end + 1):
        letters = filter(str.isalpha, vocabulary.tokenizer.decode([token]))
        if all(unicodedata.name(letter, "").startswith("CJK") for letter in letters):
            kinds[token] = MANDARIN
        elif token < COMMON_TOKENS:
            kinds[token] = FOREIGN
    np.save(folder / FILE, kinds)
    return np.flatnonzero(kinds)
