"""A report's tables, with the filters that list the samples behind their counts."""

from collections.abc import Sequence

from msgspec import Struct

from sebench.benchmarks.samples import TASKS, short_name
from sebench.report.comparison.differences import Comparison
from sebench.report.comparison.published import published_table
from sebench.report.comparison.tables import run_tables
from sebench.report.document import Table
from sebench.report.html.samples import Filters, flip_tag

_TASK_NAMES = frozenset(map(short_name, TASKS))
_OUTCOMES = {  # by the heading of a column of counts
    "n": "",
    "Differ": "differ",
    "Passed": "joint",
    "Edit\nmissed": "edit",
    "Words\ndamaged": "words",
    "Both": "both",
    "No usable\noutput": "absent",
    "Unscored": "unscored",
    "Left out": "dropped",
}


class Sheet(Struct, frozen=True):
    table: Table
    open: bool
    links: list[list[Filters | None]]  # for each cell; the page uses one only if it finds the number that is shown


def run_sheets(tables: Sequence[Table]) -> list[Sheet]:
    """Those that the chart and the tiles repeat start closed."""
    return [_sheet(table, not _OUTCOMES.keys() & table.columns) for table in tables]


def comparison_sheets(comparison: Comparison) -> list[Sheet]:
    sheets = [
        _sheet(table, "n" in table.columns, run)
        for run, name in enumerate(comparison.names[1:], 1)
        for table in run_tables(comparison, name)
    ]
    return sheets + ([_sheet(published_table(comparison.published), True)] if comparison.published else [])


def _sheet(table: Table, is_open: bool, run: int | None = None) -> Sheet:
    links, task = [], ""
    for row in table.rows:
        label, *_ = row.cells
        if row.indented:
            part: Filters = {"language": label} if label in ("en", "zh") else {"field": "difficulty", "value": label}
        else:
            task, part = label if label in _TASK_NAMES else "", {}
        verdict = (label if label.endswith(" kept") else table.title).split()[0].lower()
        outcomes = _OUTCOMES | {"Won": flip_tag(verdict, True), "Lost": flip_tag(verdict, False)}
        own = part | {"task": task} | ({"run": run} if run else {})
        links.append([own | {"outcome": outcomes[name]} if name in outcomes else None for name in table.columns])
    return Sheet(table, is_open, links)
