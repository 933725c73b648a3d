"""Open built graphs with int8 kernels that are exact on this processor."""

from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession

from sebench.judges.runtime import open_session, session_options


class Sessions:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Without VNNI, x86 sums pairs of u8 by s8 products in 16 bits.
        (product,) = open_session(folder / "probe.onnx").run(None, {"levels": np.full((4, 16), 255, np.uint8)})
        self.saturates = bool((product != 16 * 255 * 127).any())

    def open(self, name: str) -> InferenceSession:
        options = session_options()
        if self.saturates:  # these kernels are exact everywhere, but less than half as fast as VNNI's
            options.add_session_config_entry("session.x64quantprecision", "1")
        return open_session(self._folder / f"{name}.onnx", options)
