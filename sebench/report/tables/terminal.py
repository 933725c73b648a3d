"""The table that `score` and `report` print. Print it with `crop=False`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from rich.console import Console, ConsoleOptions, RenderableType
from rich.console import Group as Stack
from rich.text import Text

from sebench.options import Rules
from sebench.phrases import visible
from sebench.report.document import Table, TableRow
from sebench.report.formats.terminal import Columns, Paragraph, notes_list, signature_lines
from sebench.report.samples.causes import RULES_LABELS
from sebench.report.tables.breakdown import Breakdown, breakdown
from sebench.report.tables.notes import brief_notes, each_once
from sebench.report.tables.rates import KEY, left_out_of_mean, rates_table, scope, shown_groups
from sebench.report.wording import AT_MOST
from sebench.run.records import Rate, Run

WIDE = 110  # from here on there is room for bars and for intervals' decimals
BAR_CELLS = 20
_STYLES = {"n": "dim", "Joint": "cyan", "95% CI": "dim", "Precise": "cyan"}


def run_table(*runs: Run, rules: Rules | None = None) -> RenderableType:
    """Each run's rates, and then the notes that cannot wait, each only once."""
    tables = [breakdown(run, rules=rules) for run in runs]
    facts = each_once(
        [(table.name, [KEY, *brief_notes(table.run, table.rules), *left_out_of_mean(table)]) for table in tables]
    )
    warnings = each_once([(table.name, table.run.info.notes) for table in tables])
    signatures = signature_lines({table.name: table.signature for table in tables})
    return Stack(*map(RatesTable, tables), notes_list(facts, warnings), signatures)


@dataclass(frozen=True)
class RatesTable:
    """The rates, fitted to the window."""

    table: Breakdown

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        table, wide = self.table, options.max_width >= WIDE
        rates = _with_rules_above(rates_table(table, whole_points=not wide))
        if wide and not options.ascii_only:
            shown = shown_groups(table)
            rates = _with_bars(rates, [_bar(g.rates.joint) if table.asked or not g.values else "" for g in shown])
        title = f" · {scope(table)} · % passing under {RULES_LABELS[table.rules]}"
        yield Paragraph(Text.assemble((visible(table.name), "bold"), title))
        yield from ("", Columns(rates, [_styles(rates, row) for row in rates.rows]), "")


def _with_rules_above(rates: Table) -> Table:
    """The heading is padded so that the rule set's name stands over its own columns and no other."""
    first = next(number for number, name in enumerate(rates.columns) if name.startswith("Joint under"))
    over, rest = tuple(rates.columns[first].split("\n")[1:]), rates.columns[first + 1 :]
    joint = "Joint".rjust(max(map(len, over)) - sum(len(f"  {name}") for name in rest))
    return replace(rates, columns=[*rates.columns[:first], joint, *rest], over_last_columns=over)


def _with_bars(rates: Table, bars: list[str]) -> Table:
    place = rates.columns.index("95% CI") + 1
    rows = [
        replace(row, cells=[*row.cells[:place], bar, *row.cells[place:]])
        for row, bar in zip(rates.rows, [*bars, ""], strict=False)  # the mean has none
    ]
    return replace(rates, columns=[*rates.columns[:place], "", *rates.columns[place:]], rows=rows)


def _bar(rate: Rate) -> str:
    sure, possible = (round(BAR_CELLS * bound) for bound in rate.bounds or (0, 0))
    return ("━" * sure + "┄" * (possible - sure)).ljust(BAR_CELLS)


def _styles(rates: Table, row: TableRow) -> list[str]:
    """Yellow marks a range or a ceiling."""
    styles = ["" if row.indented else "bold"]
    for name, cell in zip(rates.columns[1:], row.cells[1:], strict=True):
        unsure = name != "95% CI" and ("–" in cell[1:] or AT_MOST in cell or "┄" in cell)
        styles.append("yellow" if unsure else _STYLES.get(name, "" if name else "cyan"))
    return styles
