"""This processor's int8 matrix products, beside exact ones."""

import tempfile
from pathlib import Path

import numpy as np
from onnx import TensorProto

from sebench.judges.asr.whisper.layers import Graph, _quantised
from sebench.judges.runtime import open_session


def quantised_levels():
    """Of random weights, among them columns that are all of one sign and size."""
    weight = np.random.default_rng(0).normal(size=(64, 768)).astype(np.float32)
    weight[:2] = [[1], [-1]]
    return _quantised(weight)[0]


def largest_levels():
    return np.full((768, 64), 127, np.int8)


def is_exact(levels):
    """With the largest inputs, for one row and for many, which take different kernels."""
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "weights").open("wb") as weights:
            g = Graph(weights)
            product = g("MatMulInteger", g.input("x", ["rows", len(levels)], TensorProto.UINT8), levels)
            g.output("y", g("Cast", product, to=TensorProto.FLOAT))
        g.save(path := Path(folder, "product.onnx"))
        session, inputs = open_session(path), np.random.default_rng(1).choice(np.uint8([0, 255]), (20, len(levels)))
        exact = (inputs.astype(int) @ levels).astype(np.float32)
        return all(np.array_equal(session.run(None, {"x": inputs[:rows]})[0], exact[:rows]) for rows in (1, 20))
