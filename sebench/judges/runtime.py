"""onnxruntime sessions, set up alike for every judge."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
from onnxruntime import OrtAllocatorType, OrtArenaCfg, OrtMemoryInfo, OrtMemType

from sebench.audio import Samples
from sebench.errors import JudgeUnavailableError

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


def open_checked(path: Path, probe: Samples, size: int, wanted: str) -> Callable[[Samples], Samples]:
    """The model as a function, if it turns `probe` into `size` values. Its input may have any name."""

    def run(values: Samples) -> Samples:
        return np.ravel(session.run(None, {name: values})[0])

    try:
        session = open_session(path)
        name = session.get_inputs()[0].name
        fits = run(probe).size == size
    except Exception:  # onnxruntime's errors share no narrower base
        fits = False
    if not fits:
        raise JudgeUnavailableError(f"{path} is not {wanted}. Replace it, or choose its card in a profile.")
    return run
