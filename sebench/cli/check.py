"""`sebench check`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from sebench.cli.options import shared
from sebench.options import LANGUAGE_MODEL

_EDIT = "What was asked (with none, that nothing change)"


def _column(metavar: str, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help, rich_help_panel=_EDIT)


@shared("profile", "models", "offline", *LANGUAGE_MODEL, "replay", "diagnostics")
def check(
    context: typer.Context,
    source: Annotated[Path, Argument(help="The audio before the edit.", exists=True, dir_okay=False)],
    output: Annotated[Path, Argument(help="The audio after it.", exists=True, dir_okay=False)],
    text: Annotated[str | None, _column("TEXT", "What the source says. Default: the recogniser's reading.")] = None,
    target_text: Annotated[str | None, _column("TEXT", "What the output should say.")] = None,
    language: Annotated[
        str | None, _column("en|zh", "Default: from the text or speech.", "--language", "--lang")
    ] = None,
    speed: Annotated[str | None, _column("FACTOR", "Such as 1.3; or faster, slower.")] = None,
    pitch: Annotated[str | None, _column("SEMITONES", "Such as -2; or higher, lower.")] = None,
    volume: Annotated[str | None, _column("DB", "Such as 6; or louder, quieter.")] = None,
    stress: Annotated[list[str] | None, _column("WORD", "The word to stress.")] = None,
    voice: Annotated[str | None, _column("FILE", "Audio of the voice to take.")] = None,
    emotion: Annotated[str | None, _column("LABEL", "Such as happy, or a label of your own.")] = None,
    emotion_description: Annotated[str | None, _column("TEXT", "What your own label means.")] = None,
    style: Annotated[str | None, _column("LABEL", "Such as intimate, or a label of your own.")] = None,
    style_description: Annotated[str | None, _column("TEXT", "What your own label means.")] = None,
    add: Annotated[list[str] | None, _column("EVENT", "breath, laugh, cough or sigh.")] = None,
    remove: Annotated[list[str] | None, _column("EVENT", "An event, noise or reverb.")] = None,
    room: Annotated[str | None, _column("RT60", "In seconds; or bathroom, small_room, large_hall.")] = None,
    background: Annotated[str | None, _column("KIND", "outdoor, crowd or music.")] = None,
    id: Annotated[str | None, _column("NAME", "Default: the source's file name.", "--id")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the line of samples.jsonl.")] = False,
    **options: Any,
) -> None:
    """Judge one pair. Exits 0 only if the edit is precise."""
    import msgspec

    from sebench.benchmarks.table.columns import COLUMNS
    from sebench.cli import console
    from sebench.run.scorer import Scorer

    asked = {name: value for name, value in context.params.items() if name in COLUMNS and value}
    row = {name: ",".join(value) if isinstance(value, list | tuple) else value for name, value in asked.items()}
    scorer = Scorer(**options)
    result, dataset = scorer.judge_with_row(row, source, output, voice, None, None)
    if as_json:
        print(msgspec.json.encode(result).decode())
    else:
        from sebench.report.samples.explanation import explain
        from sebench.report.samples.terminal import sample_text

        console.out.print(sample_text(explain(result, dataset)), crop=False)
    if "text_from" in dataset.row:
        console.say("No --text was given, so the source's words are the recogniser's reading of it.")
    for note in scorer.notes:
        console.say(note)
    raise typer.Exit(0 if result.precise else 1)
