"""The table that `score` and `report` print."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rich import box
from rich.console import Console, ConsoleOptions, RenderableType
from rich.console import Group as Stack
from rich.table import Table
from rich.text import Text

from sebench.dataset.selection import short_name
from sebench.report.breakdown import Breakdown, breakdown
from sebench.report.causes import RULES_LABELS, other_rules
from sebench.report.notes import usage_note
from sebench.report.sheets import Sheet, component_note, failure_sheet, mean_note, scope, shown_groups
from sebench.report.wording import interval_text, labelled_signatures, percent, rate_text, visible
from sebench.run.records import Rate, Rules, Run

WIDE = 104  # from here on there is room for bars and whole words
BAR_CELLS = 20
_OTHER_WIDTH = 9


def run_table(run: Run, rules: Rules | None = None) -> RenderableType:
    return run_report(run, breakdown(run, rules=rules), failures=False)


def run_report(run: Run, table: Breakdown, failures: bool = True) -> RenderableType:
    title = Text.assemble((visible(table.name), "bold"), f" · {scope(table)} · ")
    title.append(f"% passing under {RULES_LABELS[table.rules]}")
    parts: list[RenderableType] = [title, "", _RatesTable(table), ""]
    if failures and (sheet := failure_sheet(table)).rows:
        parts += [sheet_table(sheet), ""]
    facts = [mean_note(table), component_note(table), *table.notes, usage_note(run)]
    return Stack(*parts, notes_list(facts, run.info.notes), signature_lines({table.name: table.signature}))


def sheet_table(sheet: Sheet) -> RenderableType:
    table = _table()
    for number, heading in enumerate(sheet.columns):
        is_text = number < sheet.text_columns
        table.add_column(Text(visible(heading)), justify="left" if is_text else "right", overflow="fold")
    for row in sheet.rows:
        if row.ruled:
            table.add_section()
        first, *others = map(visible, row.cells)
        table.add_row(Text("  " * row.indented + first), *map(Text, others), style="bold" if row.strong else "")
    return Stack(Text(visible(sheet.title), "bold"), "", table)


def notes_list(facts: Iterable[str], warnings: Iterable[str] = ()) -> RenderableType:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for fact in filter(None, facts):
        grid.add_row(Text("·", "dim"), Text(visible(fact)))
    for warning in warnings:
        grid.add_row(Text("!", "bold yellow"), Text("\n".join(map(visible, warning.splitlines())), "yellow"))
    return Stack(grid, "") if grid.row_count else Stack()


def signature_lines(signatures: dict[str, str]) -> Text:
    """Print it with `crop=False`: a signature is never wrapped, so that it can be copied whole."""
    lines = (visible(f"{label}: {signature}") for label, signature in labelled_signatures(signatures))
    return Text("\n".join(lines), "dim", no_wrap=True, overflow="ignore")


@dataclass(frozen=True)
class _RatesTable:
    rates: Breakdown

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Table]:
        wide = options.max_width >= WIDE
        bars = wide and not options.ascii_only
        table = _table()
        table.add_column("Task", overflow="fold")
        for heading in ("n", "Target", "Preservation" if wide else "Preserv.", "Joint", "95% CI"):
            table.add_column(heading, justify="right", no_wrap=True)
        if bars:
            table.add_column("", no_wrap=True)
        # Two figures share this column so that the rule set's whole name can stand over both.
        other = RULES_LABELS[other_rules(self.rates.rules)].replace(", ", ",\n")
        table.add_column(
            Text.assemble((other, "not bold dim"), "\n", _pair("Joint", "Differ")), justify="right", no_wrap=True
        )
        for group in shown_groups(self.rates):
            whole, rates = not group.values, group.rates
            table.add_row(
                Text(short_name(group.task), "bold") if whole else Text(f"  {visible(group.label)}"),
                Text(f"{rates.joint.total:,}", "dim"),
                _rate(rates.target),
                _rate(rates.preservation),
                _rate(rates.joint, "bold cyan" if whole else "cyan"),
                Text(interval_text(rates.joint), "dim"),
                *([_bar(rates.joint) if whole or self.rates.asked else ""] if bars else []),
                Text(_pair(rate_text(group.other_joint), f"{group.differ:,}")),
            )
        if mean := self.rates.mean:
            table.add_section()
            joint, beside = Text(percent(mean.joint), "bold cyan"), Text(_pair(percent(mean.other_joint), "\xa0"))
            table.add_row(Text(f"mean of {len(mean.tasks)}", "bold"), "", "", "", joint, "", *[""] * bars, beside)
        yield table


def _table() -> Table:
    return Table(box=box.HORIZONTALS, show_edge=False, pad_edge=False, collapse_padding=True, border_style="dim")


def _pair(joint: str, differ: str) -> str:
    return f"{joint:>{_OTHER_WIDTH}}  {differ:>6}"


def _rate(rate: Rate, style: str = "") -> Text:
    return Text(rate_text(rate), "yellow" if rate.unscored else style)


def _bar(rate: Rate) -> Text:
    sure, possible = (round(BAR_CELLS * bound) for bound in rate.bounds or (0, 0))
    return Text.assemble(("━" * sure, "cyan"), ("┅" * (possible - sure), "yellow"))
