"""The `sebench` command."""

import os
import sys
from itertools import groupby
from typing import Any

import typer
from typer.core import TyperGroup

from sebench.cli import audit, cache, check, compare, data, models, report, score, show, verify
from sebench.errors import SebenchError


class Overview(TyperGroup):
    """`sebench --help`, drawn plainly: importing typer's rich formatter takes longer than all else in it."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        self.format_usage(ctx, formatter)
        self.format_help_text(ctx, formatter)
        for panel, commands in groupby(self.commands.items(), key=lambda pair: getattr(pair[1], "rich_help_panel", "")):
            with formatter.section(typer.style(panel, bold=True)):
                formatter.write_dl([(name.ljust(8), command.help or "") for name, command in commands])
        with formatter.section(typer.style("Options", bold=True)):
            options = self.get_params(ctx)
            formatter.write_dl([(", ".join(sorted(one.opts, key=len)), getattr(one, "help", "")) for one in options])
        self.format_epilog(ctx, formatter)


app = typer.Typer(
    cls=Overview,
    help="Score speech editing on SpeechEditBench: was the edit made, and were the words kept?",
    epilog="Start with `sebench demo`. `sebench COMMAND --help` lists a command's options.",
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, and with them API keys
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (score.score, check.check, score.demo, score.inputs, score.baseline):
    app.command(rich_help_panel="Score")(command)
for reader in (report.report, show.show, compare.compare):
    app.command(rich_help_panel="Read a run")(reader)
for checker in (verify.verify, audit.audit):
    app.command(rich_help_panel="Check a run")(checker)
for name, group in (("data", data), ("models", models), ("cache", cache)):
    app.add_typer(group.app, name=name, rich_help_panel="Fetch and carry")

_INTERRUPTED = 130


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"sebench {version('sebench')}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def _options(
    context: typer.Context,
    _: bool = typer.Option(False, "--version", callback=_print_version, is_eager=True, help="Print the version."),
) -> None:
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


def main() -> None:
    # Each worker has a core of its own, so libraries must not start pools too.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = "1"
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except SebenchError as error:
        _leave(str(error), error.exit_code)
    except OSError as error:
        _leave(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.", 1)
    except MemoryError:
        _leave("Out of memory. Close other programs or lower --jobs; the same command resumes.", 1)
    except SystemExit as stop:
        if stop.code == _INTERRUPTED:
            _leave("Stopped. What was measured and judged is stored, so the same command resumes.", _INTERRUPTED)
        raise


def _leave(message: str, code: int) -> None:
    from sebench.cli.console import say

    say(message, style="red" if code != _INTERRUPTED else "")
    sys.stdout.flush()
    # A normal exit would wait for workers that are inside a model. All that is stored is already safe.
    os._exit(code)
