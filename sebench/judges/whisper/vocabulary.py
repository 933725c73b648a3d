"""Whisper's tokenizer, and the tokens with a special role."""

from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from sebench.errors import JudgeUnavailableError
from sebench.judges.whisper.shape import read_generation


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        self._generation = generation = read_generation(folder)
        path = folder / "tokenizer.json"
        try:
            self.tokenizer = Tokenizer.from_file(path).compile()
        except (OSError, ValueError) as error:
            raise JudgeUnavailableError(f"{path} is not a tokenizer: {error}.") from None
        self.end = generation.eos_token_id
        self.no_speech = generation.no_timestamps_token_id - 1
        self.suppressed = np.array(generation.suppress_tokens, np.intp)
        self.suppressed_first = np.array(generation.begin_suppress_tokens, np.intp)

    def prompt(self, language: str) -> list[int]:
        """The tokens that ask for a transcript in this language, without timestamps."""
        generation = self._generation
        return [
            generation.decoder_start_token_id,
            generation.lang_to_id[f"<|{language}|>"],
            generation.task_to_id["transcribe"],
            generation.no_timestamps_token_id,
        ]
