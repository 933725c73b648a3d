"""Turn the rows of a samples file into samples."""

import re
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from sebench.benchmarks.edits import Edit
from sebench.benchmarks.samples import COMPOSITIONAL, NO_EDIT, Sample, Task, short_name, task_id
from sebench.benchmarks.speecheditbench.anchors import Anchor
from sebench.errors import SebenchError
from sebench.files import MAX_LINE_CHARACTERS, numbered_lines
from sebench.questions.question import Language
from sebench.text.tokens import language_of

MAX_TEXT_CHARACTERS = 10_000

_CHOICE_FIELDS = frozenset(
    {"task", "language", "type", "component_type", "edit_type", "prosody_type", "direction", "operation", "event"}
    | {"subtask", "env_type", "env_subtype", "target_style", "emotion_taxonomy"}
)
_PATH_FIELDS = frozenset({"audio_path", "reference_audio_path", "reference_wav", "target_reference_path"})
_TAXONOMIES = {
    "iemocap": "iemocap_en",
    "libritts_test_clean": "iemocap_en",
    "csemotions": "csemotions_zh",
    "aishell3_test": "csemotions_zh",
}


class _Component(Struct):
    anchor: Anchor


class _Row(Struct):
    sample_id: Annotated[str, Meta(min_length=1, max_length=240)]
    task: Task
    audio_path: Annotated[str, Meta(min_length=1)]
    transcript: str
    language: Language
    instruction: str | None = None
    anchor: Anchor | None = None
    components: tuple[_Component, ...] = ()


def recognises(path: Path) -> bool:
    """By the keys of its first row. A flat table may be JSON lines too."""
    try:
        with path.open("rb") as file:
            first = file.read(MAX_LINE_CHARACTERS).decode("utf-8-sig", "replace").lstrip().lower().split("\n")[0]
    except OSError:
        return True
    keys = set(re.findall(r'"(\w+)"\s*:', first)) if first.startswith("{") else set()
    return bool(keys & {"anchor", "components"}) or ("audio_path" in keys and "source" not in keys)


def read_samples(path: Path, data: Path | None = None) -> list[Sample]:
    samples, first_lines = [], dict[str, int]()
    for number, line in numbered_lines(path):
        try:
            sample = parse_row(msgspec.json.decode(line, type=dict[str, Any]))
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise SebenchError(f"{path}, line {number}: {error}") from None
        if (first := first_lines.setdefault(sample.key, number)) != number:
            raise SebenchError(f"{path}, line {number}: `sample_id` {sample.sample_id} is already on line {first}")
        samples.append(sample)
    if not samples:
        raise SebenchError(f"{path} holds no rows.")
    return samples


def parse_row(raw: dict[str, Any]) -> Sample:
    """Raises `ValueError`, naming the field, for a bad row."""
    row = _tidy(raw)
    completed = {"language": language_of(str(row.get("transcript")))} | row
    completed = _with_full_anchor(completed, completed)
    if isinstance(components := row.get("components"), list):
        completed = completed | {"components": [_with_full_anchor(part, completed) for part in components]}
    try:
        typed = msgspec.convert(completed, _Row)
    except msgspec.ValidationError as error:
        raise ValueError(str(error).replace("`$.", "`")) from None
    if typed.sample_id in (".", "..") or any(char in "/\\:" or char < " " for char in typed.sample_id):
        raise ValueError("`sample_id` names a file, so it cannot hold a slash, a colon or a control character")
    return Sample(
        typed.sample_id,
        typed.task,
        typed.language,
        typed.audio_path,
        typed.transcript,
        _edits(typed),
        typed.instruction or "",
        row,
    )


def _edits(row: _Row) -> tuple[Edit, ...]:
    if row.task == NO_EDIT and row.anchor is None:
        return ()
    if row.task == COMPOSITIONAL:
        if not row.components:
            raise ValueError("`components` is missing or empty")
        return tuple(component.anchor.edit() for component in row.components)
    if row.anchor is None:
        raise ValueError("`anchor` is missing")
    edit = row.anchor.edit()
    if task_id(edit.task) != row.task:
        raise ValueError(f"`anchor.type` is {edit.task}, but `task` is {row.task}")
    return (edit,)


def _tidy(value: Any, name: str = "") -> Any:
    """Undo differences of letter case and path separator, which mean nothing."""
    if isinstance(value, str):
        if len(value) > MAX_TEXT_CHARACTERS:
            raise ValueError(f"`{name}` is over the limit of {MAX_TEXT_CHARACTERS:,} characters")
        if name in _CHOICE_FIELDS:
            return value.strip().lower()
        return value.replace("\\", "/") if name in _PATH_FIELDS else value
    if isinstance(value, dict):
        return {key.lower(): _tidy(item, key.lower()) for key, item in value.items()}
    return [_tidy(item, name) for item in value] if isinstance(value, list) else value


def _with_full_anchor(holder: Any, row: dict[str, Any]) -> Any:
    """Move into the anchor what the release keeps beside it. `holder` is a row or one of its components."""
    if not isinstance(holder, dict) or not isinstance(holder.get("anchor"), dict):
        return holder
    implied = holder.get("component_type") or short_name(str(holder.get("task")))
    anchor = {"type": implied} | holder["anchor"]
    if anchor["type"] == "speaker" and holder.get("reference_audio_path"):
        anchor["reference_wav"] = holder["reference_audio_path"]
    if anchor["type"] == "content":
        anchor.setdefault("transcript_original", row.get("transcript"))
    if anchor["type"] == "emotion":
        anchor["emotion_taxonomy"] = _taxonomy(anchor, holder, row)
    return holder | {"anchor": anchor}


def _taxonomy(anchor: dict[str, Any], holder: dict[str, Any], row: dict[str, Any]) -> object:
    return (
        holder.get("emotion_taxonomy")
        or anchor.get("emotion_taxonomy")
        or _TAXONOMIES.get(str(holder.get("source_dataset")))
        or ("csemotions_zh" if row.get("language") == "zh" else "iemocap_en")
    )
