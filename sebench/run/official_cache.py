"""Judgments from the official evaluator's cache, which names audio by its path and not by its content."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
from msgspec.structs import replace

from sebench import audio
from sebench.benchmarks.benchmark import Benchmark
from sebench.benchmarks.edits import EmotionEdit, StyleEdit
from sebench.benchmarks.outputs import find_outputs
from sebench.benchmarks.samples import TASKS, Sample
from sebench.errors import SebenchError, UnreadableAudioError
from sebench.files import is_present, numbered_lines
from sebench.judges.llm import replies
from sebench.judges.llm.judgments import OFFICIAL_PROMPTS, UNREPORTED_VERSION, JudgeName, Judgment, name_part
from sebench.progress import Progress
from sebench.questions.question import AudioId
from sebench.questions.ratings import RatingQuestion
from sebench.rules import emotion, paralinguistic, style

KINDS = {
    "eval_emotion_accuracy": "emotion",
    "eval_style_target_success": "style",
    "eval_paralinguistic_accuracy": "paralinguistic",
}
# From this day on, requests for the paper's judge may have been answered by another model.
RETIRED = {"gemini-2.5-pro": datetime(2026, 12, 1, tzinfo=UTC)}
CLOCK_SLACK_SECONDS = 2  # FAT and zip round a file's time up


class _Line(msgspec.Struct):
    ts: datetime
    caller_tag: str
    model: str
    audio_path: str
    obj: dict[str, Any]

    @property
    def time(self) -> datetime:
        return self.ts.replace(tzinfo=self.ts.tzinfo or UTC)

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.audio_path.replace("\\", "/"))

    @property
    def folder(self) -> PurePosixPath:
        """The system's folder: what lies above the task's, if there is one."""
        return next((above.parent for above in self.path.parents if above.name.lower() in TASKS), self.path.parent)


@dataclass
class Matched:
    judgments: list[Judgment] = field(default_factory=list)
    refused: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # what, by the cause


def cache_files(path: Path) -> list[Path]:
    """`path` is one of the cache's files, its folder or the evaluator's. Empty if it is none of those."""
    if path.is_dir():
        folders = (path, path / "eval_llm_judge", path / ".cache" / "eval_llm_judge")
        return [file for folder in folders for tag in KINDS if is_present(file := folder / f"{tag}.jsonl")]
    first = next((line for _, line in numbered_lines(path)), "")
    return [path] if path.stem in KINDS or '"caller_tag":' in first.lower() else []


def match(
    files: list[Path],
    benchmark: Benchmark,
    outputs: Path | None,
    old_folder: str | None,
    trust: bool,
    progress: Progress,
) -> Matched:
    """Without `outputs`, audio must be where the lines say. `trust` admits audio that is newer than its verdict."""
    matched = Matched()
    lines = _read(files, matched)
    found = find_outputs(outputs, benchmark.samples, skip=benchmark.data).files if outputs else {}
    if outputs or old_folder:
        lines = _of_one_system(lines, outputs, old_folder)
    by_name = defaultdict[str, list[Sample]](list)
    for sample in benchmark.samples:
        by_name[sample.sample_id.casefold()].append(sample)
    with progress.step("Matching verdicts to audio", len(lines)) as advance:
        for line in lines:
            try:
                sample = _sample(line, by_name)
                paths = found.get(sample.key, []) if outputs else _in_place(line, files[0])
                matched.judgments.append(_judgment(line, sample, paths, trust))
            except ValueError as cause:
                matched.refused[str(cause)].append(line.path.name)
            advance(1)
    return matched


def _read(files: list[Path], matched: Matched) -> list[_Line]:
    """The last line about a file stands, as it does for the official evaluator."""
    latest = {}
    for file in files:
        for number, text in numbered_lines(file):
            try:
                fields = json.loads(text)  # which reads NaN, as the evaluator does
                msgspec.json.encode(fields)  # half a surrogate pair could not be stored
                line = msgspec.convert({name.lower(): value for name, value in fields.items()}, _Line)
            except ValueError, AttributeError, RecursionError:
                matched.refused["the line is broken"].append(f"{file.name}:{number}")
            else:
                latest[line.caller_tag.lower(), line.model, line.path] = line
    return list(latest.values())


def _of_one_system(lines: list[_Line], outputs: Path | None, old_folder: str | None) -> list[_Line]:
    """Every system's files have the same names, so a wrong guess would credit one with another's verdicts."""
    folders = sorted({line.folder for line in lines})
    wanted = PurePosixPath(old_folder.replace("\\", "/")) if old_folder else None
    if wanted:
        chosen = [line for line in lines if line.path.is_relative_to(wanted)]
        if chosen and len({line.folder for line in chosen}) == 1:
            return chosen
    elif len(folders) <= 1:
        return lines
    elif outputs:
        same = [folder for folder in folders if Path(folder).resolve() == outputs.resolve()]
        same = same or [folder for folder in folders if folder.name == outputs.resolve().name]
        if len(same) == 1:
            return [line for line in lines if line.folder == same[0]]
    listed = "".join(f"\n  --old-folder {folder}" for folder in folders)
    raise SebenchError(f"Say which one of the folders in this cache held these outputs:{listed}")


def _sample(line: _Line, by_name: dict[str, list[Sample]]) -> Sample:
    kind = KINDS.get(line.caller_tag.lower())
    if kind is None:
        raise ValueError("it is not by the emotion, style or paralinguistic judge")
    tasks = {part.lower() for part in line.path.parts} & set(TASKS)
    fitting = [
        sample
        for sample in by_name.get(line.path.stem.casefold(), ())
        if any(edit.task == kind for edit in sample.edits) and (not tasks or sample.task in tasks)
    ]
    if len(fitting) != 1:
        raise ValueError(f"{'several samples have' if fitting else 'no sample has'} that name and needs that judge")
    return fitting[0]


def _in_place(line: _Line, cache_file: Path) -> list[str]:
    """A relative path starts at the evaluator's folder, two above the cache's."""
    places = (cache_file.absolute().parent.parent.parent / line.path, Path(line.path))
    return [str(place) for place in places if place.is_file()][:1]


def _judgment(line: _Line, sample: Sample, paths: list[str], trust: bool) -> Judgment:
    if len(paths) != 1:
        raise ValueError(
            "it has several outputs" if paths else "its audio is not found (--outputs names a moved folder)"
        )
    path = Path(paths[0])
    original = Path(line.path)
    still_there = original.is_absolute() and original.is_file() and not original.samefile(path)
    try:
        question = _question(KINDS[line.caller_tag.lower()], sample, audio.decode(path).id)
        if still_there and not _is_newer(original, line) and audio.decode(original).id != question.audio:
            raise ValueError("the file that was judged is still in its old place, and holds other audio")
    except UnreadableAudioError as problem:
        raise ValueError(f"its audio {problem}") from None
    newer = _is_newer(path, line)
    if newer and not trust:
        raise ValueError("its audio is newer than the verdict (if it was only copied, add --trust-newer-audio)")
    model = name_part(line.model) or UNREPORTED_VERSION
    version = UNREPORTED_VERSION if model in RETIRED and line.time >= RETIRED[model] else model
    answer = replace(replies.from_official(question, line.obj), audio_newer_than_verdict=newer)
    return Judgment(JudgeName(model, version, "", OFFICIAL_PROMPTS), question, answer)


def _is_newer(path: Path, line: _Line) -> bool:
    return path.stat().st_mtime - CLOCK_SLACK_SECONDS > line.time.timestamp()


def _question(kind: str, sample: Sample, output: AudioId) -> RatingQuestion:
    edit = next(edit for edit in sample.edits if edit.task == kind)
    if (isinstance(edit, EmotionEdit) and edit.labels) or (isinstance(edit, StyleEdit) and edit.description):
        raise ValueError("its row has labels or descriptions of its own, which the official judge was never given")
    if isinstance(edit, EmotionEdit):
        return emotion.question(sample, edit, output)
    if isinstance(edit, StyleEdit):
        return style.question(sample, edit, output)
    return paralinguistic.question(sample, output)
