"""Split text into the units that errors are counted in: words in English, characters in Mandarin."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from sebench.questions.question import Language
from sebench.text import annotation, english, mandarin

Form = tuple[str, ...]

_PATTERNS = {"en": re.compile(english.WORD, re.IGNORECASE), "zh": re.compile(mandarin.CHARACTER, re.IGNORECASE)}
# Hesitations and laughter, which a recogniser writes down only now and then.
_NOT_A_WORD = re.compile(
    r"u+[hm]+|erm?|a+h+|h+m+|m+h*m+|huh|ugh|ahem|phew|whew|a?(?:h[ae])*hah?|(?:heh?){2,}|heh|[嗯呃哈呵嘿嘻咳唉哎]"
)


class Token(NamedTuple):
    """What is written from `start` to `end`, and each run of units that it may stand for."""

    start: int
    end: int
    forms: tuple[Form, ...]  # these sound alike; the usual one is first
    loose_forms: tuple[Form, ...]  # these need not, but are no change of wording; an empty one may be left out


def language_of(text: str) -> Language:
    """By its script: Mandarin if it has as many Chinese characters as words in Latin letters."""
    text = annotation.blank_markup(text)
    characters = len(re.findall(r"[\u3400-\u9fff]", text))
    return "zh" if characters and characters >= len(re.findall(r"[A-Za-z]+", text)) else "en"


def is_vocal_sound(word: str) -> bool:
    return bool(_NOT_A_WORD.fullmatch(word.lower()))


def has_words(text: str, language: Language) -> bool:
    return not all(is_vocal_sound(match[0]) for match in _PATTERNS[language].finditer(text))


@lru_cache(maxsize=256)
def tokenise(text: str, language: Language) -> tuple[Token, ...]:
    """`text` has been through `annotation.standardise`."""
    found = _PATTERNS[language].finditer(annotation.blank_markup(text))
    tokens = [Token(*match.span(), *_forms(match[0], language)) for match in found]
    for span in [*annotation.false_starts(text), *(range(*found.span()) for found in mandarin.ERHUA.finditer(text))]:
        tokens = [one._replace(loose_forms=(*one.loose_forms, ())) if one.start in span else one for one in tokens]
    return tuple(tokens)


@lru_cache(maxsize=2**16)
def _forms(written: str, language: Language) -> tuple[tuple[Form, ...], tuple[Form, ...]]:
    word = "".join(
        char for char in unicodedata.normalize("NFKD", written.casefold()) if not unicodedata.combining(char)
    )
    word = word or written
    if language == "en":
        forms = [tuple(spelling.split()) for spelling in english.spellings(word)]
        loose = [tuple(english.spellings(part)[0] for part in full.split()) for full in english.expansions(word)]
    elif amount := mandarin.spellings(word):
        forms, loose = ([tuple(mandarin.syllables(char)[0] for char in said) for said in some] for some in amount)
    else:
        usual, *others = mandarin.syllables(word[0])
        forms, loose = [(usual,)], [(other,) for other in others]
    return tuple(dict.fromkeys(forms)), (*loose, *[()] * is_vocal_sound(word))
