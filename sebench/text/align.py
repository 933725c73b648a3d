"""Line up two texts, taking spellings of the same speech as equal."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Literal, NamedTuple

from msgspec import Struct
from rapidfuzz.distance import Levenshtein

from sebench.questions.question import Language
from sebench.text.annotation import blank_markup, standardise
from sebench.text.tokens import Form, Token, tokenise

MAX_COMPOUND_PARTS = 4

Kind = Literal["equal", "replace", "delete", "insert"]


class Piece(Struct, frozen=True):
    kind: Kind
    expected: str
    heard: str


class Block(NamedTuple):
    """A run of units that agree, or all that lies between two such runs."""

    kind: Kind
    expected: range
    heard: range

    @property
    def errors(self) -> int:
        return 0 if self.kind == "equal" else max(len(self.expected), len(self.heard))


@dataclass(frozen=True)
class Side:
    text: str
    tokens: tuple[Token, ...]
    units: list[str]  # each token in the form that suits the other text best
    owners: list[int]  # the token that each unit comes from

    def at(self, units: range) -> list[str]:
        return self.units[units.start : units.stop]

    def written(self, units: range) -> str:
        """The text of the tokens that start among these units, with the punctuation after them."""
        first, last = (self._offset(unit) for unit in (units.start, units.stop))
        return " ".join(blank_markup(self.text)[first:last].split())

    def _offset(self, unit: int) -> int:
        while 0 < unit < len(self.units) and self.owners[unit] == self.owners[unit - 1]:
            unit += 1
        return 0 if unit == 0 else len(self.text) if unit == len(self.units) else self.tokens[self.owners[unit]].start


@dataclass(frozen=True)
class Alignment:
    expected: Side
    heard: Side
    blocks: list[Block]

    @property
    def errors(self) -> int:
        return sum(block.errors for block in self.blocks)


@lru_cache(maxsize=64)
def align(expected: str, heard: str, language: Language, by_sound: bool = False) -> Alignment:
    """`by_sound` keeps contractions, hesitations and a character's rarer readings apart, since they can be heard."""
    texts = standardise(expected), standardise(heard)
    tokens = [tokenise(text, language) for text in texts]
    forms = [[token.forms[0] for token in side] for side in tokens]
    if forms[0] != forms[1]:
        for side in (1, 0):
            _choose_forms(tokens[side], forms[side], _flat(forms[1 - side]), language, by_sound)
    left, right = (
        Side(text, side, _flat(chosen), [index for index, form in enumerate(chosen) for _ in form])
        for text, side, chosen in zip(texts, tokens, forms, strict=True)
    )
    return Alignment(left, right, _blocks(left.units, right.units))


def diff(expected: str, heard: str, language: Language) -> list[Piece]:
    """Both texts as written, less annotation, in pieces. Join English pieces with a space."""
    found = align(expected, heard, language)
    return [
        Piece(block.kind, found.expected.written(block.expected), found.heard.written(block.heard))
        for block in found.blocks
    ]


def _flat(forms: Sequence[Form]) -> list[str]:
    return list(chain.from_iterable(forms))


def _choose_forms(
    tokens: Sequence[Token], chosen: list[Form], other: list[str], language: Language, by_sound: bool
) -> None:
    """Give each token in turn the form that brings its text closest to the other."""
    distance, present = Levenshtein.distance(_flat(chosen), other), set(other)
    compounds = _compounds(other) if language == "en" and distance else {}
    for index, token in enumerate(tokens):
        if not distance:
            return
        options = token.forms[1:] if by_sound else token.forms[1:] + token.loose_forms
        if token.forms[0][0] in compounds and len(token.forms[0]) == 1:
            options += (compounds[token.forms[0][0]],)
        for form in options:
            if form and present.isdisjoint(form):
                continue
            trial = Levenshtein.distance(_flat([*chosen[:index], form, *chosen[index + 1 :]]), other)
            if trial < distance:
                distance, chosen[index] = trial, form


def _compounds(words: list[str]) -> dict[str, Form]:
    """Each short run of words, by how it would be written as one."""
    runs = (zip(*(words[skip:] for skip in range(size)), strict=False) for size in range(2, MAX_COMPOUND_PARTS + 1))
    return {"".join(run): run for run in chain.from_iterable(runs)}


def _blocks(expected: list[str], heard: list[str]) -> list[Block]:
    blocks: list[Block] = []
    left = right = 0
    # The last match is always an empty one, at the end of both.
    for match in Levenshtein.editops(expected, heard).as_matching_blocks():
        missed, extra = range(left, match.a), range(right, match.b)
        if missed or extra:
            blocks.append(Block("replace" if missed and extra else "delete" if missed else "insert", missed, extra))
        left, right = match.a + match.size, match.b + match.size
        if match.size:
            blocks.append(Block("equal", range(match.a, left), range(match.b, right)))
    return blocks
