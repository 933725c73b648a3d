"""Columns and hanging paragraphs for the terminal.

Rich's own tables cut figures short in a narrow window, pad lines with spaces, and take seconds over a few thousand
rows. Print these with `crop=False`.
"""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType
from rich.console import Group as Stack
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from sebench.phrases import visible
from sebench.report.document import Report, Table
from sebench.report.wording import labelled_signatures

FILE_COLUMNS = 120
GAP = 2
LEAST_WRAPPED_WIDTH = 14
LONG_LABEL = 24
_DIM = Style(dim=True)


def plain_text(report: Report) -> str:
    console = Console(width=FILE_COLUMNS, file=(text := io.StringIO()), force_terminal=False, legacy_windows=False)
    console.print(report.terminal, crop=False)
    return "".join(f"{line.rstrip()}\n" for line in text.getvalue().splitlines())


def plain_report(
    tables: Iterable[Table], facts: Iterable[str], signatures: dict[str, str], warnings: Iterable[str] = ()
) -> RenderableType:
    parts = [part for table in tables for part in (titled_table(table), "")]
    return Stack(*parts, notes_list(facts, warnings), signature_lines(signatures))


def titled_table(table: Table) -> RenderableType:
    return Stack(Paragraph(Text(visible(table.title), "bold")), "", Columns(table))


def notes_list(facts: Iterable[str], warnings: Iterable[str] = ()) -> RenderableType:
    notes = [Paragraph(Text(visible(fact)), "· ") for fact in facts if fact]
    notes += [Paragraph(Text("\n".join(map(visible, one.split("\n")))), "! ", "bold yellow") for one in warnings]
    return Stack(*notes, *[""] * bool(notes))


def signature_lines(signatures: dict[str, str]) -> Text:
    """A signature is never wrapped, so that it can be copied whole."""
    lines = (visible(f"{label}: {signature}") for label, signature in labelled_signatures(signatures))
    return Text("\n".join(lines), "dim", no_wrap=True, overflow="ignore")


@dataclass(frozen=True)
class Paragraph:
    """Wrapped under itself on a terminal, and left as one line in a pipe, where it may be searched."""

    text: Text
    lead: str = ""
    lead_style: str = "dim"

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        room = max(options.max_width - cell_len(self.lead), LEAST_WRAPPED_WIDTH)
        lines = self.text.wrap(console, room, overflow="fold") if options.is_terminal else self.text.split()
        for number, line in enumerate(lines):
            line.rstrip()
            yield Segment(" " * cell_len(self.lead)) if number else Segment(self.lead, Style.parse(self.lead_style))
            yield from Segment.apply_style(line.render(console), console.get_style(line.style))
            yield Segment.line()


@dataclass(frozen=True)
class Columns:
    """No figure is ever cut. In a narrow window the gaps close and the first column wraps."""

    table: Table
    styles: Sequence[Sequence[str]] = ()  # of each cell

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment | Columns]:
        table = self.table
        headings = [list(map(visible, heading.split("\n"))) for heading in table.columns]
        depth = max(map(len, headings))
        head = list(zip(*([""] * (depth - len(lines)) + lines for lines in headings), strict=True))
        body = [["  " * row.indented + visible(row.cells[0]), *map(visible, row.cells[1:])] for row in table.rows]
        widths = [max(map(cell_len, column)) for column in zip(*head, *body, strict=True)]
        excess = sum(widths) + GAP * (len(widths) - 1) - options.max_width
        if table.may_split and excess > 0 and len(widths) > 2:
            middle = len(widths) // 2 + 1
            yield from (Columns(_some_columns(table, 1, middle)), Segment.line())
            yield Columns(_some_columns(table, middle, len(widths)))
            return
        if options.is_terminal:  # a long label wraps before the figures crowd
            excess -= max(widths[0] - LONG_LABEL, 0)
        gaps = [0, *(GAP - (number < excess) for number in range(len(widths) - 1))]  # before each column
        figures = sum(widths[1:]) + sum(gaps)
        if options.is_terminal:
            widths[0] = min(widths[0], max(options.max_width - figures, LEAST_WRAPPED_WIDTH))
        layout = list(zip(gaps, widths, strict=True))
        rule = Segment(("-" if options.ascii_only else "─") * (widths[0] + figures), _DIM), Segment.line()
        for text in table.over_last_columns:
            yield from (Segment(text.rjust(widths[0] + figures), _DIM), Segment.line())
        for heading_cells in head:
            yield from self._line(heading_cells, layout, ["bold"] * len(widths))
        yield from rule
        for number, (row, cells) in enumerate(zip(table.rows, body, strict=True)):
            yield from rule * row.ruled
            bold = ["bold" * (row.strong or column in row.best) for column in range(len(cells))]
            styles = self.styles[number] if self.styles else bold
            first, *rest = _wrapped(console, cells[0], widths[0], "  " * row.indented)
            yield from self._line([first, *cells[1:]], layout, styles)
            for more in rest:
                yield from self._line([more], layout, styles)

    def _line(self, cells: Sequence[str], layout: list[tuple[int, int]], styles: Sequence[str]) -> Iterator[Segment]:
        owed = 0  # spaces are written only before text, so that no line ends in them
        for number, (cell, (gap, width)) in enumerate(zip(cells, layout, strict=False)):
            before = 0 if number < self.table.text_columns else width - cell_len(cell)
            if text := cell.rstrip():
                yield Segment(" " * (owed + gap + before) + text, Style.parse(styles[number]))
                owed = width - before - cell_len(text)
            else:
                owed += gap + width
        yield Segment.line()


def _some_columns(table: Table, start: int, stop: int) -> Table:
    """With the first."""
    rows = [
        replace(
            row, cells=[row.cells[0], *row.cells[start:stop]], best=tuple(n - start + 1 for n in row.best if n >= start)
        )
        for row in table.rows
    ]
    return replace(table, columns=[table.columns[0], *table.columns[start:stop]], rows=rows)


def _wrapped(console: Console, label: str, width: int, indent: str) -> list[str]:
    if cell_len(label) <= width:
        return [label]
    lines = Text(label.strip()).wrap(console, width - len(indent), overflow="fold")
    return [indent + line.plain.rstrip() for line in lines]
