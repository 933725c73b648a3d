"""What a run would download, measure and spend."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sebench.catalog import release
from sebench.measures.question import AudioId, Question
from sebench.run.consultation import Plan
from sebench.run.lab import LANGUAGE_MODEL, NotStoredError
from sebench.run.records import DatasetEntry
from sebench.run.results import Entry
from sebench.run.scoring import Scoring
from sebench.run.survey import identify_output, inspect_outputs, locate_rows

# Rough core-seconds for a second of audio; the range spans new and old laptops.
_LIGHT_PACE, _FULL_WINDOW_PACE = (0.03, 0.15), (1.5, 6.0)


@dataclass(frozen=True)
class Forecast:
    samples: int
    readable: int
    notes: list[str]  # what is wrong with the outputs folder
    downloads: list[tuple[str, int]]  # what, and its size in bytes
    measurements: dict[str, int]  # still to be made, by role
    stored: int
    seconds: tuple[float, float]
    judgments: Plan


def forecast(scoring: Scoring) -> Forecast:
    """Reads the outputs, but fetches no audio, loads no model and uploads nothing."""
    notes = inspect_outputs(scoring.benchmark.samples, scoring.outputs, scoring.recordings)
    entries = _entries(scoring)
    needs = [entry.needs(scoring.request.diagnostics) for entry in entries]
    questions = dict.fromkeys(question for some in needs for question in some)
    local = [question for question in questions if question.role != LANGUAGE_MODEL]
    new = {question for question in local if not _is_stored(scoring, question)}
    seconds = scoring.recordings.seconds
    audio = sum(
        seconds[e.output] for e, some in zip(entries, needs, strict=True) if e.output and new.intersection(some)
    )
    roles = Counter(question.role for question in new)
    downloads = scoring.panel.downloads(sorted(roles))
    files, size = release.missing_audio(scoring.benchmark, scoring.dataset_paths, scoring.profile)
    low, high = _FULL_WINDOW_PACE if scoring.profile.name == "paper" else _LIGHT_PACE
    return Forecast(
        len(entries),
        sum(entry.output is not None for entry in entries),
        notes,
        [*downloads, *([(f"{files:,} audio files of the dataset", size)] if files else [])],
        dict(sorted(roles.items())),
        len(local) - len(new),
        (audio * low / scoring.jobs, audio * high / scoring.jobs),
        scoring.consultation.plan(questions, seconds),
    )


def _entries(scoring: Scoring) -> list[Entry]:
    benchmark, recordings = scoring.benchmark, scoring.recordings
    located = locate_rows(benchmark, scoring.request.diagnostics)
    present = (path for paths in located for path in paths if path and Path(path).exists())
    recordings.identify(present, "Reading sources")

    def identity(path: object) -> AudioId:
        """Audio that is not here yet goes by its path."""
        recording = recordings.by_path.get(str(path))
        return (recording and recording.id) or str(path)

    return [
        Entry(
            sample,
            DatasetEntry(sample.row, identity(source), *(identity(path) if path else None for path in others)),
            *identify_output(sample, scoring.outputs, recordings),
        )
        for sample, (source, *others) in zip(benchmark.samples, located, strict=True)
    ]


def _is_stored(scoring: Scoring, question: Question[Any]) -> bool:
    try:
        scoring.measurer.stored(question)
    except NotStoredError:
        return False
    return True
