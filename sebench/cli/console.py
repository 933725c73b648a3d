"""Results go to stdout; progress and messages go to stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import TYPE_CHECKING

import typer
from rich import progress as bars
from rich.console import Console
from rich.filesize import decimal
from rich.text import Text

from sebench.phrases import visible
from sebench.progress import Advance, Progress, Unit

if TYPE_CHECKING:
    from sebench.judges.llm.notes import Plan

# Users' text must never be read as markup or emoji codes.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)


def say(message: str, style: str = "") -> None:
    """Messages quote file names, which may hold control characters."""
    err.print("\n".join(map(visible, message.split("\n"))), style=style, soft_wrap=True)


def print_text(text: str) -> None:
    """As UTF-8 and with its own line ends, whatever the system."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def consent_prompt() -> Callable[[Plan], bool] | None:
    """None when nobody is there to answer."""

    def ask(plan: Plan) -> bool:
        say(plan.describe())
        return typer.confirm("Upload the audio and make these calls?", default=False, err=True)

    return ask if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty() else None


class _Done(bars.ProgressColumn):
    def render(self, task: bars.Task) -> Text:
        show = decimal if task.fields["unit"] == "bytes" else "{:,}".format
        return Text("" if task.total is None else f"{show(int(task.completed))}/{show(int(task.total))}")


class TerminalProgress(Progress):
    def __init__(self) -> None:
        name = bars.TextColumn("{task.description}", markup=False)
        columns = name, bars.BarColumn(), _Done(), bars.TimeRemainingColumn()
        self._bars = bars.Progress(*columns, console=err, transient=True, refresh_per_second=4, redirect_stdout=False)
        self._lock = Lock()

    @contextmanager
    def step(self, description: str, total: int | None = None, unit: Unit = "items") -> Iterator[Advance]:
        if not err.is_terminal:
            self.note(f"{description}...")
            yield lambda _amount: None
            return
        with self._lock:
            self._bars.start()
            task = self._bars.add_task(description, total=total, unit=unit)
        try:
            yield lambda amount: self._bars.advance(task, amount)
        finally:
            with self._lock:
                self._bars.remove_task(task)
                if not self._bars.tasks:
                    self._bars.stop()

    def note(self, message: str) -> None:
        say(message)
