"""`sebench show`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from sebench.cli import options
from sebench.cli.report import deliver

_DEFAULT_LIMIT = 10
_CAUSES = (
    "edit, words, both, voice, pace, pitch, sound, missing, unreadable, unscored, dropped, passed; "
    "imprecise, where only the joint passes; or differ, between the rule sets."
)


def show(
    folder: Annotated[Path, Argument(metavar="RUN", help="A folder that `sebench score` wrote.")],
    sample_id: Annotated[
        str | None, Argument(metavar="[ID]", help="One sample; the start of its id is enough. Default: the failures.")
    ] = None,
    task: options.Tasks = None,
    lang: options.Lang = None,
    cause: Annotated[
        list[str] | None, Option("--cause", metavar="NAMES", help=_CAUSES, rich_help_panel="Selection")
    ] = None,
    near: Annotated[
        bool, Option("--near", "--near-misses", help="Near misses, nearest first.", rich_help_panel="Selection")
    ] = False,
    limit: Annotated[
        int | None,
        Option("--limit", min=0, metavar="N", help="How many; 0 is all. Default: 10, and all for csv and json."),
    ] = None,
    rules: Annotated[
        Literal["corrected", "official"] | None,
        Option("--rules", case_sensitive=False, help="Which verdicts lead. Default: those the run was scored with."),
    ] = None,
    kind: Annotated[Literal["text", "csv", "json"], Option("--format", case_sensitive=False)] = "text",
) -> None:
    """Why samples failed: the words expected and heard, and each measure against its threshold."""
    from sebench.report.api import show_samples

    if limit is None:
        limit = _DEFAULT_LIMIT if kind == "text" else 0
    shown = show_samples(folder, sample_id, task=task, lang=lang, cause=cause, near=near, limit=limit, rules=rules)
    deliver(shown, "table" if kind == "text" else kind, None)
