"""ONNX graphs with the interfaces of the speaker and UTMOS models, and next to no weights."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

SPEAKER_SETTINGS = 'window = "hamming"\nscale = 32768\ndimensions = 256\nthreshold = 0.45\n'


def write_speaker(folder, dimensions=256, seed=0, bins=80):
    """WeSpeaker's names. The first `bins` values are each bin's mean square; the rest mix them, faintly."""
    mix = np.random.default_rng(seed).normal(0, 1e-6, (bins, dimensions)) + np.eye(bins, dimensions)
    nodes = [
        helper.make_node("Mul", ["feats", "feats"], ["squares"]),
        helper.make_node("ReduceMean", ["squares"], ["means"], axes=[1], keepdims=0),
        helper.make_node("MatMul", ["means", "mix"], ["embs"]),
    ]
    weights = [numpy_helper.from_array(mix.astype(np.float32), "mix")]
    return _write(folder, nodes, ("feats", [1, "T", bins]), ("embs", [1, dimensions]), weights)


def write_utmos(folder):
    """Its score is the waveform's largest sample."""
    nodes = [helper.make_node("ReduceMax", ["wave"], ["mos"], axes=[1], keepdims=0)]
    return _write(folder, nodes, ("wave", [1, "T"]), ("mos", [1]), [])


def _write(folder, nodes, takes, gives, weights):
    ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)] for name, shape in (takes, gives)]
    graph = helper.make_graph(nodes, "small", *ends, weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    return folder
