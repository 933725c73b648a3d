"""The large figures at the top of a page."""

from msgspec import Struct

from sebench.benchmarks.samples import short_name
from sebench.report.comparison.differences import Comparison
from sebench.report.html.samples import Filters, flip_tag
from sebench.report.tables.breakdown import Breakdown
from sebench.report.wording import AT_MOST, NO_VALUE, NOT_MEASURED, p_text, percent, points, precise_text, rate_text


class Tile(Struct, frozen=True):
    label: str
    figure: str
    note: str
    tone: str = "run0"  # the class that gives its colour
    filters: Filters | None = None


def run_tiles(table: Breakdown) -> list[Tile]:
    if mean := table.mean:
        scope, joint, precise = f"mean of {len(mean.tasks)} tasks", percent(mean.joint), mean.precise_text
    elif len(table.tasks) == 1:
        [only] = table.tasks
        scope, joint, precise = short_name(only.task), rate_text(only.rates.joint), precise_text(only.corrected)
    else:
        return []
    tiles = [Tile("Joint success", f"{joint}%", scope, filters={"outcome": "joint"})]
    if table.rules == "official":
        return tiles
    if precise == NO_VALUE:
        return [*tiles, Tile("Precise", NO_VALUE, "not measured", "unscored")]
    note = scope + "; a ceiling, for want of a judge" * precise.startswith(AT_MOST)
    return [*tiles, Tile("Precise", f"{precise}%", note, filters={"outcome": "pass"})]


def comparison_tiles(comparison: Comparison, run: int) -> list[list[Tile]]:
    """A row for the joint and one for Precise, with the very figures that were tested."""
    base, name, rows = comparison.names[0], comparison.names[run], []
    if not (overall := comparison.overall(name)):
        return []
    scope = short_name(overall.task) if overall.task else f"mean of {len(overall.tasks)} tasks"
    for verdict in ("joint", "precise"):
        if found := overall.differences.get(verdict):
            figure = f"{percent(found.base_rate)} → {percent(found.rate)}%"
            note = f"{scope}; {points(found.difference)} points, adjusted p {p_text(found.p_adjusted)}"
            row = [Tile(f"{verdict.capitalize()}: {base} → {name}", figure, note, f"run{run % 4}")]
            for gained, label, count, tone in (
                (True, "Won", found.gained, "pass"),
                (False, "Lost", found.lost, "both"),
            ):
                filters: Filters = {"outcome": flip_tag(verdict, gained), "run": run}
                row.append(Tile(label, f"{count:,}", f"of {found.pairs:,} compared", tone, filters if count else None))
            rows.append(row)
        elif comparison.rules == "corrected":
            why = "not measured" if NOT_MEASURED in comparison.notes else "no overall test, for want of a judge"
            rows.append([Tile(f"Precise: {base} → {name}", NO_VALUE, why, "unscored")])
    return rows
