"""onnxruntime sessions, set up alike for every judge."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np

from sebench.audio import Samples
from sebench.errors import JudgeUnavailableError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_starting = Lock()


@cache
def _started() -> Any:
    """onnxruntime, imported only now, so that a run with nothing to measure does without it."""
    import onnxruntime as ort

    # A host program that imported it before sebench has started its telemetry; this keeps our sessions out of that.
    ort.disable_telemetry_events()
    # One pool of working memory: a pool for each graph would hold every graph's peak at once.
    memory = ort.OrtMemoryInfo("Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT)
    ort.create_and_register_allocator(memory, ort.OrtArenaCfg({}))
    return ort


def open_session(model: Path | bytes) -> InferenceSession:
    """One thread a call: each worker takes a whole clip, so results do not depend on how many there are."""
    with _starting:
        options = _started().SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.enable_mem_pattern = False  # a plan for each new length would never be used again
    return _started().InferenceSession(model, options, providers=["CPUExecutionProvider"])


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
