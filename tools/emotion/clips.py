"""Read a table of labelled clips."""

from collections import Counter, defaultdict
from pathlib import Path

import msgspec

from sebench.benchmarks.table.records import Record, read_records
from sebench.errors import SebenchError
from sebench.questions.ratings import canonical_emotion

MIN_CLIPS = 30  # of a label, to train on it


class LabelledClip(msgspec.Struct, frozen=True):
    path: str
    label: str
    speaker: str = ""  # clips with none count as one speaker's, within their corpus and language
    corpus: str = "clips"
    language: str = "all"
    use: str = "train"  # any other clip only checks the head

    @property
    def voice(self) -> tuple[str, str, str, str]:
        """Clips that share it can be each other's source."""
        return self.corpus, self.language, self.speaker, self.use


def read_clips(table: Path) -> list[LabelledClip]:
    """CSV, TSV or JSONL. Paths start at the table's folder."""
    return [_clip(table, record) for record in read_records(table, ("path",))]


def _clip(table: Path, record: Record) -> LabelledClip:
    cells = {name: str(value).strip() for name, value in record.cells.items() if value not in (None, "")}
    try:
        if record.problem:
            raise ValueError(record.problem)
        clip = msgspec.convert(cells, LabelledClip)
        if not (path := table.parent / clip.path.replace("\\", "/")).is_file():
            raise ValueError(f"there is no file {path}")
    except (ValueError, msgspec.ValidationError) as error:
        raise SebenchError(f"{table}, line {record.line}: {error}") from None
    return msgspec.structs.replace(clip, path=str(path), label=canonical_emotion(clip.label), use=clip.use.lower())


def by_voice(clips, indices) -> dict[tuple, list[int]]:
    groups = defaultdict(list)
    for index in indices:
        groups[clips[index].voice].append(index)
    return groups


def swapped(clips: list[LabelledClip], corpus: str, one: str, other: str) -> list[LabelledClip]:
    swaps = {one: other, other: one}
    if not swaps.keys() <= {clip.label for clip in clips if clip.corpus == corpus}:
        raise SebenchError(f"No corpus named {corpus} has both {one} and {other}.")
    return [
        msgspec.structs.replace(clip, label=swaps.get(clip.label, clip.label)) if clip.corpus == corpus else clip
        for clip in clips
    ]


def trainable_labels(clips: list[LabelledClip]) -> list[str]:
    counts = Counter(clip.label for clip in clips if clip.use == "train")
    labels = sorted(label for label, count in counts.items() if count >= MIN_CLIPS)
    if len(labels) < 2:
        raise SebenchError(f"Training needs two labels with {MIN_CLIPS} clips each, and the table has {dict(counts)}.")
    return labels


def only_checking(clips: list[LabelledClip], corpora: list[str]) -> list[LabelledClip]:
    if unknown := sorted(set(corpora) - {clip.corpus for clip in clips}):
        raise SebenchError(f"The table has no corpus named {unknown[0]}.")
    return [msgspec.structs.replace(clip, use="check") if clip.corpus in corpora else clip for clip in clips]
