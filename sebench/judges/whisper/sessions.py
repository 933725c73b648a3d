"""Open built graphs with int8 kernels that are exact on this processor, and one pool of working memory."""

from pathlib import Path

import numpy as np
import onnxruntime
from onnxruntime import InferenceSession, OrtAllocatorType, OrtArenaCfg, OrtMemoryInfo, OrtMemType

from sebench.judges.runtime import open_session, session_options

# A pool for each graph would hold the working memory of every layer at once.
onnxruntime.create_and_register_allocator(
    OrtMemoryInfo("Cpu", OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, OrtMemType.DEFAULT), OrtArenaCfg({})
)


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
        options.add_session_config_entry("session.use_env_allocators", "1")
        options.enable_mem_pattern = False  # a plan for each new length would never be used again
        return open_session(self._folder / f"{name}.onnx", options)
