"""onnxruntime sessions, set up alike for every judge."""

from pathlib import Path

import onnxruntime
from onnxruntime import OrtAllocatorType, OrtArenaCfg, OrtMemoryInfo, OrtMemType

# One pool of working memory: a pool for each graph would hold every graph's peak at once.
onnxruntime.create_and_register_allocator(
    OrtMemoryInfo("Cpu", OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, OrtMemType.DEFAULT), OrtArenaCfg({})
)


def session_options() -> onnxruntime.SessionOptions:
    """One thread a call: each worker takes a whole clip, so results do not depend on how many there are."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.enable_mem_pattern = False  # a plan for each new length would never be used again
    return options


def open_session(
    model: Path | bytes, options: onnxruntime.SessionOptions | None = None
) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(model, options or session_options(), providers=["CPUExecutionProvider"])
