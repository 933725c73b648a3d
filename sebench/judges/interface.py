"""Open an ONNX model of one input, once it has shown that it is the kind wanted."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from sebench.audio import Samples
from sebench.errors import JudgeUnavailableError
from sebench.judges.runtime import open_session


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
