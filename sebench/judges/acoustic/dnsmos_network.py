"""The DNSMOS P.835 network, run on many windows of one looped clip without repeating work.

Nearly all of its cost lies in five convolutions that see only 6 frames to either side. They run once over the clip;
each window then needs only its two zero-padded ends and the small head. The scores are those of the whole network.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import lcm
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import numpy.typing as npt
from numpy.lib.stride_tricks import sliding_window_view

from sebench.audio import Samples
from sebench.judges.runtime import open_session

if TYPE_CHECKING:
    from onnx import GraphProto, ModelProto

Features = npt.NDArray[np.float32]  # [1, channel, cell, frequency]

HOP = 160
CELL = 4 * HOP  # the samples behind one step of the body's output, after two poolings
WINDOW_CELLS = 225
WINDOW = WINDOW_CELLS * CELL + HOP
EDGE_CELLS = 2  # how far zero padding reaches into the body's output
BLOCK_CELLS = 64  # run at once, which bounds memory
UNUSED_CHANNELS = 16  # of the 23 in the second layer that training left dead; the kernels work in blocks of 16

FRAMES = "mos_estimator_logpow/concat:0"
CELLS = "mos_estimator_logpow/max_pooling2d/MaxPool_1_conv0"
SCORES = "Identity:0"


class Network:
    def __init__(self, path: Path) -> None:
        import onnx  # slow to import, and only needed once the judge loads

        model = onnx.load(path)
        _drop_dead_channels(model.graph)
        self._body = open_session(_part(model, FRAMES, CELLS, rank=3))
        self._head = open_session(_part(model, CELLS, SCORES, rank=4))

    def raw_scores(self, loop: Samples, starts: Sequence[int]) -> npt.NDArray[np.float64]:
        """SIG, BAK and OVRL of each window of `loop` repeated without end. `starts` are in cells, and ascend."""
        period = lcm(len(loop), CELL) // CELL
        inner = [np.arange(start + EDGE_CELLS, start + WINDOW_CELLS - EDGE_CELLS) % period for start in starts]
        needed = np.unique(inner)
        shared = np.concatenate(
            [
                self._cells(loop, block[0] - EDGE_CELLS, block[-1] + 1 + EDGE_CELLS)[:, :, EDGE_CELLS:-EDGE_CELLS]
                for block in _blocks(needed)
            ],
            axis=2,
        )
        scores = []
        for start, cells in zip(starts, inner, strict=True):
            end = start + WINDOW_CELLS
            first = self._cells(loop, start, start + 2 * EDGE_CELLS)[:, :, :EDGE_CELLS]
            last = self._cells(loop, end - 2 * EDGE_CELLS, end)[:, :, EDGE_CELLS:]
            window = np.concatenate([first, shared.take(np.searchsorted(needed, cells), axis=2), last], axis=2)
            scores.append(self._head.run(None, {CELLS: window})[0][0])
        return np.array(scores, np.float64)

    def _cells(self, loop: Samples, start: int, end: int) -> Features:
        samples = loop[np.arange(start * CELL, end * CELL + HOP) % len(loop)]
        frames = sliding_window_view(samples, 2 * HOP)[None, ::HOP]
        return np.asarray(self._body.run(None, {FRAMES: np.ascontiguousarray(frames)})[0])


def _blocks(cells: npt.NDArray[np.int64]) -> list[npt.NDArray[np.int64]]:
    """Runs of consecutive cells, none longer than a block."""
    breaks = [0, *(np.flatnonzero(np.diff(cells) > 1) + 1), len(cells)]
    runs = [cells[start:end] for start, end in pairwise(breaks)]
    return [block for run in runs for block in np.array_split(run, -(-len(run) // BLOCK_CELLS))]


def _drop_dead_channels(graph: GraphProto) -> None:
    """The weakest filters of the widest layer give zero on speech, noise, tones and silence at any level."""
    from onnx import numpy_helper

    tensors = {tensor.name: tensor for tensor in graph.initializer}
    kernel = numpy_helper.to_array(tensors["conv2d_1/kernel:0"])
    kept = np.sort(np.argsort(np.square(kernel).sum(axis=(1, 2, 3)))[UNUSED_CHANNELS:])
    for name, axis in (("conv2d_1/kernel:0", 0), ("conv2d_1/bias:0", 0), ("conv2d_2/kernel:0", 1)):
        tensors[name].CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensors[name]).take(kept, axis), name))


def _part(model: ModelProto, first: str, last: str, rank: int) -> bytes:
    """The nodes from one tensor to another, for input of any size."""
    from onnx import TensorProto, helper

    makers = {node.output[0]: place for place, node in enumerate(model.graph.node)}
    nodes = model.graph.node[makers[first] + 1 : makers[last] + 1]
    used = {name for node in nodes for name in node.input}
    graph = helper.make_graph(
        nodes,
        "dnsmos",
        [helper.make_tensor_value_info(first, TensorProto.FLOAT, [None] * rank)],
        [helper.make_tensor_value_info(last, TensorProto.FLOAT, None)],
        [tensor for tensor in model.graph.initializer if tensor.name in used],
    )
    part = helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)
    return bytes(part.SerializeToString())
