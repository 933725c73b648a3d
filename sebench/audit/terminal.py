"""The tables that `audit --answers` prints."""

from rich.console import Group as Stack
from rich.console import RenderableType

from sebench.audit.agreement import Agreement, Audit
from sebench.audit.queries import Heard
from sebench.benchmarks.edits import ASPECTS
from sebench.benchmarks.samples import short_name
from sebench.phrases import counted, listed
from sebench.report.document import Table, TableRow
from sebench.report.formats.terminal import notes_list, signature_lines, titled_table
from sebench.report.samples.causes import RULES_LABELS
from sebench.report.wording import NO_VALUE, percent

DISPUTES_SHOWN = 5
_TITLES: dict[Heard, str] = {"target": "Was the edit made?", "preservation": "Were the words kept?"}


def agreement_report(audit: Audit) -> RenderableType:
    tables = [_by_task(audit, name) for name in _TITLES if name in audit.overall]
    if rows := [TableRow([name, *_cells(audit, audit.overall[name])]) for name in ASPECTS if name in audit.overall]:
        tables.append(_table(audit, "Was the rest kept?", "Aspect", rows))
    parts = [part for table in tables for part in (titled_table(table), "")]
    return Stack(*parts, notes_list(_notes(audit)), signature_lines({audit.name: audit.signature}))


def _by_task(audit: Audit, name: Heard) -> Table:
    rows = [TableRow([short_name(task), *_cells(audit, own[name])]) for task, own in audit.tasks.items() if name in own]
    rows.append(TableRow(["all", *_cells(audit, audit.overall[name])], strong=True, ruled=True))
    return _table(audit, _TITLES[name], "Task", rows)


def _table(audit: Audit, question: str, first_column: str, rows: list[TableRow]) -> Table:
    columns = [first_column, "n", "Agree\n(%)", "95% CI", "Kappa", "Run too\nlenient", "Run too\nstrict", "Left\nout"]
    title = f"{question} {audit.name} under {RULES_LABELS[audit.rules]}, against listeners"
    return Table(title, columns + ["Among\nlisteners"] * (len(audit.listeners) > 1), rows)


def _cells(audit: Audit, found: Agreement) -> list[str]:
    interval = "–".join(f"{100 * end:.0f}" for end in found.interval or ())
    kappa = NO_VALUE if found.kappa is None else f"{found.kappa:.2f}"
    counts = (f"{count:,}" for count in (found.only_run_passes, found.only_listeners_pass, found.undecided))
    cells = [f"{found.samples:,}", percent(found.agreement), interval, kappa, *counts]
    return cells + [percent(found.between_listeners)] * (len(audit.listeners) > 1)


def _notes(audit: Audit) -> list[str]:
    notes = [f"{counted(len(audit.listeners), 'listener')}: {listed(audit.listeners)}."]
    if audit.without_answers:
        notes.append(f"Not counted, for want of any answer on these samples: {listed(audit.without_answers)}.")
    if len(audit.listeners) > 1:
        notes.append("The run is set against their majority. The last column is how often two of them agree (%).")
    if any(found.undecided for found in audit.overall.values()):
        notes.append("Left out: a tie, a can't-tell, a question with no answer, or no verdict in the run.")
    if any(found.samples and found.kappa is None for own in audit.tasks.values() for found in own.values()):
        notes.append("Kappa is undefined where the run and the listeners gave one and the same verdict throughout.")
    if disputed := list(dict.fromkeys(dispute.sample_id for dispute in audit.disputes)):
        rest = f", and {len(disputed) - DISPUTES_SHOWN:,} more (--json lists all)" * (len(disputed) > DISPUTES_SHOWN)
        notes.append(f"Disputed, for `sebench show`: {', '.join(disputed[:DISPUTES_SHOWN])}{rest}.")
    return notes
