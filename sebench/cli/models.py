"""`sebench models`: fetch, list and check the judges' files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sebench.cli import options

if TYPE_CHECKING:
    from sebench.run.answers import Answers

app = typer.Typer(help="Fetch, list and check the judges' models.", no_args_is_help=True)

Roles = Annotated[list[str] | None, typer.Argument(help="Such as asr-en or speaker. Default: all that scoring needs.")]
Diagnostics = Annotated[bool, typer.Option("--diagnostics", help="Also the judges that only diagnostics need.")]


@app.command()
@options.shared("profile", "models", "offline")
def pull(
    roles: Roles = None,
    to: Annotated[
        Path | None, typer.Option(help="Also copy them to this folder, to carry and pass as --models.")
    ] = None,
    diagnostics: Diagnostics = False,
    **given: Any,
) -> None:
    """Download the models. A download that was cut off resumes."""
    from sebench.cli.console import out
    from sebench.errors import RunError
    from sebench.models.profiles import choose_roles

    files = _answers(given).files
    failures: dict[str, str] = {}  # by weights, so that two roles on one model give one message
    for role in files.with_used(choose_roles(roles, diagnostics)):
        chosen = files.of(role)
        if not chosen.card.repo or chosen.digest in failures:
            continue
        try:
            folder = files.carry(role, to) if to else files.model(role).folder
            out.print(f"{role}: {chosen.name} in {folder}", soft_wrap=True)
        except RunError as error:
            failures[chosen.digest] = f"{role}: {error}"
    if failures:
        raise RunError("\n".join(failures.values()))


@app.command("list")
@options.shared("profile", "models")
def list_(**given: Any) -> None:
    """Show each role's judge, and whether its files are here. Downloads nothing."""
    from rich.table import Table

    from sebench.cli.console import out
    from sebench.judges.table import ROLES

    answers, table = _answers(given), Table(box=None, pad_edge=False)
    for heading in ("Role", "Judge", "Files", "Licence"):
        table.add_column(heading, overflow="fold")
    for role in ROLES:
        table.add_row(
            role, answers.local.identity(role), answers.files.whereabouts(role), answers.files.of(role).licence
        )
    out.print(table)


@app.command()
@options.shared("profile", "models", "offline")
def check(roles: Roles = None, diagnostics: Diagnostics = False, **given: Any) -> None:
    """Hash every file anew, load each judge, and run it on bundled clips with known answers."""
    from sebench.cli.console import out
    from sebench.errors import RunError
    from sebench.models.profiles import choose_roles
    from sebench.run.self_check import DemoExamples

    answers = _answers(given, rehash=True)
    examples, failed = DemoExamples(answers), []
    for role in answers.files.with_used(choose_roles(roles, diagnostics)):
        passed, finding = examples.check(role)
        identity = answers.local.identity(role)
        out.print(f"{'ok' if passed else 'FAILED':6}  {role:9}  {identity}  {finding}", soft_wrap=True)
        if not passed:
            failed.append(role)
    if failed:
        raise RunError(f"These judges failed the check: {', '.join(failed)}.")


def _answers(given: dict[str, Any], rehash: bool = False) -> Answers:
    from sebench.options import Options
    from sebench.run.answers import Answers
    from sebench.store.measurements import MemoryStore

    return Answers(Options(**given), MemoryStore(), rehash)
