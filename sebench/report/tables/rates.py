"""A breakdown as tables of text, and the notes that explain them."""

from collections.abc import Callable, Iterable

from sebench.benchmarks.edits import ASPECTS
from sebench.benchmarks.samples import short_name
from sebench.phrases import counted
from sebench.report.document import Table, TableRow
from sebench.report.samples.causes import RULES_LABELS, other_rules
from sebench.report.tables.breakdown import Breakdown, Group
from sebench.report.wording import (
    LANGUAGE_NAMES,
    NO_VALUE,
    heading,
    interval_text,
    mean_text,
    measure_label,
    percent,
    precise_text,
    rate_text,
    task_list,
)
from sebench.run.means import MEANS

KEY = "Joint: the edit was made and the words kept. Precise: nothing else changed."
LONG_KEY = (
    "Target: the edit was made. Preservation: the words were kept. Joint: both. "
    "Precise: so were the voice, pace, pitch and sound, wherever the row does not ask to change them. "
    "Differ: samples whose joint depends on the rule set. Intervals allow for rows that share a source."
)
MEANS_IN_A_TABLE = 6  # more would not fit across a page


def rates_table(table: Breakdown, whole_points: bool = False) -> Table:
    """The columns of the leading rules, then those of the others. Precise is among the corrected rules'."""
    other = "Joint under\n" + RULES_LABELS[other_rules(table.rules)].replace(", ", ",\n")
    columns: dict[str, Callable[[Group], str]] = {
        "n": lambda group: f"{group.rates.joint.total:,}",
        "Target": lambda group: rate_text(group.rates.target),
        "Preserv.": lambda group: rate_text(group.rates.preservation),
        "Joint": lambda group: rate_text(group.rates.joint),
        "95% CI": lambda group: interval_text(group.rates.joint, whole_points),
        "Precise": lambda group: precise_text(group.corrected),
        other: lambda group: rate_text(group.other_joint),
        "Differ": lambda group: f"{group.differ:,}",
    }
    names = list(columns)
    if table.rules == "official":
        names[-3:-1] = other, "Precise"
    rows = [_row(group, (columns[name](group) for name in names)) for group in shown_groups(table)]
    if mean := table.mean:
        figures = {"Joint": percent(mean.joint), "Precise": mean.precise_text, other: percent(mean.other_joint)}
        rows.append(TableRow([f"mean of {len(mean.tasks)}", *(figures.get(name, "") for name in names)], ruled=True))
    return Table(
        f"{table.name}: success (%) on {scope(table)} under {RULES_LABELS[table.rules]}", ["Task", *names], rows
    )


def failure_table(table: Breakdown) -> Table:
    """It has no rows if nothing failed."""
    groups, rows = _main_groups(table), []
    for group in groups if any(group.causes for group in groups) else ():
        counts = [group.rates.joint.passed, group.causes["edit"], group.causes["words"], group.causes["both"]]
        counts += [group.causes["missing"] + group.causes["unreadable"], group.causes["unscored"]]
        counts += [group.causes["dropped"]] if table.rules == "official" else []
        rows.append(_row(group, (f"{count:,}" for count in counts)))
    columns = ["Task", "Passed", "Edit\nmissed", "Words\ndamaged", "Both", "No usable\noutput", "Unscored"]
    columns += ["Left out"] if table.rules == "official" else []
    return Table(f"Samples by joint outcome, under {RULES_LABELS[table.rules]}", columns, rows)


def kept_table(table: Breakdown) -> Table:
    """It has no rows if the run did not measure them."""
    rows = []
    for group in _main_groups(table):
        if precise := group.corrected.precise:
            kept = group.corrected.kept or {}
            aspects = (rate_text(kept[aspect]) if aspect in kept else NO_VALUE for aspect in ASPECTS)
            rows.append(_row(group, [*aspects, precise_text(group.corrected), interval_text(precise)]))
    title = f"What else was kept (%), under corrected rules; {NO_VALUE} is not asked of the task"
    return Table(title, ["Task", *map(str.capitalize, ASPECTS), "Precise", "95% CI"], rows)


def means_tables(table: Breakdown) -> list[Table]:
    groups, tables = _main_groups(table), []
    names = [name for name in MEANS if any(name in (group.corrected.means or {}) for group in groups)]
    for start in range(0, len(names), MEANS_IN_A_TABLE):
        some = names[start : start + MEANS_IN_A_TABLE]
        rows = [_row(group, (mean_text(n, (group.corrected.means or {}).get(n)) for n in some)) for group in groups]
        columns = ["Task", *(heading(measure_label(name)) for name in some)]
        tables.append(Table("Means, with their 95% intervals", columns, rows, may_split=True))
    return tables


def shown_groups(table: Breakdown) -> list[Group]:
    """A run in one language names it once, in its title, and not under each task."""
    repeats, shown = not table.asked and _sole_language(table), []
    for group in table.groups:
        if not (repeats and "language" in group.values):
            shown.append(group)
        if not group.values and group.task in table.judged:
            shown.append(table.judged[group.task])
    return shown


def scope(table: Breakdown) -> str:
    return counted(len(table.run.samples), f"{_sole_language(table)} sample".lstrip())


def mean_note(table: Breakdown) -> str:
    return f"The mean gives equal weight to {task_list(table.mean.tasks)}." if table.mean else ""


def left_out_of_mean(table: Breakdown) -> list[str]:
    tasks = [group.task for group in table.tasks if table.mean and group.task not in table.mean.tasks]
    return [f"The mean leaves out {task_list(tasks)}."] if tasks else []


def component_note(table: Breakdown) -> str:
    parts = [
        f"{rate_text(group.rates.component)}% {group.label.replace('_', '-') or 'overall'}"
        for group in table.groups
        if group.rates.component and group.rates.component.total and group.values.keys() <= {"difficulty"}
    ]
    return f"Compositional components that pass: {', '.join(parts)}." if parts else ""


def _main_groups(table: Breakdown) -> list[Group]:
    return table.groups if table.asked else table.tasks


def _sole_language(table: Breakdown) -> str:
    languages = {group.values["language"] for group in table.groups if "language" in group.values}
    return LANGUAGE_NAMES[languages.pop()] if len(languages) == 1 else ""


def _row(group: Group, figures: Iterable[str]) -> TableRow:
    return TableRow([group.label or short_name(group.task), *figures], indented=bool(group.values))
