"""`sebench models`: fetch, list and check the judges' files."""

from pathlib import Path
from typing import Annotated

import typer

from sebench.cli import options

app = typer.Typer(help="Fetch, list and check the judges' models.", no_args_is_help=True)

Roles = Annotated[list[str] | None, typer.Argument(help="Such as asr-en or speaker. Default: all that scoring needs.")]
Diagnostics = Annotated[bool, typer.Option("--diagnostics", help="Also the judges that only diagnostics need.")]


@app.command()
def pull(
    roles: Roles = None,
    to: Annotated[
        Path | None, typer.Option(help="Also copy them to this folder, to carry and pass as --models.")
    ] = None,
    profile: options.ProfileName = "laptop",
    models: options.Models = None,
    diagnostics: Diagnostics = False,
    offline: options.Offline = False,
) -> None:
    """Download the models. A download that was cut off resumes."""
    from sebench.catalog.profiles import choose_roles, load_profile
    from sebench.catalog.shelf import Shelf
    from sebench.cli.console import TerminalProgress, out
    from sebench.errors import RunError

    shelf = Shelf(load_profile(profile), models, offline, TerminalProgress())
    failures: dict[str, str] = {}  # by weights, so that two roles on one model give one message
    for role in choose_roles(roles, diagnostics):
        entry = shelf.entry(role)
        if not entry.card.repo or entry.digest in failures:
            continue
        try:
            folder = shelf.carry(role, to) if to else shelf.model(role).folder
            out.print(f"{role}: {entry.name} in {folder}", soft_wrap=True)
        except RunError as error:
            failures[entry.digest] = f"{role}: {error}"
    if failures:
        raise RunError("\n".join(failures.values()))


@app.command("list")
def list_(profile: options.ProfileName = "laptop", models: options.Models = None) -> None:
    """Show each role's judge, and whether its files are here. Downloads nothing."""
    from rich.table import Table

    from sebench.catalog.profiles import ROLES, load_profile
    from sebench.cli.console import TerminalProgress, out
    from sebench.judges.panel import Panel

    panel = Panel(load_profile(profile), models, offline=True, progress=TerminalProgress())
    table = Table(box=None, pad_edge=False)
    for heading in ("Role", "Judge", "Files", "Licence"):
        table.add_column(heading, overflow="fold")
    for role in ROLES:
        entry = panel.shelf.entry(role)
        table.add_row(role, panel.identity(role), panel.shelf.whereabouts(role), entry.licence)
    out.print(table)


@app.command()
def check(
    roles: Roles = None,
    profile: options.ProfileName = "laptop",
    models: options.Models = None,
    diagnostics: Diagnostics = False,
    offline: options.Offline = False,
) -> None:
    """Hash every file anew, load each judge, and run it on bundled clips with known answers."""
    from sebench.catalog.profiles import choose_roles, load_profile
    from sebench.cli.console import TerminalProgress, out
    from sebench.errors import RunError
    from sebench.judges.panel import Panel
    from sebench.run.checkup import Checkup

    panel = Panel(load_profile(profile), models, offline, TerminalProgress(), rehash=True)
    checkup, failed = Checkup(panel), []
    for role in choose_roles(roles, diagnostics):
        passed, finding = checkup.examine(role)
        out.print(f"{'ok' if passed else 'FAILED':6}  {role:8}  {panel.identity(role)}  {finding}", soft_wrap=True)
        if not passed:
            failed.append(role)
    if failed:
        raise RunError(f"These judges failed the check: {', '.join(failed)}.")
