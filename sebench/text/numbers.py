"""The ways a written number is read aloud, commonest first."""

import re

_SIGN = r"(?:(?<![0-9A-Za-z%+-])[+−-])?"  # not a hyphen, a dash or a range
_FRACTION = r"(?<![0-9/⁄])[1-9][0-9]?[/⁄][1-9][0-9]{0,2}(?![0-9/⁄])"  # not a date
NUMBER = rf"(?:{_FRACTION}|{_SIGN}[$£€¥]?(?:[0-9]{{1,3}}(?:,[0-9]{{3}})+(?![0-9])|[0-9]+)(?:[.:][0-9]+)?%?)"
MAX_VALUE_DIGITS = 15  # a longer run is read digit by digit

_PARTS = re.compile(r"([$£€¥]?)([0-9]+)([.:/⁄]?)([0-9]*)(.*)")
_SIGNS = {"-": (("minus ", "negative "), ("负", "零下")), "+": (("plus ",), ("正", "加")), "": (("",), ("",))}
_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SCALES = ((10**12, "trillion"), (10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred"))
_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"} | {
    "nine": "ninth",
    "twelve": "twelfth",
}
_MONEY = {"$": ("dollar", "美元"), "£": ("pound", "英镑"), "€": ("euro", "欧元"), "¥": ("yuan", "元")}
_MANDARIN_DIGITS = str.maketrans("0123456789", "零一二三四五六七八九")


def in_english(written: str) -> list[str]:
    """`written` is a `NUMBER`, perhaps followed by `st`, `nd`, `rd`, `th` or `s`."""
    sign, unsigned = _signed(written)
    return [word + reading for word in _SIGNS[sign][0] for reading in _unsigned_in_english(unsigned)]


def in_mandarin(written: str) -> list[str]:
    sign, unsigned = _signed(written)
    return [word + reading for word in _SIGNS[sign][1] for reading in _unsigned_in_mandarin(unsigned)]


def without_symbols(written: str) -> list[str]:
    """The digits alone. Speakers leave a sign or a currency unsaid, though saying it is another sound."""
    bare = re.sub(r"[/⁄]", " ", written.lstrip("+−-$£€¥"))
    return bare.split() if bare != written else []


def _signed(written: str) -> tuple[str, str]:
    return (written[0].replace("−", "-"), written[1:]) if written[0] in "+−-" else ("", written)


def _unsigned_in_english(written: str) -> list[str]:
    money, whole, mark, fraction, suffix = _split(written)
    readings = _whole_in_english(whole)
    if mark == ":":
        minutes = ["", "o'clock"] if not fraction.strip("0") else [_pair(int(fraction[:2]))]
        past = {"15": ["quarter past", "a quarter past"], "30": ["half past"]}.get(fraction, [])
        return [*(f"{readings[0]} {minute}" for minute in minutes), *(f"{some} {readings[0]}" for some in past)]
    if mark in ("/", "⁄"):
        below = _cardinal(int(fraction))
        parts = {"2": ["half"], "4": ["quarter", "fourth"]}.get(fraction, [_with_suffix(below, "th")])
        counts, plural = (["one ", "a ", ""], "") if whole == "1" else ([f"{readings[0]} "], "s")
        return [*(f"{count}{part}{plural}" for part in parts for count in counts), f"{readings[0]} over {below}"]
    if money:
        unit = _MONEY[money][0] + "s" * (written[1:] != "1" and money != "¥")
        cents = _cardinal(int(fraction[:2] or 0))
        tails = [f"{unit} and {cents} cents", f"{unit} {cents}", cents] if fraction.strip("0") else [unit]
        return [f"{reading} {tail}" for reading in readings for tail in tails]
    if fraction:
        tails = [f"point {_digit_by_digit(fraction)}", _pair(int(fraction[:2]))]
        readings = [f"{reading} {tail}" for tail in tails for reading in readings]
    return [_with_suffix(reading, suffix) for reading in readings]


def _unsigned_in_mandarin(written: str) -> list[str]:
    from cn2an import an2cn  # a tenth of a second to import, and most texts hold no digit

    money, whole, mark, fraction, suffix = _split(written)
    digits = whole.translate(_MANDARIN_DIGITS)
    value = str(an2cn(int(whole))) if len(whole) <= MAX_VALUE_DIGITS else digits
    colloquial = re.sub(r"^二$|(?<![十零])二(?=[百千万亿])", "两", value)
    clipped = re.sub(r"(?<=[百千万].)[十百千]$", "", colloquial)
    readings = [value, colloquial, clipped, digits, digits.replace("一", "幺")]
    if mark == ":":
        count = str(an2cn(int(fraction[:2])))
        minutes = ["", "整", "钟"] if count == "零" else [count, f"{count}分", f"零{count}", f"零{count}分"]
        minutes += {"15": ["一刻"], "30": ["半"], "45": ["三刻"]}.get(fraction, [])
        return [*(f"{hour}点{minute}" for minute in minutes for hour in readings[:2]), f"{value}比{count}"]
    if mark in ("/", "⁄"):
        return [f"{an2cn(int(fraction))}分之{value}"]
    tail = (f"点{fraction.translate(_MANDARIN_DIGITS)}" if fraction else "") + (_MONEY[money][1] if money else "")
    return ["百分之" * (suffix == "%") + reading + tail for reading in readings]


def _split(written: str) -> tuple[str, ...]:
    parts = _PARTS.fullmatch(written.replace(",", ""))
    assert parts
    return parts.groups()


def _whole_in_english(digits: str) -> list[str]:
    spelt = _digit_by_digit(digits)
    if len(digits) > MAX_VALUE_DIGITS:
        return [spelt]
    value = int(digits)
    readings = [_cardinal(value), _cardinal(value, "and ")]
    hundreds, rest = divmod(value, 100)
    if 0 < hundreds < 100:
        readings += [f"{_cardinal(hundreds)} hundred {link}{_cardinal(rest) if rest else ''}" for link in ("", "and ")]
        readings += [f"{_cardinal(hundreds)} {_pair(rest)}"] * bool(rest)
    readings += [f"a {reading[4:]}" for reading in readings if re.match("one (hundred|thousand|.illion)", reading)]
    return [*readings, spelt, spelt.replace("zero", "oh")]


def _cardinal(value: int, link: str = "") -> str:
    for size, name in _SCALES:
        if value >= size:
            count, rest = divmod(value, size)
            return f"{_cardinal(count, link)} {name}" + (f" {link * (rest < 100)}{_cardinal(rest, link)}" * bool(rest))
    if value < len(_SMALL):
        return _SMALL[value]
    return _TENS[value // 10] + f" {_SMALL[value % 10]}" * bool(value % 10)


def _pair(value: int) -> str:
    """The second half of a year or a time."""
    return "oh " * (value < 10) + _cardinal(value)


def _digit_by_digit(digits: str) -> str:
    return " ".join(_SMALL[int(digit)] for digit in digits)


def _with_suffix(reading: str, suffix: str) -> str:
    if suffix in ("", "%"):
        return reading + " percent" * bool(suffix)
    *head, last = reading.split()
    stem = last[:-1] + "ie" if last.endswith("y") else last
    return " ".join([*head, stem + "s" if suffix.endswith("s") else _ORDINALS.get(last, stem + "th")])
