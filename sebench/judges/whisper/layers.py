"""Whisper's layers as ONNX nodes, in int8 or fp32."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from onnx import TensorProto

from sebench.judges.whisper.graph import Array, Graph, integers


class Affine(NamedTuple):
    weight: Array  # [outputs, inputs]
    bias: Array


@dataclass(frozen=True)
class Layers:
    graph: Graph
    tensor: Callable[[str], Array]
    int8: bool
    by_row: bool = False  # give each row its own int8 scale, so that no token's result depends on another's

    def affine(self, name: str) -> Affine:
        weight = self.tensor(f"{name}.weight")
        # A key's bias would shift all of a query's logits alike, so Whisper has none.
        bias = np.zeros(len(weight), np.float32) if name.endswith("k_proj") else self.tensor(f"{name}.bias")
        return Affine(weight, bias)

    def norm(self, x: str, name: str) -> str:
        return self.graph("LayerNormalization", x, *self.affine(name), epsilon=1e-5)

    def project(self, x: str, *affines: Affine) -> list[str]:
        """Several products of one input, which is quantised once."""
        g = self.graph
        if not self.int8:
            return [g("Add", g("MatMul", x, weight.T), bias) for weight, bias in affines]
        if not self.by_row:
            levels, step, zero = g.several(3, "DynamicQuantizeLinear", x)
            return [
                g("MatMulIntegerToFloat", levels, weight, step, steps, zero, "", bias)
                for (weight, steps), bias in ((_quantised(weight), bias) for weight, bias in affines)
            ]
        peak = g("Max", g("ReduceMax", g("Abs", x), integers(-1)), np.array(1e-12, np.float32))
        unit, middle = np.array(1 / 127, np.float32), np.array(128, np.uint8)
        levels = g("QuantizeLinear", g("Div", x, peak), unit, middle)
        return [
            g("Add", g("Mul", g("MatMulIntegerToFloat", levels, weight, unit, steps, middle), peak), bias)
            for (weight, steps), bias in ((_quantised(weight), bias) for weight, bias in affines)
        ]

    def linear(self, x: str, name: str) -> str:
        return self.project(x, self.affine(name))[0]

    def queries_keys_values(self, x: str, layer: str) -> list[str]:
        affines = [self.affine(f"{layer}.self_attn.{part}_proj") for part in "qkv"]
        return self.project(self.norm(x, f"{layer}.self_attn_layer_norm"), *affines)

    def feed_forward(self, x: str, layer: str) -> str:
        inner = self.graph("Gelu", self.linear(self.norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1"))
        return self.graph("Add", x, self.linear(inner, f"{layer}.fc2"))

    def lookup(self, name: str, indices: str) -> str:
        table = self.tensor(name)
        halved = table.astype(np.float16)  # the publisher trained in fp16, so this usually loses nothing
        rows = self.graph("Gather", halved if np.array_equal(halved, table) else table, indices)
        return self.graph("Cast", rows, to=TensorProto.FLOAT)


def _quantised(weight: Array) -> tuple[Array, Array]:
    """int8 weights as [inputs, outputs], and each output's step."""
    steps = np.maximum(np.abs(weight).max(axis=1), 1e-12) / 127
    return np.rint(weight / steps[:, None]).astype(np.int8).T, steps
