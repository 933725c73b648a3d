"""Markdown, LaTeX and plain HTML, in which users' text stays text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from sebench.phrases import visible
from sebench.report.document import Report, Table, TableRow
from sebench.report.wording import labelled_signatures

_MARKDOWN_SPECIALS = re.compile(r"[\\`*\[\]|~$#!]|(?<![^\W_])_|_(?![^\W_])")  # an underscore inside a word is inert
_HTML_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_HTML_START = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>sebench</title>
<style>
body { font-family: system-ui, sans-serif; margin: 2rem; }
table { border-collapse: collapse; border-block: 2px solid; font-variant-numeric: tabular-nums; }
caption { text-align: left; padding-bottom: 0.5rem; }
th { border-bottom: 1px solid; }
th, td { padding: 0.25rem 0.6rem; }
p { font-size: 0.85rem; max-width: 60rem; overflow-wrap: anywhere; }
</style>"""
_LATEX_ESCAPES = {
    **{char: f"\\{char}" for char in "{}$&#%_"},
    **{char: f"{{{char}}}" for char in "[]*"},  # after a line's end, these would be read as its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
    "≤": r"$\leq$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "†": r"\dag{}",
    "–": "--",
    "—": "---",
    "‘": "`",
    "’": "'",
    "“": "``",
    "”": "''",
    **{char: char for char in "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ"},
}
_LATEX_PIECES = re.compile(rf"(?P<foreign>[^ -~{re.escape(''.join(_LATEX_ESCAPES))}]+)|(?P<dash>-(?=-))|.")
_LATEX_SMALL, _LATEX_SMALLER = r"\footnotesize\setlength{\tabcolsep}{3.5pt}", r"\scriptsize\setlength{\tabcolsep}{2pt}"
_LATEX_ACROSS = 85  # characters that fit across a plain article in the first of those
_LATEX_PAGE_ROWS = 34
_LATEX_WAITING_TABLES = 12  # LaTeX stops when too many wait for a place


def markdown(report: Report) -> str:
    blocks = [block for table in report.tables for block in _markdown_table(table)]
    blocks.append("\n".join(f"- {_markdown_text(note)}" for note in report.notes))
    for label, signature in labelled_signatures(report.signatures):
        blocks.append(f"{_markdown_text(label)}: `{visible(signature).replace('`', chr(39))}`")
    return "\n\n".join(filter(None, blocks)) + "\n"


def latex(report: Report) -> str:
    """It needs only the booktabs package."""
    roles: dict[str, list[str]] = {}
    for role, identity in report.judges.items():
        roles.setdefault(identity.rpartition("@")[0] or identity, []).append(role)
    judges = ", ".join(f"{name} ({', '.join(own)})" for name, own in roles.items()) or "none"
    lines = [r"% Needs \usepackage{booktabs}"]
    lines += [visible(f"% {label}: {signature}") for label, signature in labelled_signatures(report.signatures)]
    pages = [page for table in report.tables for page in _pages(table)]
    for number, page in enumerate(pages, 1):
        notes = _latex_notes(report) if number == 1 else []
        lines += _latex_table(page, f"{page.title}. The judges in sebench: {judges}.", notes)
        lines += [r"\clearpage"] * (number % _LATEX_WAITING_TABLES == 0)
    return "\n".join(lines) + "\n"


def plain_html(report: Report) -> str:
    """A page of the tables alone, with no script."""
    lines = [*report.notes, *(f"{label}: {text}" for label, text in labelled_signatures(report.signatures))]
    body = [*map(_html_table, report.tables), *(f"<p>{_html_text(line)}</p>" for line in lines)]
    return "\n".join([_HTML_START, *body, "</html>\n"])


def _bold(row: TableRow, cells: Iterable[str], start: str, end: str) -> list[str]:
    """Only headings and the best figures, since in a paper a bold figure claims to be the best."""
    heads = row.strong and not row.indented
    return [start + cell + end if cell and (heads or number in row.best) else cell for number, cell in enumerate(cells)]


def _html_table(table: Table) -> str:
    def line(tag: str, cells: Iterable[str]) -> str:
        sides = ["left"] * table.text_columns + ["right"] * len(table.columns)
        return "".join(
            ["<tr>", *(f'<{tag} align="{s}">{c}</{tag}>' for c, s in zip(cells, sides, strict=False)), "</tr>"]
        )

    rows = [line("th", map(_html_text, table.columns))]
    rows += [line("td", _bold(row, map(_html_text, row.cells), "<b>", "</b>")) for row in table.rows]
    return "\n".join(["<table>", f"<caption>{_html_text(table.title)}</caption>", *rows, "</table>"])


def _html_text(text: str) -> str:
    return visible(text).strip().translate(_HTML_ESCAPES)


def _markdown_text(text: str) -> str:
    return _MARKDOWN_SPECIALS.sub(r"\\\g<0>", visible(text).strip()).translate(_HTML_ESCAPES)


def _markdown_table(table: Table) -> list[str]:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    def row(one: TableRow) -> str:
        first, *rest = _bold(one, map(_markdown_text, one.cells), "**", "**")
        return line(["&emsp;" * one.indented + first, *rest])

    rule = line("---" if number < table.text_columns else "--:" for number in range(len(table.columns)))
    rows = [line(map(_markdown_text, table.columns)), rule, *map(row, table.rows)]
    return [f"**{_markdown_text(table.title)}**", "\n".join(rows)]


def _latex_text(text: str) -> str:
    def escaped(found: re.Match[str]) -> str:
        if foreign := found["foreign"]:  # pdfLaTeX stops at a character that it has no font for; the others do not
            codes = " ".join(f"U+{ord(char):04X}" for char in foreign)
            return rf"\ifdefined\Umathcode {foreign}\else{{[}}{codes}{{]}}\fi{{}}"
        return "-{}" if found["dash"] else _LATEX_ESCAPES.get(found[0], found[0])

    return _LATEX_PIECES.sub(escaped, visible(text).strip())


def _pages(table: Table) -> Iterator[Table]:
    """LaTeX lets a tall table run off the page, so it is cut, between tasks where that is possible."""
    rows, title = table.rows, table.title
    while len(rows) > _LATEX_PAGE_ROWS:
        cut = next(
            (n for n in range(_LATEX_PAGE_ROWS, _LATEX_PAGE_ROWS // 2, -1) if not rows[n].indented), _LATEX_PAGE_ROWS
        )
        yield replace(table, title=title, rows=rows[:cut])
        rows, title = rows[cut:], f"{table.title} (continued)"
    yield replace(table, title=title, rows=rows)


def _latex_table(table: Table, caption: str, notes: list[str]) -> list[str]:
    def heading(text: str) -> str:
        lines = [_latex_text(line) for line in text.split("\n")]
        return lines[0] if len(lines) == 1 else r"\begin{tabular}[b]{@{}r@{}}" + r"\\".join(lines) + r"\end{tabular}"

    def row(one: TableRow) -> str:
        cells = [_latex_text(cell) for cell in one.cells]
        cells[table.text_columns :] = [cell.replace("{*}", r"\rlap{*}") for cell in cells[table.text_columns :]]
        cells[table.text_columns :] = [re.sub(r"(?<!-)-(?=\d)", "$-$", cell) for cell in cells[table.text_columns :]]
        cells = _bold(one, cells, r"\textbf{", "}")
        return "\\midrule\n" * one.ruled + r"\quad " * one.indented + " & ".join(cells) + r" \\"

    columns = "l" * table.text_columns + "r" * (len(table.columns) - table.text_columns)
    return [
        "",
        r"\begin{table*}[tp]",
        r"\centering" + (_LATEX_SMALLER if _characters_across(table) > _LATEX_ACROSS else _LATEX_SMALL),
        rf"\caption{{{_latex_text(caption)}}}",
        rf"\smallskip\begin{{tabular}}{{@{{}}{columns}@{{}}}}",
        r"\toprule",
        " & ".join(map(heading, table.columns)) + r" \\",
        r"\midrule",
        *map(row, table.rows),
        r"\bottomrule",
        r"\end{tabular}",
        *notes,
        r"\end{table*}",
    ]


def _characters_across(table: Table) -> int:
    columns = zip(table.columns, *(row.cells for row in table.rows), strict=True)
    return sum(2 + max(len(line) for cell in column for line in cell.split("\n")) for column in columns)


def _latex_notes(report: Report) -> list[str]:
    lines = [r"\par\smallskip\raggedright\scriptsize", *map(_latex_text, report.notes)]
    for label, signature in labelled_signatures(report.signatures):
        parts = map(_latex_text, re.split(r"(?<=[|,])", signature))
        lines.append(rf"\par {_latex_text(label)}: \texttt{{" + r"\allowbreak{}".join(parts) + "}")
    return lines
