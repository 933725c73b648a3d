"""A case with its right answer, and the anchors that its row can hold."""

from dataclasses import dataclass
from typing import Any

from tools.trial.corpus import Clip, Corpus
from tools.trial.effects import Audio
from tools.trial.recordings import Row

DONE, NOT_DONE, KEPT = {"target": True}, {"target": False}, {"preservation": True}
DAMAGED, NO_CREDIT = {"preservation": False, "joint": False}, {"joint": False}
ROOMS = {"bathroom": ([0.05, 0.18], 0.12), "small_room": ([0.2, 0.4], 0.3), "large_hall": ([0.8, 1.5], 1.1)}


@dataclass
class Case:
    kind: str
    transcript: str
    source: Audio
    output: Audio | bytes | None
    anchors: list[Row]  # two or more make a compositional row
    expect: Row
    reference: Audio | None = None


def content_anchor(clip: Clip, before: list[str], start: int, end: int, new: list[str]) -> Row:
    """The anchor that turns `before[start:end]` into `new`."""
    join = " ".join if clip.language == "en" else "".join
    anchor = {
        "type": "content",
        "edit_type": "insert" if start == end else "replace" if new else "delete",
        "transcript_original": clip.say(before),
        "transcript_target": clip.say(before[:start] + new + before[end:]),
        "edit_original": join(before[start:end]) or None,
        "edit_target": join(new) or None,
    }
    return anchor | ({"insert_after": before[start - 1]} if start == end else {})


def prosody(kind: str, **fields: Any) -> Row:
    return {"type": "prosody", "prosody_type": kind, **fields}


def reverb(room: str) -> Row:
    limits, rt60 = ROOMS[room]
    return {
        "type": "acoustic",
        "subtask": "env_transfer",
        "env_type": "reverb",
        "env_subtype": room,
        "target_condition": room,
        "snr_db": None,
        "rt60_target_range": limits,
        "rt60_reference": rt60,
    }


def judged(corpus: Corpus) -> Row:
    """An anchor of one of the tasks that need a language-model judge; only the words of such rows are graded."""
    taxonomy = "iemocap_en" if corpus.language == "en" else "csemotions_zh"
    return corpus.choose(
        [
            {"type": "emotion", "source_emotion": "neutral", "target_emotion": "sad", "emotion_taxonomy": taxonomy},
            {"type": "style", "source_style": "storytelling", "target_style": "intimate"},
        ]
    )
