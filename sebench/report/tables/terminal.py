"""The table that `score` and `report` print. Print it with `crop=False`."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderableType
from rich.console import Group as Stack
from rich.text import Text

from sebench.options import Rules
from sebench.phrases import visible
from sebench.report.document import Table, TableRow
from sebench.report.formats.terminal import Columns, Paragraph, notes_list, signature_lines, titled_table
from sebench.report.samples.causes import RULES_LABELS, other_rules
from sebench.report.tables.breakdown import Breakdown, Group, breakdown
from sebench.report.tables.notes import terminal_notes
from sebench.report.tables.rates import (
    KEY,
    component_note,
    failure_table,
    group_row,
    mean_note,
    scope,
    shown_groups,
    split_note,
)
from sebench.report.wording import interval_text, percent, rate_text
from sebench.run.records import Rate, Run

WIDE = 104  # from here on there is room for bars and whole words
BAR_CELLS = 20


def run_table(run: Run, rules: Rules | None = None) -> RenderableType:
    table = breakdown(run, rules=rules)
    return Stack(*_rates(table), _ending(run, table, terminal_notes(run, name_judges=False)))


def full_table(table: Breakdown) -> RenderableType:
    """With the failure split, and the notes in full."""
    run = table.run
    failures = [titled_table(failed), ""] if (failed := failure_table(table)).rows else []
    return Stack(
        *_rates(table), *failures, _ending(run, table, [split_note(table), *terminal_notes(run, name_judges=True)])
    )


def _rates(table: Breakdown) -> list[RenderableType]:
    title = Text.assemble(
        (visible(table.name), "bold"), f" · {scope(table)} · % passing under {RULES_LABELS[table.rules]}"
    )
    return [Paragraph(title), "", _RatesTable(table), ""]


def _ending(run: Run, table: Breakdown, notes: list[str]) -> RenderableType:
    facts = [KEY, mean_note(table), component_note(table), *notes]
    return Stack(notes_list(facts, run.info.notes), signature_lines({table.name: table.signature}))


@dataclass(frozen=True)
class _RatesTable:
    table: Breakdown

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Columns]:
        table, wide = self.table, options.max_width >= WIDE
        bars = wide and not options.ascii_only
        rows, styles = [], []
        for group in shown_groups(table):
            cells = _cells(group, [_bar(group.rates.joint) if table.asked or not group.values else ("", "")] * bars)
            rows.append(group_row(group, [text for text, _ in cells]))
            styles.append(["" if group.values else "bold", *(style for _, style in cells)])
        if mean := table.mean:
            figures = ["", "", "", percent(mean.joint), "", *[""] * bars, percent(mean.other_joint), ""]
            rows.append(TableRow([f"mean of {len(mean.tasks)}", *figures], ruled=True))
            styles.append(["bold", "", "", "", "bold cyan", *[""] * (3 + bars)])
        headings = ["Task", "n", "Target", "Preservation" if wide else "Preserv.", "Joint", "95% CI", *[""] * bars]
        other = RULES_LABELS[other_rules(table.rules)]
        over = tuple(other.replace(", ", ",\n").split("\n"))
        # The heading is padded so that the rule set's name stands over its two columns and no other.
        beside = "Joint".rjust(max(map(len, over)) - len("  Differ"))
        yield Columns(Table("", [*headings, beside, "Differ"], rows, over_last_columns=over), styles)


def _cells(group: Group, bar: list[tuple[str, str]]) -> list[tuple[str, str]]:
    rates = group.rates
    return [
        (f"{rates.joint.total:,}", "dim"),
        _rate(rates.target),
        _rate(rates.preservation),
        _rate(rates.joint, "cyan" if group.values else "bold cyan"),
        (interval_text(rates.joint), "dim"),
        *bar,
        _rate(group.other_joint),
        (f"{group.differ:,}", "" if group.differ else "dim"),
    ]


def _rate(rate: Rate, style: str = "") -> tuple[str, str]:
    return rate_text(rate), "yellow" if rate.unscored else style


def _bar(rate: Rate) -> tuple[str, str]:
    sure, possible = (round(BAR_CELLS * bound) for bound in rate.bounds or (0, 0))
    return ("━" * sure + "┄" * (possible - sure)).ljust(BAR_CELLS), "yellow" if rate.unscored else "cyan"
