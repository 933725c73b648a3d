"""Published results on the benchmark, set beside a run's rates under the official rules.

`published.csv` holds figures from the SpeechEditBench paper (arXiv 2606.01804) and from arXiv 2609.08936. Each row
names its source.
"""

import csv
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from sebench.benchmarks.samples import TASKS, Task
from sebench.report.fields import field_value
from sebench.report.wording import task_list
from sebench.run.records import OFFICIAL_LABEL, Rates, Run
from sebench.run.summary import rates

PUBLISHED_LABEL = "published, scored by other judges"
RELEASE_ROWS: dict[Task, int] = dict(zip(TASKS, (600, 200, 1400, 600, 600, 400, 500, 400), strict=True))


@dataclass(frozen=True)
class Figure:
    system: str
    target: float | None  # 0 to 1, like every rate here
    preservation: float | None
    joint: float | None
    source: str


@dataclass(frozen=True)
class Standing:
    """One slice of the benchmark: the runs that cover it in full, and the figures published for it."""

    task: Task
    subset: str  # empty for the whole task
    language: str  # "both", "en" or "zh"
    ours: dict[str, Rates]  # by run name, under the official rules
    figures: list[Figure]  # best first


def standings(runs: Sequence[Run], names: Sequence[str]) -> tuple[list[Standing], list[str]]:
    """The slices that some run covers in full, and notes that say how to read them and what was left out."""
    found = []
    for (task, subset, language), figures in _published().items():
        ours = {
            name: own for name, run in zip(names, runs, strict=True) if (own := _rates(run, task, subset, language))
        }
        if ours:
            found.append(Standing(task, subset, language, ours, sorted(figures, key=lambda one: -(one.joint or 0))))
    found.sort(key=lambda standing: TASKS.index(standing.task))
    notes = [
        f"Published figures were scored by other judges; ours are under {OFFICIAL_LABEL}. "
        "They are a rough guide to each other, and no test is made between them."
    ] * bool(found)
    for name, run in zip(names, runs, strict=True):
        shown = {standing.task for standing in found if name in standing.ours}
        if run.summary.setup.dataset == "custom":
            notes.append(f"No published figure is set beside {name}: its rows are not those of the v1.1 release.")
        elif partial := [task for task in run.summary.tasks if task not in shown]:
            notes.append(
                f"No published figure is set beside {name} for {task_list(partial)}: it covers only some rows."
            )
    return found, notes


def _rates(run: Run, task: Task, subset: str, language: str) -> Rates | None:
    rows = [row for row in run.rows if row[0].task == task]
    chosen = [
        row for row in rows if language in ("both", row[0].language) and subset in ("", field_value(*row, "difficulty"))
    ]
    whole_language = language != "both" and not subset and 2 * len(chosen) == RELEASE_ROWS[task]
    if run.summary.setup.dataset == "custom" or not (len(rows) == RELEASE_ROWS[task] or whole_language):
        return None
    return rates(chosen, "official")


def _published() -> dict[tuple[Task, str, str], list[Figure]]:
    slices = defaultdict[tuple[Task, str, str], list[Figure]](list)
    tasks: dict[str, Task] = {task: task for task in TASKS}
    for row in csv.DictReader(files("sebench.report").joinpath("published.csv").read_text("utf-8").splitlines()):
        target, kept, joint = (
            round(float(row[n]) / 100, 4) if row[n] else None for n in ("target", "preservation", "joint")
        )
        figure = Figure(row["system"], target, kept, joint, row["source"])
        slices[tasks[row["task"]], row["subset"], row["language"]].append(figure)
    return slices
