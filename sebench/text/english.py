"""Other spellings of an English word."""

import re
from functools import cache
from itertools import product

from sebench.text import numbers

WORD = rf"{numbers.NUMBER}(?:(?:st|nd|rd|th|'?s)\b)?|km/h\b|°[cf]\b|[^\W0-9_]+(?:'[^\W0-9_]+)*|[&%°+=@]"

_NUMBER = re.compile(numbers.NUMBER)
_ABBREVIATIONS = {
    "mr": "mister", "mrs": "missus|missis", "ms": "miss", "dr": "doctor|drive", "st": "saint|street", "mt": "mount",
    "prof": "professor", "capt": "captain", "col": "colonel", "gen": "general", "lt": "lieutenant", "sgt": "sergeant",
    "gov": "governor", "sen": "senator", "rev": "reverend", "hon": "honorable", "jr": "junior", "sr": "senior",
    "esq": "esquire", "messrs": "messieurs", "mme": "madame", "mlle": "mademoiselle", "co": "company",
    "ltd": "limited", "inc": "incorporated", "dept": "department", "ave": "avenue", "rd": "road", "vol": "volume",
    "etc": "et cetera|etcetera", "vs": "versus", "ok": "okay", "alright": "all right", "til": "till", "o": "oh",
    "ft": "feet|foot", "lb": "pound|pounds", "lbs": "pounds", "oz": "ounce|ounces", "mph": "miles per hour",
    "km": "kilometers|kilometer", "kg": "kilograms|kilogram", "cm": "centimeters|centimeter",
    "mm": "millimeters|millimeter", "m": "meters|meter", "nm": "nanometers|nanometer", "mi": "miles|mile",
    "yd": "yards|yard", "g": "grams|gram", "mg": "milligrams|milligram", "l": "liters|liter", "sq": "square",
    "ml": "milliliters|milliliter", "hz": "hertz", "khz": "kilohertz", "mhz": "megahertz", "ghz": "gigahertz",
    "kb": "kilobytes|kilobyte", "mb": "megabytes|megabyte", "gb": "gigabytes|gigabyte", "tb": "terabytes|terabyte",
    "w": "watts|watt", "kw": "kilowatts|kilowatt", "v": "volts|volt|versus", "db": "decibels", "sec": "seconds|second",
    "min": "minutes|minute", "hr": "hours|hour", "hrs": "hours", "km/h": "kilometers per hour|kilometers an hour",
    "kph": "kilometers per hour", "°c": "degrees celsius|degrees centigrade|degrees c|degrees", "k": "thousand",
    "°f": "degrees fahrenheit|degrees f|degrees", "+": "plus", "=": "equals", "@": "at",
    "ii": "two|the second", "iii": "three|the third", "iv": "four|the fourth", "vi": "six|the sixth",
    "vii": "seven|the seventh", "viii": "eight|the eighth", "&": "and", "%": "percent|per cent", "°": "degrees",
}  # fmt: skip
_CONTRACTIONS = {
    "won't": "will not", "can't": "can not|cannot", "shan't": "shall not", "let's": "let us", "gonna": "going to",
    "wanna": "want to", "gotta": "got to", "kinda": "kind of", "sorta": "sort of", "dunno": "don't know",
    "cause": "because", "em": "them", "tis": "it is", "twas": "it was", "yeah": "yea|yes", "till": "until",
}  # fmt: skip
_CONTRACTED_ENDINGS = {
    "n't": "not", "'re": "are", "'ve": "have", "'ll": "will|shall", "'m": "am", "'d": "would|had", "'s": "is|has",
}  # fmt: skip


def spellings(word: str) -> list[str]:
    """Ways to write the sound of a lower-case `WORD`, the usual one first."""
    if _NUMBER.match(word):
        return numbers.in_english(word)
    plain = word[:-2] + "s" if word.endswith("'s") else word
    found = [_american().get(plain, plain), *_ABBREVIATIONS.get(word, "").split("|")]
    return [spelling for spelling in found if spelling]


def expansions(word: str) -> list[str]:
    """A contraction in full, or a number without its sign. They sound different, but transcribers swap them freely."""
    if bare := numbers.without_symbols(word) if _NUMBER.match(word) else []:
        return [" ".join(one) for one in product(*(numbers.in_english(part)[:4] for part in bare))]
    if word in _CONTRACTIONS:
        return _CONTRACTIONS[word].split("|")
    for ending, full in _CONTRACTED_ENDINGS.items():
        if word.endswith(ending):
            return [f"{word.removesuffix(ending)} {one}" for one in full.split("|")]
    return []


@cache
def _american() -> dict[str, str]:
    from whisper_normalizer.english import EnglishSpellingNormalizer

    return {
        british: american for british, american in EnglishSpellingNormalizer().mapping.items() if american.isalpha()
    }
