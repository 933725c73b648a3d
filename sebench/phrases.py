"""Small pieces of the sentences that users read."""

import re
from collections.abc import Iterable

_EXAMPLES = 3
_BREAKS = re.compile(r"[\t\n\r\u2028\u2029]+")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")  # the last two ranges reorder text


def encodable(text: str) -> str:
    """With the bytes of a file name that is not UTF-8 spelled out."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def visible(text: object) -> str:
    """One line in which control characters are spelled out, so that a terminal obeys none of them."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], _BREAKS.sub(" ", encodable(str(text))))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def listed(items: Iterable[str], link: str = "and") -> str:
    *first, last = items
    return f"{', '.join(first)} {link} {last}" if first else last


def first_few(items: list[str]) -> str:
    return ", ".join(items[:_EXAMPLES]) + (f" and {len(items) - _EXAMPLES:,} more" if len(items) > _EXAMPLES else "")
