"""Score SpeechEditBench outputs on a laptop. docs/api.md describes the names exported here."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from sebench.errors import SebenchError

# onnxruntime, and the copy of it inside sherpa-onnx, otherwise report to Microsoft from the moment they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from sebench.api import baseline, dry_run, inputs, score, verify_run
    from sebench.audit.api import audit_answers, audit_page
    from sebench.report.api import compare, report_runs, show_samples
    from sebench.report.comparison.tables import report_comparison
    from sebench.report.frames import rates_frame, samples_frame
    from sebench.run.folder import load_run
    from sebench.run.records import Run, SampleResult
    from sebench.run.scorer import Scorer

__all__ = [
    "Run",
    "SampleResult",
    "Scorer",
    "SebenchError",
    "audit_answers",
    "audit_page",
    "baseline",
    "compare",
    "dry_run",
    "inputs",
    "load_run",
    "rates_frame",
    "report_comparison",
    "report_runs",
    "samples_frame",
    "score",
    "show_samples",
    "verify_run",
]

# Imported on first use, so that `sebench --help` loads none of them.
_MODULES = {
    "api": ("baseline", "dry_run", "inputs", "score", "verify_run"),
    "audit.api": ("audit_answers", "audit_page"),
    "report.api": ("compare", "report_runs", "show_samples"),
    "report.comparison.tables": ("report_comparison",),
    "report.frames": ("rates_frame", "samples_frame"),
    "run.folder": ("load_run",),
    "run.records": ("Run", "SampleResult"),
    "run.scorer": ("Scorer",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"sebench.{module}"), name)
        raise AttributeError(f"module 'sebench' has no attribute {name!r}")
