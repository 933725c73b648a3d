"""What `score` prints, and how it exits."""

import math
import shlex
import sys

from rich.filesize import decimal
from rich.table import Table

from sebench.cli.console import out, say
from sebench.errors import RunError
from sebench.phrases import counted, visible
from sebench.report.tables.terminal import run_table
from sebench.run.folder import pretty_json
from sebench.run.records import Run
from sebench.run.scoring import Forecast


def print_run(run: Run, as_json: bool = False) -> None:
    if as_json:
        sys.stdout.write(pretty_json(run.summary).decode())
        for note in run.info.notes:
            say(note)
    else:
        out.print(run_table(run), crop=False)
    folder = shlex.quote(run.folder.as_posix())
    say(f"\nWrote {folder}. To see why samples failed: sebench show {folder}", style="dim")


def check_run(run: Run, strict: bool) -> None:
    if run.info.crashed:
        raise RunError(f"A judge crashed ({', '.join(run.info.crashed)}), so samples are unscored. The notes say more.")
    readable = [sample for sample in run.samples if sample.output_hash]
    if not any(sample.target is not None or sample.preservation is not None for sample in readable):
        raise RunError("No readable output got a verdict.")
    # The table's Unscored counts only joints, and a sample can fail on its words while its edit is unscored.
    labels = {"unscored": "with a verdict unscored", "missing": "missing", "unreadable": "unreadable"}
    short = [
        f"{count:,} {labels[status]}" for status, count in run.summary.statuses.items() if count and status in labels
    ]
    if strict and short:
        raise RunError(f"--strict: {', '.join(short)}.")


def print_forecast(forecast: Forecast, as_json: bool, strict: bool) -> None:
    if as_json:
        judgments = {"calls": forecast.judgments.calls, "cost_usd": forecast.judgments.cost}
        sys.stdout.write(pretty_json(vars(forecast) | {"judgments": judgments}).decode())
    else:
        out.print(_forecast_table(forecast))
    if strict and forecast.readable < forecast.samples:
        raise RunError(f"--strict: {forecast.samples - forecast.readable:,} missing or unreadable.")


def _forecast_table(forecast: Forecast) -> Table:
    measure = ", ".join(f"{role} {count:,}" for role, count in forecast.measurements.items()) or "nothing new"
    low, high = forecast.seconds
    lines = [
        ("Samples", f"{forecast.samples:,}, with {counted(forecast.readable, 'readable output')}"),
        *(("Files", note) for note in forecast.notes),
        ("Download", ", ".join(f"{name} ({decimal(size)})" for name, size in forecast.downloads) or "nothing"),
        ("Measure", f"{measure}; {forecast.stored:,} already stored"),
        ("Time", "under a minute" if high < 60 else f"roughly {math.ceil(low / 60)} to {math.ceil(high / 60)} minutes"),
        ("Judge", forecast.judgments.describe()),
    ]
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold")
    table.add_column(overflow="fold")
    for label, text in lines:
        table.add_row(label, visible(text))
    return table
