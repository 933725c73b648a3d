"""Options that several commands share, each declared once."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

from typer import Option

from sebench.options import Options, Rules

_SELECTION, _JUDGES = "Selection", "Judges"

Lang = Annotated[str | None, Option("--lang", metavar="en|zh", help="One language only.", rich_help_panel=_SELECTION)]
Tasks = Annotated[
    list[str] | None,
    Option("--task", metavar="NAMES", help="Tasks, such as content,prosody; or all.", rich_help_panel=_SELECTION),
]
Without = Annotated[
    list[str] | None,
    Option("--without", metavar="NAMES", help="Leave out every row that needs this edit.", rich_help_panel=_SELECTION),
]
Limit = Annotated[
    int | None,
    Option("--limit", metavar="N", help="A fixed, stratified N per task and language.", rich_help_panel=_SELECTION),
]
SamplesFile = Annotated[
    Path | None,
    Option("--samples", "--samples-file", help="Take the rows from this JSONL file.", rich_help_panel=_SELECTION),
]
Data = Annotated[
    Path | None,
    Option("--data", help="The dataset's folder. Default: the v1.1 release, downloaded.", rich_help_panel=_SELECTION),
]
ProfileName = Annotated[
    str | None, Option("--profile", metavar="laptop|paper|FILE", help="Which judges measure.", rich_help_panel=_JUDGES)
]
Models = Annotated[
    Path | None,
    Option("--models", help="DIR/<role>/ replaces the hub's files for that role.", rich_help_panel=_JUDGES),
]
Offline = Annotated[bool, Option("--offline", help="Open no network connection.")]
Jobs = Annotated[int | None, Option("--jobs", "-j", min=1, metavar="N", help="Threads. Default: one per core.")]

_LANGUAGE_MODEL = "Language-model judge (emotion, style, paralinguistic)"

Judge = Annotated[
    str | None,
    Option("--judge", metavar="MODEL", help="Default: gemini-3.8-flash.", rich_help_panel=_LANGUAGE_MODEL),
]
JudgeUrl = Annotated[
    str | None,
    Option("--judge-url", metavar="URL", help="An OpenAI-compatible server.", rich_help_panel=_LANGUAGE_MODEL),
]
JudgeJobs = Annotated[
    int | None,
    Option("--judge-jobs", metavar="N", min=1, help="Calls at once. Default: 8.", rich_help_panel=_LANGUAGE_MODEL),
]
Live = Annotated[
    bool, Option("--live", help="Upload audio to the judge without asking.", rich_help_panel=_LANGUAGE_MODEL)
]
Replay = Annotated[
    str | None,
    Option("--replay", metavar="FILE|URL", help="Use these stored judgments.", rich_help_panel=_LANGUAGE_MODEL),
]

RESULTS = "Results"

Out = Annotated[Path | None, Option(help="The run folder. Default: results/<name>.", rich_help_panel=RESULTS)]
Name = Annotated[str | None, Option("--name", "--model-name", help="The system's name.", rich_help_panel=RESULTS)]
LeadingRules = Annotated[Rules, Option(help="Which verdicts lead.", rich_help_panel=RESULTS)]
Diagnostics = Annotated[bool, Option("--diagnostics", help="Also UTMOS, STOI and PESQ.", rich_help_panel=RESULTS)]

_BY_NAME = {
    "lang": Lang,
    "task": Tasks,
    "without": Without,
    "limit": Limit,
    "samples": SamplesFile,
    "data": Data,
    "profile": ProfileName,
    "models": Models,
    "offline": Offline,
    "jobs": Jobs,
    "judge": Judge,
    "judge_url": JudgeUrl,
    "judge_jobs": JudgeJobs,
    "live": Live,
    "replay": Replay,
    "out": Out,
    "name": Name,
    "rules": LeadingRules,
    "diagnostics": Diagnostics,
}

Command = TypeVar("Command", bound=Callable[..., None])


def shared(*names: str) -> Callable[[Command], Command]:
    """Give a command these fields of `Options`, which reach it as `**options`. typer reads them from its signature."""

    def extend(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        added = [
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=getattr(Options, name), annotation=_BY_NAME[name]
            )
            for name in names
        ]
        command.__dict__["__signature__"] = inspect.Signature([*own, *added])
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
        return command

    return extend
