"""Prompts, filled in from template files."""

import tomllib
from itertools import zip_longest
from pathlib import Path
from string import Template

from sebench.errors import SebenchError
from sebench.files import digest, read_text
from sebench.questions.ratings import QUESTION_TYPES, STYLES, NameEmotion, RateStyle, RatingQuestion

REVISION = 1  # of what else a request holds: the reply's schema, the temperature and the audio's encoding
BUILT_IN = Path(__file__).with_name("templates")
MAX_TEMPLATE_BYTES = 100_000
NO_TRANSCRIPT = {"en": "(there is none)", "zh": "（没有文本）"}
PLACEHOLDERS = {
    "emotion": ("labels", "transcript"),
    "style": ("definition", "labels", "style", "transcript"),
    "paralinguistic": (),
}


class Prompts:
    def __init__(self, replacements: Path | None = None) -> None:
        files = {path.name: path for path in BUILT_IN.iterdir()}
        if replacements:
            files |= _replacements(replacements, sorted(files))
        self._templates = {
            (kind, language): _template(files[f"{kind}.{language}.txt"], PLACEHOLDERS[kind])
            for kind in QUESTION_TYPES
            for language in NO_TRANSCRIPT
        }
        self._definitions = {language: _definitions(files[f"style.{language}.toml"]) for language in NO_TRANSCRIPT}
        self.digests = ".".join(self._digest(kind) for kind in QUESTION_TYPES)

    def fill(self, question: RatingQuestion) -> str:
        values = {}
        if isinstance(question, NameEmotion | RateStyle):
            values["transcript"] = question.transcript or NO_TRANSCRIPT[question.language]
        if isinstance(question, NameEmotion):
            # A table's own labels get a line each, since they may hold commas.
            own = zip_longest(question.labels, question.descriptions, fillvalue="")
            lines = "".join(f"\n- {label}: {text}" if text else f"\n- {label}" for label, text in own)
            values["labels"] = lines or ", ".join(question.choices)
        if isinstance(question, RateStyle):
            definition = question.description or self._definitions[question.language][question.style]
            values |= {"labels": ", ".join(STYLES), "style": question.style, "definition": definition}
        return self._templates[question.kind, question.language].substitute(values)

    def _digest(self, kind: str) -> str:
        texts = [self._templates[kind, language].template for language in NO_TRANSCRIPT]
        return digest([REVISION, texts, self._definitions if kind == "style" else None])[:6]


def _replacements(folder: Path, names: list[str]) -> dict[str, Path]:
    found = {path.name.lower(): path for path in folder.glob("[!.]*") if path.suffix.lower() in (".txt", ".toml")}
    # A misspelt name would leave the built-in prompt in use, unnoticed.
    if (unknown := sorted(found.keys() - names)) or not found:
        problem = f"holds {unknown[0]}, which replaces nothing" if unknown else "is missing or holds no template"
        raise SebenchError(f"The prompts folder {folder} {problem}. The names are {', '.join(names)}.")
    return found


def _text(path: Path) -> str:
    if not (text := read_text(path, MAX_TEMPLATE_BYTES).strip()):
        raise SebenchError(f"{path} is empty.")
    return text


def _template(path: Path, allowed: tuple[str, ...]) -> Template:
    template = Template(_text(path))
    if not template.is_valid() or set(template.get_identifiers()) - set(allowed):
        listed = ", ".join(f"${name}" for name in allowed) or "none"
        raise SebenchError(f"{path} has an unknown placeholder. It may use: {listed}. Write $$ for a dollar sign.")
    return template


def _definitions(path: Path) -> dict[str, str]:
    try:
        given = {name.lower(): text for name, text in tomllib.loads(_text(path)).items()}
    except tomllib.TOMLDecodeError as error:
        raise SebenchError(f"{path}: {error}") from None
    if lacking := [style for style in STYLES if not isinstance(given.get(style), str)]:
        raise SebenchError(f"{path} does not define {', '.join(lacking)}.")
    return {style: given[style] for style in STYLES}
