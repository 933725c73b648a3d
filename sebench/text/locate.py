"""Find when a phrase of the transcript is said."""

from bisect import bisect_right
from itertools import accumulate

from sebench.questions.question import Language
from sebench.questions.speech import Reading
from sebench.text.align import Alignment, align
from sebench.text.annotation import standardise
from sebench.text.tokens import tokenise

Span = tuple[float, float]


def occurrences(phrase: str, transcript: str, reading: Reading, language: Language) -> list[Span | None]:
    """One entry for each time the transcript holds the phrase: its span in the reading, or None if it is not said.

    The phrase is found by its place among the other words, so the recogniser may spell it in any way.
    """
    gap = " " if language == "en" else ""
    written = [standardise(word.text) + gap for word in reading.words]
    ends = list(accumulate(map(len, written)))
    found = align(transcript, "".join(written), language)
    spans: list[Span | None] = []
    for tokens in _places(phrase, found.expected.text, language):
        heard = [found.heard.tokens[found.heard.owners[unit]] for unit in _heard_units(found, tokens)]
        offsets = [offset for token in heard for offset in (token.start, token.end - 1)]
        words = [reading.words[min(bisect_right(ends, offset), len(ends) - 1)] for offset in offsets]
        times = [time for word in words for time in (word.start, word.end) if time is not None]
        spans.append((min(times), max(times)) if times and max(times) > min(times) else None)
    return spans


def is_in(phrase: str, transcript: str, language: Language) -> bool:
    return bool(_places(phrase, standardise(transcript), language))


def _places(phrase: str, transcript: str, language: Language) -> list[range]:
    """Runs of the transcript's tokens. A Mandarin homophone is another word, so characters are compared as written."""

    def keys(text: str) -> list[object]:
        tokens = tokenise(text, language)
        return [one.forms[0] if language == "en" else text[one.start : one.end].lower() for one in tokens]

    wanted, said = keys(standardise(phrase)), keys(transcript)
    starts = range(len(said) - len(wanted) + 1) if wanted else range(0)
    return [range(start, start + len(wanted)) for start in starts if said[start : start + len(wanted)] == wanted]


def _heard_units(found: Alignment, tokens: range) -> list[int]:
    """Where the two differ, the heard units are shared out evenly among the expected ones."""
    units: list[int] = []
    for block in found.blocks:
        for place, unit in enumerate(block.expected):
            if found.expected.owners[unit] in tokens:
                size, heard = len(block.expected), len(block.heard)
                units += block.heard[place * heard // size : -(-(place + 1) * heard // size)]
    return units
