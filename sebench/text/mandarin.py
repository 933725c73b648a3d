"""How a Mandarin character sounds. Comparing sounds makes homophones, and traditional and simplified forms, equal."""

from functools import cache

from sebench.text import numbers

CHARACTER = rf"{numbers.NUMBER}|[^\W_]"


@cache
def syllables(character: str) -> tuple[str, ...]:
    """Its readings in pinyin with tones, the usual one first; a letter stands for itself."""
    from pypinyin.pinyin_dict import pinyin_dict

    readings = pinyin_dict.get(ord(character))
    # The dot keeps the syllable "a" apart from the letter.
    return tuple(f"{reading}." for reading in readings.split(",")) if readings else (character,)
