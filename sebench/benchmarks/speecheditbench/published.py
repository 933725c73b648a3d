"""Results on the benchmark from its paper (arXiv 2606.01804) and from arXiv 2609.08936."""

import csv
from dataclasses import dataclass
from importlib.resources import files
from typing import cast

from sebench.benchmarks.samples import Task, task_id

RELEASE_ROWS = {
    task_id("content"): 600,
    task_id("speaker"): 200,
    task_id("emotion"): 1400,
    task_id("style"): 600,
    task_id("prosody"): 600,
    task_id("paralinguistic"): 400,
    task_id("acoustic"): 500,
    task_id("compositional"): 400,
}


@dataclass(frozen=True)
class PublishedResult:
    system: str
    task: Task
    subset: str  # empty for the whole task
    language: str  # "both", "en" or "zh"
    target: float | None  # 0 to 1
    preservation: float | None
    joint: float | None
    source: str


def published_results() -> list[PublishedResult]:
    _, *rows = csv.reader((files(__package__) / "published.csv").read_text("utf-8").splitlines())
    return [
        PublishedResult(
            system, cast(Task, task), subset, language, _share(target), _share(words), _share(joint), source
        )
        for system, task, subset, language, target, words, joint, source in rows
    ]


def _share(percent: str) -> float | None:
    return round(float(percent) / 100, 4) if percent else None
