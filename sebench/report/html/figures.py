"""The rates behind a page's chart and breakdowns."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import Struct

from sebench.benchmarks.samples import short_name
from sebench.options import Rules
from sebench.report.html.samples import ListedSample
from sebench.report.tables.breakdown import ABSENT, Group, breakdown
from sebench.report.wording import interval_text, rate_text
from sebench.run.records import Rate, Run

# The benchmark's fields that split a task into a few groups, each with its name in the page.
FIELDS = {
    "language": "Language",
    "edit_type": "Edit type",
    "target_emotion": "Target emotion",
    "source_emotion": "Source emotion",
    "subset": "Subset",
    "target_style": "Target style",
    "source_style": "Source style",
    "prosody_type": "Prosody",
    "direction": "Direction",
    "operation": "Add or remove",
    "event": "Event",
    "subtask": "Acoustic subtask",
    "degradation_type": "Degradation",
    "env_subtype": "Environment",
    "difficulty": "Two- or three-way",
    "combo_type": "Combination",
    "source_dataset": "Corpus",
    "duration_tag": "Duration",
}


class Figure(Struct, frozen=True):
    text: str
    bounds: tuple[float, float] | None
    interval: tuple[float, float] | None
    interval_text: str


class RunFigures(Struct, frozen=True):
    """One run on one group of samples."""

    target: Figure
    preservation: Figure
    joint: Figure
    other_joint: Figure
    causes: dict[str, int]  # "pass" too


class FigureRow(Struct, frozen=True):
    task: str
    value: str  # empty for the whole task
    samples: int
    runs: list[RunFigures]


def subset(run: Run, keys: Sequence[str]) -> Run:
    """Its summary still describes the whole run."""
    rows = {sample.key: (sample, entry) for sample, entry in run.rows}
    return replace(run, samples=[rows[key][0] for key in keys], dataset=[rows[key][1] for key in keys])


def task_rows(groups: Sequence[list[Group]]) -> list[FigureRow]:
    """`groups` has those of each run."""
    return [_row(same) for same in zip(*groups, strict=True) if not same[0].values]


def field_rows(runs: Sequence[Run], rules: Rules, cards: Sequence[ListedSample]) -> dict[str, list[FigureRow]]:
    """For each field, the tasks that it splits."""
    found = {}
    for field in FIELDS:
        values: dict[str, set[str]] = {}
        for card in cards:
            if value := card.fields.get(field):
                values.setdefault(card.task, set()).add(value)
        if keys := [sample.key for sample in runs[0].samples if len(values.get(short_name(sample.task), ())) > 1]:
            groups = (breakdown(subset(run, keys), field, rules).groups for run in runs)
            found[field] = [_row(same) for same in zip(*groups, strict=True) if same[0].label not in ("", ABSENT)]
    return found


def _row(same: Sequence[Group]) -> FigureRow:
    return FigureRow(short_name(same[0].task), same[0].label, same[0].samples, [*map(_run_figures, same)])


def _run_figures(group: Group) -> RunFigures:
    rates = group.rates.target, group.rates.preservation, group.rates.joint, group.other_joint
    target, preservation, joint, other = map(_figure, rates)
    causes = {"pass": group.samples - group.causes.total()} | {str(name): n for name, n in group.causes.items()}
    return RunFigures(target, preservation, joint, other, causes)


def _figure(rate: Rate) -> Figure:
    return Figure(rate_text(rate), rate.bounds, None if rate.unscored else rate.interval, interval_text(rate))
