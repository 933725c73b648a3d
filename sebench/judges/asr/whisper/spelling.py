"""What Whisper's tokens spell, and how that sounds."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass

from sebench.judges.asr.whisper.checkpoint import Vocabulary
from sebench.questions.question import Language
from sebench.text.annotation import as_dictated
from sebench.text.mandarin import syllables

MAX_RESPELT_TOKENS = 6  # one token of the recogniser's may stand for this many of the draft's

# Byte-level BPE writes each printable byte as itself, and the others as the characters from 256 up.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_AS_LATIN_1 = {256 + rank: byte for rank, byte in enumerate(sorted(set(range(256)) - set(_PRINTABLE)))}
_CAPTION_OPENERS = ("(", " (", " ((", "[", " [", "【", "*", " *", "♪", " ♪")
_UNFINISHED = "\ufffd"


@dataclass(frozen=True)
class Draft:
    """The tokens of a text that may be what is said."""

    tokens: list[int]
    sounds: list[str]  # of the characters that each token holds, or has a share in; empty for punctuation
    whole: list[str]  # of the characters that each token completes

    def same_sound(self, index: int, sound: str) -> int:
        """How many tokens from `index` on spell just this sound; 0 if they spell another."""
        spelt = ""
        for count, more in enumerate(self.whole[index : index + MAX_RESPELT_TOKENS], 1):
            spelt += more
            if spelt == sound:
                return count
        return 0


class Speller:
    def __init__(self, vocabulary: Vocabulary, language: Language) -> None:
        self.language, self._tokenizer, self.end = language, vocabulary.tokenizer, vocabulary.end
        self._sounds: dict[int, str] = {}
        self.caption_openers = [ids[0] for opener in _CAPTION_OPENERS if len(ids := self._encode(opener)) == 1]

    def draft(self, text: str) -> Draft:
        text = as_dictated(text)
        return self.draft_of(self._encode(f" {text}" if text and self.language == "en" else text))

    def draft_of(self, tokens: list[int]) -> Draft:
        pieces = self.pieces(tokens)
        whole = [self.sound_of(piece) for piece in pieces]
        sounds = whole.copy()
        for index in reversed(range(len(tokens) - 1)):
            if not pieces[index]:
                sounds[index] = sounds[index + 1]
        return Draft(tokens, sounds, whole)

    def pieces(self, tokens: Sequence[int]) -> list[str]:
        """The characters that each token completes; a Chinese one may take up to three tokens."""
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        written = self._tokenizer.decode_tokens(list(tokens))
        return [decoder.decode(one.translate(_AS_LATIN_1).encode("latin-1")) for one in written]

    def text(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(tokens))).strip()

    def is_spelt(self, token: int, tokens: Sequence[int]) -> bool:
        """Whether the one token writes just what the others do, but for case."""
        return "".join(self.pieces([token])).lower() == "".join(self.pieces(tokens)).lower()

    def sound(self, token: int) -> str:
        """Of a token by itself. Only punctuation has none: the end of text and part of a character have their own."""
        if token not in self._sounds:
            text = _UNFINISHED if token >= self.end else self._tokenizer.decode([token])
            self._sounds[token] = f"<{token}>" if _UNFINISHED in text else self.sound_of(text)
        return self._sounds[token]

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids)

    def sound_of(self, text: str) -> str:
        letters = filter(str.isalnum, text.lower())
        return "".join(letters if self.language == "en" else (syllables(letter)[0] for letter in letters))
