"""Score SpeechEditBench outputs on a laptop. docs/api.md describes the names exported here."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from sebench.errors import SebenchError as SebenchError

# onnxruntime, and the copy of it inside sherpa-onnx, otherwise report to Microsoft from the moment they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from sebench.api import baseline as baseline
    from sebench.api import dry_run as dry_run
    from sebench.api import inputs as inputs
    from sebench.api import score as score
    from sebench.api import verify_run as verify_run
    from sebench.audit.api import audit_answers as audit_answers
    from sebench.audit.api import audit_page as audit_page
    from sebench.report.api import compare as compare
    from sebench.report.api import report_runs as report_runs
    from sebench.report.api import show_samples as show_samples
    from sebench.report.comparison.tables import report_comparison as report_comparison
    from sebench.report.frames import rates_frame as rates_frame
    from sebench.report.frames import samples_frame as samples_frame
    from sebench.run.folder import load_run as load_run
    from sebench.run.records import Run as Run
    from sebench.run.records import SampleResult as SampleResult
    from sebench.run.scorer import Scorer as Scorer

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
    __all__ = ["SebenchError", *(name for names in _MODULES.values() for name in names)]

    def __getattr__(name: str) -> Any:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"sebench.{module}"), name)
        raise AttributeError(f"module 'sebench' has no attribute {name!r}")
