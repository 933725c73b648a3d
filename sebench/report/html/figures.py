"""The rates behind a page's chart and breakdowns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from msgspec import Struct

from sebench.benchmarks.samples import FROM_TABLE, TASKS, short_name
from sebench.benchmarks.table.columns import COLUMNS
from sebench.options import Rules
from sebench.report.html.samples import ListedSample
from sebench.report.samples.causes import other_rules
from sebench.report.samples.fields import useful_fields
from sebench.report.tables.breakdown import Breakdown
from sebench.report.wording import NO_VALUE, interval_text, precise_text, rate_text
from sebench.run.records import Rate, Rates, Run
from sebench.run.summary import counted_verdicts, rate, rates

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
    precise: Figure
    other_joint: Figure


class FigureRow(Struct, frozen=True):
    task: str
    value: str  # empty for the whole task
    samples: int
    runs: list[RunFigures]


def subset(run: Run, keys: Sequence[str]) -> Run:
    """Its summary still describes the whole run."""
    rows = {sample.key: (sample, entry) for sample, entry in run.rows}
    return replace(run, samples=[rows[key][0] for key in keys], dataset=[rows[key][1] for key in keys])


def task_rows(tables: Sequence[Breakdown]) -> list[FigureRow]:
    return [
        FigureRow(short_name(same[0].task), "", same[0].samples, [_figures(one.rates, one.other_joint) for one in same])
        for same in zip(*(table.tasks for table in tables), strict=True)
    ]


def field_labels(run: Run) -> dict[str, str]:
    """The benchmark's fields, and those of a flat table's own columns that group its rows."""
    is_table = FROM_TABLE in run.dataset[0].row
    own = [name for name in useful_fields(run) if name not in FIELDS | COLUMNS] if is_table else []
    sizes = {name: len({str(one.row[name]) for one in run.dataset if name in one.row}) for name in own}
    return FIELDS | {name: name for name in sorted(own) if 1 < sizes[name] < len(run.dataset)}


def field_rows(runs: Sequence[Run], rules: Rules, cards: Sequence[ListedSample]) -> dict[str, list[FigureRow]]:
    """For each field, the tasks that it splits. The runs hold the same samples in one order."""
    fields = {(card.task, card.id): card.fields for card in cards}
    groups = defaultdict[str, dict[str, dict[str, list[int]]]](dict)  # field, task, value: the samples' places
    for place, sample in enumerate(runs[0].samples):
        task = short_name(sample.task)
        for field, value in fields[task, sample.sample_id].items():
            groups[field].setdefault(task, {}).setdefault(value, []).append(place)
    scored = [run.rows for run in runs]

    def row(task: str, value: str, places: list[int]) -> FigureRow:
        parts = ([rows[place] for place in places] for rows in scored)
        own = [
            (rates(one, rules, with_means=False), counted_verdicts(one, "joint", other_rules(rules))) for one in parts
        ]
        return FigureRow(task, value, len(places), [_figures(found, rate(other)) for found, other in own])

    found = defaultdict[str, list[FigureRow]](list)
    for field in {**FIELDS, **groups}:
        for task in map(short_name, TASKS):
            if len(values := groups[field].get(task, {})) > 1:
                order = sorted(values, key=lambda value: (value != "two_way", value))
                found[field] += [row(task, value, values[value]) for value in order]
    return found


def _figures(own: Rates, other_joint: Rate) -> RunFigures:
    precise = _figure(own.precise, precise_text(own)) if own.precise else Figure(NO_VALUE, None, None, "")
    return RunFigures(_figure(own.target), _figure(own.preservation), _figure(own.joint), precise, _figure(other_joint))


def _figure(rate: Rate, text: str = "") -> Figure:
    return Figure(text or rate_text(rate), rate.bounds, None if rate.unscored else rate.interval, interval_text(rate))
