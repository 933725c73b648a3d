"""What a run would download, measure and spend."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from sebench.benchmarks.speecheditbench import release
from sebench.judges.llm.notes import Plan
from sebench.questions.question import Question
from sebench.questions.ratings import LLM_ROLE
from sebench.run.answers import NotStoredError
from sebench.run.items import inspect_outputs, read_items
from sebench.run.scoring import Scoring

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
    diagnostics, answers = scoring.options.diagnostics, scoring.answers
    items, _ = read_items(scoring.benchmark, scoring.outputs, scoring.recordings, diagnostics, fetched=False)
    needs = [item.needs(diagnostics) for item in items]
    questions = dict.fromkeys(question for some in needs for question in some)
    local = [question for question in questions if question.role != LLM_ROLE]
    new = {question for question in local if not _is_stored(scoring, question)}
    seconds = scoring.recordings.seconds
    audio = sum(seconds[e.output] for e, some in zip(items, needs, strict=True) if e.output and new.intersection(some))
    roles = Counter(question.role for question in new)
    downloads = answers.local.downloads(sorted(roles))
    files, size = release.missing_audio(scoring.benchmark, scoring.dataset_paths, answers.profile)
    low, high = _FULL_WINDOW_PACE if answers.profile.name == "paper" else _LIGHT_PACE
    return Forecast(
        len(items),
        sum(item.output is not None for item in items),
        notes,
        [*downloads, *([(f"{files:,} audio files of the dataset", size)] if files else [])],
        dict(sorted(roles.items())),
        len(local) - len(new),
        (audio * low / answers.jobs, audio * high / answers.jobs),
        answers.language_model.plan(questions, seconds),
    )


def _is_stored(scoring: Scoring, question: Question[Any]) -> bool:
    try:
        scoring.answers.find(question)
    except NotStoredError:
        return False
    return True
