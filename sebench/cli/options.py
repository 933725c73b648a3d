"""Options that several commands share, each declared once."""

from collections.abc import Callable
from functools import partial, wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from sebench.options import Options, Rules

RESULTS = "Results"
_selection = partial(Option, rich_help_panel="Selection")
_judges = partial(Option, rich_help_panel="Judges")
_llm = partial(Option, rich_help_panel="Language-model judge (emotion, style, paralinguistic)")
_results = partial(Option, rich_help_panel=RESULTS)

Lang = Annotated[str | None, _selection("--lang", metavar="en|zh", help="One language only.")]
Tasks = Annotated[list[str] | None, _selection("--task", metavar="NAMES", help="Such as content,prosody; or all.")]

_BY_NAME = {
    "lang": Lang,
    "task": Tasks,
    "without": Annotated[list[str] | None, _selection(metavar="NAMES", help="Leave out rows that need this edit.")],
    "limit": Annotated[int | None, _selection(metavar="N", help="A fixed, stratified N per task and language.")],
    "samples": Annotated[Path | None, _selection("--samples", "--samples-file", help="Your table: CSV, TSV or JSONL.")],
    "data": Annotated[Path | None, _selection(help="The dataset's folder. Default: the v1.1 release, downloaded.")],
    "profile": Annotated[str | None, _judges(metavar="NAME|FILE", help="Which judges measure. Default: laptop.")],
    "models": Annotated[Path | None, _judges(help="DIR/<role>/ replaces the hub's files for that role.")],
    "offline": Annotated[bool, Option("--offline", help="Open no network connection.")],
    "jobs": Annotated[int | None, Option("--jobs", "-j", min=1, metavar="N", help="Threads. Default: one per core.")],
    "judge": Annotated[
        str | None,
        _llm("--judge", metavar="MODEL", help="Default: gemini-3.8-flash. Or builtin: emotion alone, on this machine."),
    ],
    "judge_url": Annotated[str | None, _llm(metavar="URL", help="An OpenAI-compatible server.")],
    "judge_jobs": Annotated[int | None, _llm(metavar="N", min=1, help="Calls at once. Default: 8.")],
    "live": Annotated[bool, _llm("--live", help="Upload audio to the judge without asking.")],
    "replay": Annotated[str | None, _llm(metavar="FILE|URL", help="Use these stored judgments.")],
    "out": Annotated[Path | None, _results(help="The run folder. Default: results/<name>.")],
    "name": Annotated[str | None, _results("--name", "--model-name", help="The system's name.")],
    "rules": Annotated[Rules, _results(help="Which verdicts lead.")],
    "diagnostics": Annotated[bool, _results("--diagnostics", help="Also UTMOS, STOI and PESQ.")],
}

Command = Callable[..., None]


def shared(*names: str) -> Callable[[Command], Command]:
    """Give a command these fields of `Options`, and the terminal's `progress` and `confirm`, as `**options`."""

    def extend(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            from sebench.cli.console import TerminalProgress, consent_prompt

            command(**given, progress=TerminalProgress(), confirm=consent_prompt())

        *parameters, _ = signature(command).parameters.values()
        for name in names:
            default, annotation = getattr(Options, name), _BY_NAME[name]
            parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation))
        run.__dict__["__signature__"] = Signature(parameters)  # from which typer reads them
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return extend
