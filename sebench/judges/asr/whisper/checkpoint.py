"""A Whisper checkpoint's dimensions and token roles, read from the publisher's JSON files."""

from pathlib import Path

import msgspec
import numpy as np
from tokenizers import Tokenizer

from sebench.errors import JudgeUnavailableError


class Shape(msgspec.Struct, frozen=True):
    d_model: int
    vocab_size: int
    num_mel_bins: int
    encoder_layers: int
    encoder_attention_heads: int
    decoder_layers: int
    decoder_attention_heads: int
    max_target_positions: int
    median_filter_width: int = 7


class Generation(msgspec.Struct, frozen=True):
    alignment_heads: list[tuple[int, int]]
    decoder_start_token_id: int
    eos_token_id: int
    no_timestamps_token_id: int
    lang_to_id: dict[str, int]
    task_to_id: dict[str, int]
    suppress_tokens: list[int]
    begin_suppress_tokens: list[int]


def read_shape(folder: Path) -> Shape:
    return _read(folder / "config.json", Shape)


def read_generation(folder: Path) -> Generation:
    return _read(folder / "generation_config.json", Generation)


def _read[T](path: Path, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=kind)
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise JudgeUnavailableError(f"{path} is not a multilingual Whisper model's {path.name}: {error}.") from None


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
