"""The speech and sounds that a trial is made from, read from the layouts that corpora are published in."""

import json
import re
from collections import defaultdict
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr

from tools.trial.effects import RATE, Audio, reverberation_time
from tools.trial.word_times import with_word_times

Row = dict[str, Any]
Recordings = dict[str, list[Row]]  # by group

LANGUAGES = ("en", "zh")
GROUPS = (*LANGUAGES, "edits", "rooms", "backgrounds", "events")
# The folders of `--sounds`, each with its group and label.
SOUNDS = {
    "rooms": ("rooms", "room"),
    "crowd": ("backgrounds", "crowd"),
    "music": ("backgrounds", "music"),
    "outdoor": ("backgrounds", "outdoor"),
    "birds": ("backgrounds", "outdoor"),
    "cough": ("events", "cough"),
    "laugh": ("events", "laugh"),
}
MOST_CLIPS, MOST_SPEAKERS, MOST_SECONDS = 200, 40, 15  # in each language
LEAST_WORDS = 10


def load(corpora: list[Path], sounds: Path | None = None) -> Recordings:
    """Every row has a whole `path`. Speech also has `speaker`, `transcript`, `words` and `word_times`."""
    found: Recordings = {group: [] for group in GROUPS}
    for corpus in corpora:
        rows = _manifests(corpus) or _librispeech(corpus) or _aishell(corpus)
        if not rows:
            raise SystemExit(f"{corpus} is not a manifest, a folder of manifests, or a LibriSpeech or AISHELL folder.")
        for group, row in rows:
            found[group].append(row)
    for language in LANGUAGES:
        rows = [row | {"language": language, "words": _words(row["transcript"], language)} for row in found[language]]
        found[language] = with_word_times(_chosen([row for row in rows if len(row["words"]) >= LEAST_WORDS]))
        if rows and not found[language]:
            raise SystemExit(f"No {language} clip has {LEAST_WORDS} words or more in {MOST_SECONDS} s or less.")
    for group, row in _sounds(sounds) if sounds else ():
        found[group].append(row)
    return found


def read(path: Path) -> Audio:
    samples, rate = soundfile.read(path, always_2d=True)
    return soxr.resample(samples.mean(1), rate, RATE)


def _words(text: str, language: str) -> list[str]:
    return re.findall(r"[\w']+", text.lower()) if language == "en" else [c for c in text if c.isalnum()]


def _manifests(corpus: Path) -> list[tuple[str, Row]]:
    """One JSONL file of speech, or a folder with one for each group."""
    files = {corpus: None} if corpus.is_file() else {corpus / f"{group}.jsonl": group for group in GROUPS}
    return [
        _manifest_row(line, file, number, group)
        for file, group in files.items()
        if file.is_file()
        for number, line in enumerate(file.read_bytes().splitlines(), 1)
        if line.strip()
    ]


def _manifest_row(line: bytes, file: Path, number: int, group: str | None) -> tuple[str, Row]:
    try:
        row = json.loads(line)
        group = group or ("zh" if re.search("[\u4e00-\u9fff]", row["transcript"]) else "en")
        if group in LANGUAGES:
            row |= {"transcript": str(row["transcript"]), "speaker": str(row["speaker"])}
        paths = ("path", "source_path") if group == "edits" else ("path",)
        return group, row | {key: file.parent / row[key] for key in paths}
    except (ValueError, KeyError, TypeError) as error:
        shape = "a JSON object with `path`, `transcript` and `speaker`"
        raise SystemExit(f"{file}, line {number}: not {shape} ({error}).") from None


def _transcripts(corpus: Path, *patterns: str) -> dict[str, str]:
    """From lines of a clip's name and its text."""
    files = sorted(file for pattern in patterns for file in corpus.rglob(pattern))
    lines = (line.split(maxsplit=1) for file in files for line in file.read_text("utf-8-sig").splitlines())
    return {Path(line[0]).stem: line[1] for line in lines if len(line) == 2}


def _librispeech(corpus: Path) -> list[tuple[str, Row]]:
    texts = _transcripts(corpus, "*.trans.txt")
    return [
        ("en", {"path": path, "transcript": texts[path.stem], "speaker": path.stem.partition("-")[0]})
        for path in sorted(corpus.rglob("*.flac"))
        if path.stem in texts
    ]


def _aishell(corpus: Path) -> list[tuple[str, Row]]:
    """AISHELL-1, with each speaker's archive unpacked, or AISHELL-3, which gives pinyin after each character."""
    texts = _transcripts(corpus, "aishell_transcript*.txt", "content.txt")
    return [
        ("zh", {"path": path, "transcript": re.sub(r"[a-z]+\d|\s", "", texts[path.stem]), "speaker": path.parent.name})
        for path in sorted(corpus.rglob("*.wav"))
        if path.stem in texts
    ]


def _chosen(rows: list[Row]) -> list[Row]:
    """Of a large corpus, a few clips from each of some speakers: the same ones whatever the trial's seed."""
    if len(rows) > MOST_CLIPS:
        speakers = defaultdict(list)
        for index in np.random.default_rng(0).permutation(len(rows)):
            speakers[rows[index]["speaker"]].append(rows[index])
        rows = [row for turn in zip_longest(*list(speakers.values())[:MOST_SPEAKERS]) for row in turn if row]
    chosen = []
    for row in rows:
        if not row["path"].is_file():
            raise SystemExit(f"{row['path']} is missing.")
        if soundfile.info(row["path"]).duration <= MOST_SECONDS:
            chosen.append(row)
        if len(chosen) == MOST_CLIPS:
            break
    return chosen


def _sounds(folder: Path) -> list[tuple[str, Row]]:
    found = []
    for kind, (group, label) in SOUNDS.items():
        for path in sorted((folder / kind).rglob("*")):
            if path.suffix.lower() in (".wav", ".flac", ".ogg", ".mp3"):
                row = {"path": path, "label": label, "kind": kind}
                if group == "rooms":
                    row["rt60_estimate_s"] = reverberation_time(read(path))
                found.append((group, row))
    if not found:
        raise SystemExit(f"{folder} has no audio in a folder named {', '.join(SOUNDS)}.")
    return found
