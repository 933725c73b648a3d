"""Turn a checkpoint into graphs. This is a program, so that the memory it takes goes back to the system.

`python -m sebench.judges.asr.whisper.convert CHECKPOINT_FOLDER OUT_FOLDER int8|fp32` prints a line for each step done.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from threadpoolctl import threadpool_limits

from sebench.judges.asr.whisper import architecture, padding, shortlist
from sebench.judges.asr.whisper.build import STEP_DONE
from sebench.judges.asr.whisper.checkpoint import Shape, Vocabulary, read_generation, read_shape
from sebench.judges.asr.whisper.encoder import Encoder
from sebench.judges.asr.whisper.layers import Array, Graph, Layers


def convert(checkpoint: Path, out: Path, int8: bool) -> None:
    def tensor(name: str) -> Array:
        # Opened anew each time, so that pages already read do not stay mapped.
        with safe_open(checkpoint / "model.safetensors", "numpy") as file:
            return np.asarray(file.get_tensor(f"model.{name}"), np.float32)

    shape = read_shape(checkpoint)
    shortlisted = shortlist.save_shortlist(out, Vocabulary(checkpoint), shape.vocab_size)
    parts: dict[str, Callable[[Layers, Shape], None]] = {
        "stem": architecture.stem,
        **{f"layer{index}": partial(architecture.encoder_layer, index=index) for index in range(shape.encoder_layers)},
        "memory": architecture.memory,
        "decoder": partial(architecture.decoder, alignment_heads=read_generation(checkpoint).alignment_heads),
        "projection": architecture.projection,
        shortlist.GRAPH: partial(architecture.projection, tokens=shortlisted),
    }
    for name, describe in parts.items():
        with (out / f"{name}.weights").open("wb") as weights:
            graph = Graph(weights)
            describe(Layers(graph, tensor, int8), shape)
        graph.save(out / f"{name}.onnx")
        print(STEP_DONE, flush=True)
    padding.save_clusters(out, Encoder(out, shape).keys_and_values(padding.buzz()))
    print(STEP_DONE, flush=True)


if __name__ == "__main__":
    try:
        with threadpool_limits(1):  # so that the result is the same on any number of cores
            convert(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3] == "int8")
    except (OSError, SafetensorError) as error:
        sys.exit(str(error))
