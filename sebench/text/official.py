"""The official evaluator's normalisation and error rates."""

import re
import unicodedata
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from sebench.questions.question import Language

_ENGLISH_WORD = re.compile(r"[a-z0-9]+")
_NOT_MANDARIN = re.compile(r"[^\u4e00-\u9fff0-9A-Za-z]+")


def normalise(text: str, language: Language) -> str:
    text = unicodedata.normalize("NFKC", text)
    return _NOT_MANDARIN.sub("", text) if language == "zh" else " ".join(_ENGLISH_WORD.findall(text.lower()))


def wer(reference: str, hypothesis: str) -> float:
    """Of normalised texts, to four places, and not capped at 1."""
    return _error_rate(reference.split(), hypothesis.split())


def cer(reference: str, hypothesis: str) -> float:
    """As `wer`, on characters; spaces count."""
    return _error_rate(reference, hypothesis)


def _error_rate(reference: Sequence[str], hypothesis: Sequence[str]) -> float:
    if not reference:
        return float(bool(hypothesis))
    return round(Levenshtein.distance(reference, hypothesis) / len(reference), 4)
