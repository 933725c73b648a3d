"""`sebench audit`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

from sebench.cli import options

_DRAWING, _READING = "Drawing a page", "Reading answers"
_MOST_SAMPLES = 1000  # beyond this a browser struggles with the page, and a listener long before


def audit(
    run: Annotated[Path, Argument(help="The run folder.")],
    more_answers: Annotated[list[Path] | None, Argument(metavar="FILE", hidden=True)] = None,
    size: Annotated[
        int, Option(min=1, max=_MOST_SAMPLES, metavar="N", help="Samples to draw, in all.", rich_help_panel=_DRAWING)
    ] = 80,
    seed: Annotated[int, Option(help="The same seed draws the same samples.", rich_help_panel=_DRAWING)] = 0,
    out: Annotated[Path | None, Option(help="The page. Default: audit.html.", rich_help_panel=_DRAWING)] = None,
    answers: Annotated[
        list[Path] | None,
        Option(metavar="FILE...", help="Saved answers, one file for each listener.", rich_help_panel=_READING),
    ] = None,
    rules: Annotated[
        Literal["corrected", "official"] | None,
        Option(help="Whose verdicts to check. Default: those that lead the run.", rich_help_panel=_READING),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the agreement as JSON.", rich_help_panel=_READING)] = False,
    task: options.Tasks = None,
    lang: options.Lang = None,
) -> None:
    """Check the judges by listening: draw a blind page, then read the saved answers back."""
    import shlex

    from sebench.audit.api import audit_answers, audit_page
    from sebench.audit.terminal import agreement_report
    from sebench.cli import console
    from sebench.phrases import counted
    from sebench.report.formats.table import format_of
    from sebench.run.folder import pretty_json

    if not answers and (more_answers or rules or as_json):
        raise BadParameter("--rules, --json and answer files go with --answers.")
    if answers and out:
        raise BadParameter("with --answers no page is written.", param_hint="--out")
    if out and format_of(out) != "html":
        raise BadParameter("give a name that ends in .html.", param_hint="--out")
    if answers:
        found = audit_answers(run, [*answers, *(more_answers or ())], rules=rules, task=task, lang=lang)
        if as_json:
            console.print_text(pretty_json(found).decode())
        else:
            console.out.print(agreement_report(found), crop=False)
        return
    out = out or Path("audit.html")
    drawn = audit_page(run, out, size=size, seed=seed, task=task, lang=lang, progress=console.TerminalProgress())
    console.say(f"Wrote {out}: {counted(len(drawn), 'sample')}, with no verdict or system name in it.")
    console.say(
        f"Listeners open it and save their answers. Then: sebench audit {shlex.quote(str(run))} --answers FILE..."
    )
