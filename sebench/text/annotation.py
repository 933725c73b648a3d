"""Tell what a corpus transcript says from the notes its transcribers left in it."""

import re
import unicodedata

_TAG = r"[A-Za-z][A-Za-z_-]*(?: [A-Za-z_-]+){0,2}"
_MARKUP = re.compile(rf"</?{_TAG}>|\[{_TAG}\]|\{{[A-Z](?=\s)|[{{}}\[\]]|\(\(|\)\)|(?<!\S)[+#/](?!\S)")
_FALSE_START = re.compile(r"\[\s[^\]+]*\+")
_UNSAID = re.compile(r"[^\w\s.,;:!?'%$£€¥&°/+。、-]|_|(?<!\w)'|'(?!\w)")
_APOSTROPHES = str.maketrans("‘’ʼ", "'''")


def standardise(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_APOSTROPHES)


def blank_markup(text: str) -> str:
    """Spaces in place of `<sigh>`, `[Cough]` and the brackets of `{F uh }` and `[ a + a ]`, so that offsets hold."""
    return _MARKUP.sub(lambda found: " " * len(found[0]), text)


def false_starts(text: str) -> list[range]:
    """Where the abandoned half of each repair lies: `at,` in `[ at, + at ]`."""
    return [range(*found.span()) for found in _FALSE_START.finditer(text)]


def as_dictated(text: str) -> str:
    """The words and plain punctuation, as a recogniser would write them."""
    text = _UNSAID.sub(" ", blank_markup(standardise(text)).replace("--", ", ").replace("—", ", "))
    text = re.sub(r" (?=[.,;:!?。、])", "", " ".join(text.split())).lstrip(".,;:!?。、 ")
    text = re.sub(r"(?<=[A-Za-z][,;!?])(?=[A-Za-z])", " ", text)
    if text.isupper() and text.isascii():
        return re.sub(r"(?:^|[.!?] )[a-z]|\bi\b", lambda found: found[0].upper(), text.lower())
    return text
