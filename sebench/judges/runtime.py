"""onnxruntime sessions, set up alike for every judge."""

from pathlib import Path

import onnxruntime


def session_options() -> onnxruntime.SessionOptions:
    """One thread a call: each worker takes a whole clip, so results do not depend on how many there are."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    return options


def open_session(
    model: Path | bytes, options: onnxruntime.SessionOptions | None = None
) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(model, options or session_options(), providers=["CPUExecutionProvider"])
