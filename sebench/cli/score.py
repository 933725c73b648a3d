"""`sebench score` and `sebench baseline`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from sebench.cli import options

_RESULTS = "Results"

Out = Annotated[Path | None, Option(help="The run folder. Default: results/<name>.", rich_help_panel=_RESULTS)]
Name = Annotated[str | None, Option("--name", "--model-name", help="The system's name.", rich_help_panel=_RESULTS)]
Rules = Annotated[Literal["corrected", "official"], Option(help="Which verdicts lead.", rich_help_panel=_RESULTS)]
Diagnostics = Annotated[
    bool, Option("--diagnostics", help="Also voice similarity, UTMOS, STOI and PESQ.", rich_help_panel=_RESULTS)
]
Json = Annotated[bool, Option("--json", help="Print summary.json, not the table.", rich_help_panel=_RESULTS)]
Strict = Annotated[
    bool, Option("--strict", help="Exit 1 on a missing, unreadable or unscored sample.", rich_help_panel=_RESULTS)
]
DryRun = Annotated[
    bool, Option("--dry-run", help="Check the files, and say what would be fetched, measured and spent.")
]


def score(
    outputs: Annotated[Path | None, Argument(help="A folder of edited audio, named by sample id.")] = None,
    output_root: Annotated[
        Path | None, Option("--output-root", "--output-dir", help="OUTPUTS, as the official evaluator spells it.")
    ] = None,
    lang: options.Lang = None,
    task: options.Tasks = None,
    without: options.Without = None,
    limit: options.Limit = None,
    samples: options.SamplesFile = None,
    data: options.Data = None,
    profile: options.ProfileName = "laptop",
    models: options.Models = None,
    judge: options.Judge = None,
    judge_url: options.JudgeUrl = None,
    judge_jobs: options.JudgeJobs = None,
    live: options.Live = False,
    replay: options.Replay = None,
    out: Out = None,
    name: Name = None,
    rules: Rules = "corrected",
    diagnostics: Diagnostics = False,
    as_json: Json = False,
    strict: Strict = False,
    dry_run: DryRun = False,
    offline: options.Offline = False,
    jobs: options.Jobs = None,
) -> None:
    """Score one system's edited audio, print the table and write a run folder."""
    given = dict(locals())
    del given["outputs"], given["output_root"]
    if (outputs is None) == (output_root is None):
        raise typer.BadParameter("name one folder of outputs, as in `sebench score outputs/`.", param_hint="OUTPUTS")
    _run(outputs or output_root, **given)


def baseline(
    lang: options.Lang = None,
    task: options.Tasks = None,
    without: options.Without = None,
    limit: options.Limit = None,
    samples: options.SamplesFile = None,
    data: options.Data = None,
    profile: options.ProfileName = "laptop",
    models: options.Models = None,
    judge: options.Judge = None,
    judge_url: options.JudgeUrl = None,
    judge_jobs: options.JudgeJobs = None,
    live: options.Live = False,
    replay: options.Replay = None,
    out: Out = None,
    name: Name = None,
    rules: Rules = "corrected",
    diagnostics: Diagnostics = False,
    as_json: Json = False,
    strict: Strict = False,
    dry_run: DryRun = False,
    offline: options.Offline = False,
    jobs: options.Jobs = None,
) -> None:
    """Score the unedited sources: what doing nothing earns, and the ceiling on preservation."""
    _run(None, **locals())


def _run(outputs: Path | None, *, as_json: bool, strict: bool, dry_run: bool, **given: Any) -> None:
    from sebench import api
    from sebench.cli import outcome
    from sebench.cli.console import TerminalProgress, consent_prompt

    given["progress"] = TerminalProgress()
    if dry_run:
        outcome.print_forecast(api.dry_run(outputs, **given), as_json, strict)
        return
    given["confirm"] = consent_prompt()
    run = api.score(outputs, **given) if outputs else api.baseline(**given)
    outcome.print_run(run, as_json)
    outcome.check_run(run, strict)
