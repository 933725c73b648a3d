"""How a Mandarin character sounds. Comparing sounds makes homophones, and traditional and simplified forms, equal."""

import re
from functools import cache

from sebench.text import numbers

_UNITS = {
    "km/h": "公里每小时|千米每小时", "km": "公里|千米", "cm": "厘米|公分", "mm": "毫米", "m": "米",
    "kg": "公斤|千克", "mg": "毫克", "g": "克", "ml": "毫升", "l": "升", "hz": "赫兹", "kw": "千瓦",
    "w": "瓦|万", "v": "伏", "db": "分贝", "°c": "摄氏度|度", "°f": "华氏度|度", "°": "度",
}  # fmt: skip
_AMOUNT = re.compile(rf"({numbers.NUMBER})(?: ?({'|'.join(_UNITS)})(?![a-z]))?", re.IGNORECASE)

CHARACTER = rf"{_AMOUNT.pattern}|[^\W_]"
# The suffix that curls a syllable's end, which writers and recognisers add or drop at will; not the word "child".
ERHUA = re.compile(r"(?<=\w)(?<![女婴幼孤胎少男健宠育生的])[儿兒](?![子童科歌女媳孙时戏])")


def spellings(amount: str) -> tuple[list[str], list[str]] | None:
    """The ways to say a number and its unit, and then those that leave its sign unsaid. None for any other text."""
    if not (found := _AMOUNT.fullmatch(amount)):
        return None
    number, unit = found[1], found[2] or ""
    units = [*_UNITS[unit].split("|"), unit.strip("°") or "度"] if unit else [""]
    parts = numbers.without_symbols(number)
    bare = ["".join(numbers.in_mandarin(part)[0] for part in parts)] if parts else []
    return [said + name for name in units for said in numbers.in_mandarin(number)], [said + units[0] for said in bare]


@cache
def syllables(character: str) -> tuple[str, ...]:
    """Its readings in pinyin with tones, the usual one first; a letter stands for itself."""
    from pypinyin.pinyin_dict import pinyin_dict

    readings = pinyin_dict.get(ord(character))
    # The dot keeps the syllable "a" apart from the letter.
    return tuple(f"{reading}." for reading in readings.split(",")) if readings else (character,)
