"""The columns of a flat table, and what each of their cells may hold."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, get_args

from rapidfuzz.distance import OSA

from sebench.benchmarks.speecheditbench.rows import MAX_TEXT_CHARACTERS
from sebench.phrases import listed
from sebench.questions.acoustics import Background
from sebench.questions.ratings import EVENTS, canonical_emotion

ROOMS = {"bathroom": (0.05, 0.18), "small_room": (0.2, 0.4), "large_hall": (0.8, 1.5)}  # the benchmark's RT60s
DEGRADATIONS = ("noise", "reverb")
MAX_LABEL_CHARACTERS = 60

_NOTHING = frozenset({"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "none", "null"})  # as tools write an empty cell
_LANGUAGES = {"en": "en", "eng": "en", "english": "en", "英文": "en", "英语": "en"} | dict.fromkeys(
    ("zh", "cmn", "chinese", "mandarin", "中文", "汉语", "普通话"), "zh"
)
# Other tables' names for a column. Kept as extra columns, they would leave each row asking for less than was meant.
_OTHER_NAMES = {
    "id": ("sample_id", "utt_id"),
    "text": ("transcript", "source_text", "original_text", "orig_text", "src_text"),
    "target_text": ("target", "edited_text", "new_text", "tgt_text", "transcript_target", "target_transcript"),
    "language": ("lang",),
    "speed": ("tempo", "speed_factor"),
    "pitch": ("semitones", "pitch_shift"),
    "volume": ("gain", "loudness"),
    "stress": ("emphasis", "stress_word", "stress_words"),
    "voice": ("reference", "target_voice", "reference_audio"),
    "emotion": ("target_emotion",),
    "style": ("target_style",),
    "room": ("rt60", "reverb"),
}


def _text(cell: Any) -> str:
    if isinstance(cell, bool | list | dict):
        raise ValueError("it must be text")
    if len(text := str(cell)) > MAX_TEXT_CHARACTERS:
        raise ValueError(f"it is over the limit of {MAX_TEXT_CHARACTERS:,} characters")
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _path(cell: Any) -> str:
    if "\0" in (text := str(cell).strip().strip('"')):
        raise ValueError("it is no path")
    return text.replace("\\", "/")


def _word(cell: Any) -> str:
    return re.sub(r"[\s_-]+", "_", _text(cell).lower())


def _language(cell: Any) -> str:
    if (language := _LANGUAGES.get(_word(cell).partition("_")[0])) is None:
        raise ValueError("choose en or zh")
    return language


def _label(cell: Any) -> str:
    if len(label := _word(cell).replace("_", "-")) > MAX_LABEL_CHARACTERS or not any(map(str.isalpha, label)):
        raise ValueError(f"give a label in words, of at most {MAX_LABEL_CHARACTERS} characters")
    return label


def _one_of(choices: Iterable[str], cell: Any) -> str:
    if (word := _word(cell)) not in choices:
        raise ValueError(f"choose {listed(choices, 'or')}")
    return word


def _several(parse: Callable[[Any], str], cell: Any) -> list[str]:
    parts = cell if isinstance(cell, list | tuple) else re.split(r"[,;|，；、]", _text(cell))
    return list(dict.fromkeys(parse(part) for part in parts if str(part).strip()))


def _word_or_amount(words: Iterable[str], what: str, unit: str, limits: tuple[float, float], cell: Any) -> str | float:
    """Every limit is under 1,000, so a comma can only be a decimal one."""
    if (word := _word(cell)) in words:
        return word
    plain = unicodedata.normalize("NFKC", _text(cell)).lower().replace("−", "-").replace("–", "-").replace(",", ".")
    found = re.fullmatch(rf"'?(?:{unit})? ?([+-]? ?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?) ?(?:{unit})?", plain)
    if not found or not limits[0] <= (amount := float(found[1].replace(" ", ""))) <= limits[1]:
        raise ValueError(f"give {', '.join(words)}, or {what} from {limits[0]:g} to {limits[1]:g}")
    return amount


COLUMNS: dict[str, Callable[[Any], Any]] = {
    "source": _path,
    "id": _text,
    "output": _path,
    "text": _text,
    "language": _language,
    "instruction": _text,
    "target_text": _text,
    "speed": partial(_word_or_amount, ("faster", "slower"), "a factor", "x|×|times", (0.4, 2.5)),
    "pitch": partial(_word_or_amount, ("higher", "lower"), "semitones", "st|semitones?", (-18, 18)),
    "volume": partial(_word_or_amount, ("louder", "quieter", "softer"), "decibels", "db", (-60, 60)),
    "stress": partial(_several, _text),
    "voice": _path,
    "emotion": lambda cell: canonical_emotion(_label(cell)),
    "emotion_description": _text,
    "style": _label,
    "style_description": _text,
    "add": partial(_several, partial(_one_of, EVENTS)),
    "remove": partial(_several, partial(_one_of, (*EVENTS, *DEGRADATIONS))),
    "room": partial(_word_or_amount, tuple(ROOMS), "an RT60 in seconds", "s|sec|seconds?", (0.1, 2.5)),
    "background": partial(_one_of, get_args(Background)),
}


def read_cells(cells: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """The values of the known columns that are filled, and what is wrong with any, by column."""
    values, problems = {}, {}
    for name, cell in cells.items():
        if name in COLUMNS and not _is_empty(name, cell):
            try:
                values[name] = COLUMNS[name](cell)
            except ValueError as error:
                problems[name] = f"{str(cell)[:60]!r} is refused: {error}"
    return values, problems


def _is_empty(name: str, cell: Any) -> bool:
    if cell is None or (isinstance(cell, float) and math.isnan(cell)) or (isinstance(cell, list | tuple) and not cell):
        return True
    text = str(cell).strip().lower()
    return not text or (text in _NOTHING and name != "id" and (name != "stress" or text != "none"))


def mistaken_columns(names: Iterable[str]) -> dict[str, str]:
    """Each name that was probably meant to be a known column's, with what to do about it."""
    present, found = set(names), {}
    for name in sorted(present - COLUMNS.keys()):
        bare = re.sub(r"_?[(\[].*", "", name)  # as in "pitch (semitones)"
        for known in COLUMNS:
            if known not in present and (OSA.distance(bare, known) <= 1 or name in _OTHER_NAMES.get(known, ())):
                found[name] = f"if `{known}` is meant, name it so; if not, give it a name less like that"
                break
    return found
