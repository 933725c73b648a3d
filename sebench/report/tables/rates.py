"""A breakdown as tables of text, and the notes that explain them."""

from sebench.benchmarks.samples import short_name
from sebench.phrases import counted
from sebench.report.document import Table, TableRow
from sebench.report.samples.causes import RULES_LABELS, other_rules
from sebench.report.tables.breakdown import Breakdown, Group
from sebench.report.wording import interval_text, percent, rate_text, task_list

KEY = (
    "Target: the edit was made. Preservation: the words were kept. Joint: both. "
    "Differ: samples whose joint depends on the rule set."
)
_LANGUAGE_NAMES = {"en": "English", "zh": "Mandarin"}


def rates_table(table: Breakdown) -> Table:
    components = any(group.rates.component for group in table.groups)
    other = RULES_LABELS[other_rules(table.rules)].replace(", ", ",\n")
    rows = []
    for group in shown_groups(table):
        rates = group.rates
        figures = [f"{rates.joint.total:,}", *map(rate_text, (rates.target, rates.preservation, rates.joint))]
        figures += [interval_text(rates.joint), *[rate_text(rates.component) if rates.component else ""] * components]
        rows.append(group_row(group, [*figures, rate_text(group.other_joint), f"{group.differ:,}"]))
    if mean := table.mean:
        figures = ["", "", "", percent(mean.joint), "", *[""] * components, percent(mean.other_joint), ""]
        rows.append(TableRow([f"mean of {len(mean.tasks)}", *figures], ruled=True))
    columns = ["Task", "n", "Target", "Preserv.", "Joint", "95% CI", *["Comp."] * components]
    title = f"{table.name}: success (%) on {scope(table)} under {RULES_LABELS[table.rules]}"
    return Table(title, [*columns, f"Joint under\n{other}", "Differ"], rows)


def failure_table(table: Breakdown) -> Table:
    """It has no rows if nothing failed."""
    rows, failures = [], 0
    for group in shown_groups(table):
        if table.asked or not group.values:
            counts = [group.causes["edit"], group.causes["words"], group.causes["both"]]
            counts += [group.causes["missing"] + group.causes["unreadable"], group.causes["unscored"]]
            counts += [group.causes["dropped"]] if table.rules == "official" else []
            failures += sum(counts)
            rows.append(group_row(group, [f"{count:,}" for count in (group.rates.joint.passed, *counts)]))
    columns = ["Task", "Passed", "Edit\nmissed", "Words\ndamaged", "Both", "No usable\noutput", "Unscored"]
    columns += ["Left out"] if table.rules == "official" else []
    return Table(f"Samples by outcome, under {RULES_LABELS[table.rules]}", columns, rows if failures else [])


def shown_groups(table: Breakdown) -> list[Group]:
    """A run in one language names it once, in its title, and not under each task."""
    repeats = not table.asked and _sole_language(table)
    return [group for group in table.groups if not (repeats and "language" in group.values)]


def scope(table: Breakdown) -> str:
    count = sum(group.samples for group in table.groups if not group.values)
    return counted(count, f"{_sole_language(table)} sample".lstrip())


def mean_note(table: Breakdown) -> str:
    if not table.mean:
        return ""
    left_out = [group.task for group in table.groups if not group.values and group.task not in table.mean.tasks]
    ending = f"; {task_list(left_out)} {'has' if len(left_out) == 1 else 'have'} no full rate." if left_out else "."
    return f"The mean gives equal weight to {task_list(table.mean.tasks)}{ending}"


def split_note(table: Breakdown) -> str:
    if not any(group.rates.target.unscored and group.causes["words"] for group in table.groups):
        return ""
    return "A sample whose words are damaged counts under Words damaged even if its edit is unscored."


def component_note(table: Breakdown) -> str:
    parts = [
        f"{rate_text(group.rates.component)}% {f'in {group.label}' if group.values else 'overall'}"
        for group in table.groups
        if group.rates.component and group.rates.component.total and group.values.keys() <= {"difficulty"}
    ]
    return f"Compositional components that pass: {', '.join(parts)}." if parts else ""


def _sole_language(table: Breakdown) -> str:
    languages = {group.values["language"] for group in table.groups if "language" in group.values}
    return _LANGUAGE_NAMES[languages.pop()] if len(languages) == 1 else ""


def group_row(group: Group, figures: list[str]) -> TableRow:
    return TableRow([group.label or short_name(group.task), *figures], indented=bool(group.values))
