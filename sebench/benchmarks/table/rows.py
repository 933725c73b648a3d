"""Turn a table's values into a row of the release's shape, which every rule and report reads."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

from msgspec.structs import replace

from sebench.benchmarks.edits import SpeakerEdit
from sebench.benchmarks.samples import COMPOSITIONAL, FROM_TABLE, NO_EDIT, Sample, task_id
from sebench.benchmarks.speecheditbench.rows import parse_row
from sebench.benchmarks.table.columns import COLUMNS, DEGRADATIONS, ROOMS
from sebench.questions.question import Language
from sebench.questions.ratings import EMOTIONS, STYLES
from sebench.text.align import align
from sebench.text.annotation import standardise
from sebench.text.locate import is_in
from sebench.text.tokens import language_of

RT60_RANGE = (0.9, 1.15)  # around an asked RT60; the room's rule adds its own tolerance
EDIT_COLUMNS = (
    *("target_text", "speed", "pitch", "volume", "stress", "voice", "emotion", "emotion_description", "style"),
    *("style_description", "add", "remove", "room", "background"),
)

_DIRECTIONS = {"speed": ("faster", "slower", 1), "pitch": ("higher", "lower", 0), "volume": ("louder", "quieter", 0)}
_RESERVED = frozenset(
    {"sample_id", "task", "audio_path", "transcript", "anchor", "components", "combo_type", "difficulty", FROM_TABLE}
    | {"text_from", "language_from", "reference_audio_path", "emotion_taxonomy"}
)
_ANCHOR_LABELS = ("emotion_labels", "emotion_descriptions")


def make_sample(values: Mapping[str, Any], others: Mapping[str, Any]) -> Sample:
    """`values` are `read_cells`' with an `id`; `others` are the cells of the table's own columns.

    The row names files without their folders, so that a run is the same wherever the table and its audio lie.
    """
    text = values.get("text") or values.get("target_text")
    fields = {
        "sample_id": values["id"],
        "audio_path": PurePosixPath(values["source"]).name,
        "transcript": values.get("text", ""),
        "language": values.get("language") or language_of(text or ""),
        FROM_TABLE: True,
        **({} if "text" in values else {"text_from": "recogniser"}),
        **({} if text or "language" in values else {"language_from": "speech"}),
        **{name: values[name] for name in EDIT_COLUMNS if name in values},
        **({"voice": PurePosixPath(values["voice"]).name} if "voice" in values else {}),
    }
    fields["instruction"] = values.get("instruction") or _instruction(fields)
    kept = {
        f"table_{name}" if name in _RESERVED else name: cell for name, cell in others.items() if name not in COLUMNS
    }
    labels = {name: values[name] for name in _ANCHOR_LABELS if name in values}
    return with_audio(_sample(fields | kept, labels), values["source"], values.get("voice"))


def with_speech(sample: Sample, text: str, language: Language) -> Sample:
    """The sample of a row that gave no text, once the recogniser has read its source."""
    anchors = [part["anchor"] for part in sample.row.get("components", ())] or [sample.row.get("anchor", {})]
    labels = {name: anchor[name] for anchor in anchors for name in _ANCHOR_LABELS if name in anchor}
    derived = ("task", "anchor", "components", "combo_type", "difficulty")
    fields = {name: value for name, value in sample.row.items() if name not in derived}
    heard = _sample(fields | {"transcript": text, "language": language}, labels)
    return with_audio(heard, sample.audio_path, sample.reference_path, sample.output_paths)


def with_audio(sample: Sample, source: str, voice: str | None, outputs: tuple[str, ...] = ()) -> Sample:
    """With the places of its files, which its row does not hold."""
    edits = tuple(SpeakerEdit(voice) if voice and isinstance(edit, SpeakerEdit) else edit for edit in sample.edits)
    return replace(sample, audio_path=source, edits=edits, output_paths=outputs)


def contradictions(values: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """The column, and why no output could satisfy the row."""
    text = values.get("text", "")
    for column in ("text", "target_text"):
        letters = re.findall(r"[^\W\d_]", standardise(values.get(column, "")))
        if 2 * sum(char < "\u0250" or "\u3400" <= char <= "\u9fff" for char in letters) < len(letters):
            yield column, "it is neither English nor Mandarin, and no other language can be scored"
    for word in values.get("stress", ()) if text else ():
        language = values.get("language") or language_of(text)
        if not all(is_in(word, said, language) for said in (text, values.get("target_text", text))):
            yield "stress", f"{word!r} must be a word of the text, before and after any edit of it"
    for event in set(values.get("add", ())).intersection(values.get("remove", ())):
        yield "remove", f"the row also adds a {event}"


def own_emotions(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """What each emotion row needs if the table has labels that the benchmark lacks for the row's language."""
    asking = [values for values in rows if "emotion" in values]
    described = {one["emotion"]: one["emotion_description"] for one in asking if "emotion_description" in one}

    def is_known(values: dict[str, Any]) -> bool:
        text = values.get("text") or values.get("target_text")
        language = values.get("language") or (language_of(text) if text else "")
        return all(values["emotion"] in labels for name, labels in EMOTIONS.items() if name.endswith(language))

    if not described and all(map(is_known, asking)):
        return {}
    return {"emotion_labels": sorted({one["emotion"] for one in asking}), "emotion_descriptions": described}


def _sample(fields: dict[str, Any], labels: dict[str, Any]) -> Sample:
    anchors = list(_anchors(fields, labels))
    if len(anchors) > 1:
        shape: dict[str, Any] = {
            "task": COMPOSITIONAL,
            "difficulty": {2: "two_way", 3: "three_way"}.get(len(anchors), "four_way_or_more"),
            "combo_type": "+".join(anchor["type"] for anchor in anchors),
            "components": [{"component_type": anchor["type"], "anchor": anchor} for anchor in anchors],
        }
    else:
        shape = {"task": task_id(anchors[0]["type"]), "anchor": anchors[0]} if anchors else {"task": NO_EDIT}
    return parse_row(fields | shape)


def _anchors(fields: dict[str, Any], labels: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """In the order of the release's compositional rows."""
    target = fields.get("target_text")
    if target and (target != fields["transcript"] or "text_from" in fields):
        yield _content(fields["transcript"], target, fields["language"])
    if "voice" in fields:
        yield {"type": "speaker", "reference_wav": fields["voice"]}
    if "emotion" in fields:
        yield {"type": "emotion", "target_emotion": fields["emotion"], **labels}
    if style := fields.get("style"):
        description = fields.get("style_description") or (None if style in STYLES else style.replace("-", " "))
        yield {"type": "style", "target_style": style} | ({"style_description": description} if description else {})
    for kind, (up, down, unchanged) in _DIRECTIONS.items():
        if isinstance(asked := fields.get(kind, unchanged), str):
            yield {"type": "prosody", "prosody_type": kind, "direction": up if asked == up else down}
        elif asked != unchanged:
            direction = up if asked > unchanged else down
            yield {"type": "prosody", "prosody_type": kind, "direction": direction, "amount": asked}
    if "stress" in fields:
        yield {"type": "prosody", "prosody_type": "stress", "stress_words": fields["stress"]}
    for operation in ("add", "remove"):
        events = (event for event in fields.get(operation, ()) if event not in DEGRADATIONS)
        yield from ({"type": "paralinguistic", "operation": operation, "event": event} for event in events)
    yield from _acoustic(fields)


def _acoustic(fields: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if removed := [what for what in fields.get("remove", ()) if what in DEGRADATIONS]:
        degradation = "noisy" if "noise" in removed else "reverberant"
        yield {"type": "acoustic", "subtask": "enhancement", "degradation_type": degradation}
    transfer = {"type": "acoustic", "subtask": "env_transfer"}
    if isinstance(room := fields.get("room"), str):
        yield transfer | {"env_type": "reverb", "env_subtype": room, "rt60_target_range": list(ROOMS[room])}
    elif room:
        yield transfer | {"env_type": "reverb", "rt60_target_range": [round(room * share, 4) for share in RT60_RANGE]}
    if "background" in fields:
        yield transfer | {"env_type": "noise", "env_subtype": fields["background"]}


def _content(text: str, target: str, language: Language) -> dict[str, Any]:
    """The official rules take one stretch of words, so theirs runs from the first change to the last."""
    anchor = {"type": "content", "edit_type": "replace", "transcript_original": text, "transcript_target": target}
    change = align(text, target, language, by_sound=True)
    if not (sites := [block for block in change.blocks if block.errors]):
        return anchor
    first, last, kinds = sites[0], sites[-1], {site.kind for site in sites}
    kind = kinds.pop() if len(kinds) == 1 else "replace"
    old = change.expected.written(range(first.expected.start, last.expected.stop))
    new = change.heard.written(range(first.heard.start, last.heard.stop))
    before = change.expected.written(range(max(first.expected.start - 1, 0), first.expected.start))
    return anchor | {
        "edit_type": kind,
        "edit_original": None if kind == "insert" else _bare(old),
        "edit_target": None if kind == "delete" else _bare(new),
        **({"insert_after": _bare(before)} if kind == "insert" else {}),
    }


def _bare(words: str) -> str:
    return re.sub(r"[\s.,;:!?。、]+$", "", words)


def _instruction(fields: dict[str, Any]) -> str:
    asked = [
        f"{name.replace('_', ' ')}: {', '.join(value) if isinstance(value, list) else value}"
        for name in EDIT_COLUMNS
        if (value := fields.get(name)) and not name.endswith("description")
    ]
    return "; ".join(asked) or "Change nothing."
