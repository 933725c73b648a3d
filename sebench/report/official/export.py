"""The folders, the result file of each task, and the aggregate over them."""

import re
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any

from sebench.benchmarks.samples import Task
from sebench.errors import SebenchError
from sebench.report.formats.records import json_text
from sebench.report.formats.saving import save
from sebench.report.official.details import detail_row
from sebench.report.official.summary import BREAKDOWNS, Output, task_summary
from sebench.run.records import OFFICIAL_LABEL, Run

EVALUATOR = f"sebench ({OFFICIAL_LABEL})"
TOP_ERRORS = 3
_LISTS_MISSING = ("speaker_editing", "prosody_editing", "acoustic_editing", "compositional_editing")


def export_official(run: Run, root: Path) -> Path:
    """Returns the system's folder under `root`. The official evaluator's own results are never replaced."""
    model, eval_set = _slug(run.info.name), _eval_set(run)
    run_id = datetime.fromisoformat(run.info.started).astimezone().strftime("%Y%m%d_%H%M%S")
    version = run.summary.setup.dataset.removeprefix("speecheditbench-")
    names = {"model_name": model, "eval_set": eval_set, "dataset_version": version, "evaluator_version": EVALUATOR}
    files: dict[Path, str] = {}
    entries: dict[Task, dict[str, Any]] = {}

    def add_aggregate(folder: Path, tasks: list[Task]) -> None:
        text = json_text(_aggregate(run, run_id, model, {task: entries[task] for task in tasks}))
        files[folder / "runs" / f"{run_id}_aggregate_summary.json"] = files[folder / "aggregate_summary.json"] = text

    if not (known := [task for task in run.summary.tasks if task in BREAKDOWNS]):
        raise SebenchError("The official evaluator has none of this run's tasks. Choose another --format.")
    for task in known:
        folder, result = root / model / task / eval_set, _result(run, task, names)
        kept, latest = folder / "runs" / f"{run_id}.json", folder / "latest.json"
        files[kept] = files[latest] = json_text(result)
        entries[task] = {"status": "ok", **names, "summary": result["summary"], "error_stats": _error_stats(result)}
        entries[task] |= {"result_file": str(kept), "latest_file": str(latest), "validation_errors": []}
        if not result["details"]:
            entries[task]["validation_errors"] = ["the task has no output"]
        add_aggregate(folder, [task])
    if len(entries) > 1:
        add_aggregate(root / model / "aggregate" / "mixed", list(entries))
    for path in files:
        if path.is_file() and EVALUATOR.encode() not in path.read_bytes():
            raise SebenchError(f"{path} was not written by sebench, so nothing was replaced. Choose another --out.")
    for path, text in files.items():
        save(text.encode(), path)
    return root / model


def _result(run: Run, task: Task, names: dict[str, str]) -> dict[str, Any]:
    rows = [row for row in zip(run.samples, run.dataset, strict=True) if row[0].task == task]
    found = [row for row in rows if row[0].status != "missing"]
    outputs = [Output(row, detail_row(*row, run.info.files.get(row[0].key))) for row in found]
    samples_file = str(Path(run.info.data) / task / "samples.jsonl")
    result: dict[str, Any] = {
        "summary": task_summary(task, outputs, len(rows)),
        "details": [output.detail for output in outputs],
        "metadata": {**names, "task_id": task, "samples_file": samples_file, "signature": run.summary.signature},
    }
    if task in _LISTS_MISSING:
        result["missing_outputs"] = [sample.sample_id for sample, _ in rows if sample.status == "missing"]
    return result


def _error_stats(result: dict[str, Any]) -> dict[str, Any]:
    errors = Counter(detail["error"] for detail in result["details"] if detail.get("error"))
    top = [{"message": message, "count": count} for message, count in errors.most_common(TOP_ERRORS)]
    return {"error_count": errors.total(), "top_errors": top}


def _aggregate(run: Run, run_id: str, model: str, entries: dict[Task, dict[str, Any]]) -> dict[str, Any]:
    invalid = {task: entry["validation_errors"] for task, entry in entries.items() if entry["validation_errors"]}
    return {
        "run_id": run_id,
        "result_layout": "model_task_eval_set_latest_runs",
        "selected_tasks": list(entries),
        "model_name": model,
        "eval_sets": {task: entry["eval_set"] for task, entry in entries.items()},
        "tasks": entries,
        "skipped": {},
        "validation_errors": invalid,
        "evaluator_version": EVALUATOR,
        "status": "failed" if invalid else "ok",
        "failed_status_tasks": {},
        "dataset_versions": {task: entry["dataset_version"] for task, entry in entries.items()},
        "signature": run.summary.signature,
    }


def _eval_set(run: Run) -> str:
    """`full` unless the selection leaves out rows of the tasks that it takes."""
    narrowing = [
        part for part in run.summary.setup.selection.split(";") if part != "all" and not part.startswith("task=")
    ]
    return _slug("_".join(narrowing)) if narrowing else "full"


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_") or "default"
