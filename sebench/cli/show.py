"""`sebench show`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from sebench.cli import options

_CAUSES = "edit, words, both, missing, unreadable, unscored, dropped, passed; or differ, between the rule sets."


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
    from rich.text import Text

    from sebench.cli import console
    from sebench.report import saving, search
    from sebench.report.explanation import explain
    from sebench.report.layout import Paragraph
    from sebench.report.sample_terminal import DEFAULT_LIMIT, print_samples
    from sebench.run.folder import load_run

    run = load_run(folder)
    rules = rules or run.info.rules
    found = search.find_samples(run, rules, sample_id, task, lang, cause, near)
    if limit is None:
        limit = DEFAULT_LIMIT if kind == "text" else 0
    shown = found[: limit or None] if near else search.spread(found, limit or len(found))
    explanations = (explain(sample, entry, rules) for sample, entry in shown)
    if kind == "text":
        print_samples(console.out, run, explanations, in_full=sample_id is not None)
        if sample_id is None:
            console.out.print(Paragraph(Text(search.tally(run, rules, found, len(shown), near, bool(cause)))))
    else:
        from sebench.report.exports import export_samples

        saving.deliver(export_samples(explanations, run.summary.signature, kind), None)
