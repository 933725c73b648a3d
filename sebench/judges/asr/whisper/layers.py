"""Write an ONNX graph node by node, streaming its weights to a file beside it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import numpy.typing as npt
import onnx
from onnx import TensorProto, helper, numpy_helper

Array = npt.NDArray[Any]
Operand = str | Array | None

CONTRIB = "com.microsoft"
CONTRIB_OPERATORS = {"FusedMatMul", "MatMulIntegerToFloat"}
INLINE_BYTES = 1024  # shapes and scalars must be inline for shape inference to read them
PAGE_BYTES = 65536  # onnxruntime maps weights from the file only at offsets that every system can map


class Graph:
    def __init__(self, weights: BinaryIO) -> None:
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, shape: Sequence[int | str], kind: int = TensorProto.FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))

    def constant(self, value: Array) -> str:
        name = f"constant{len(self._constants)}"
        if value.nbytes <= INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(value, name))
            return name
        self._weights.write(bytes(-self._weights.tell() % (PAGE_BYTES if value.nbytes > PAGE_BYTES else 64)))
        place = {"location": Path(self._weights.name).name, "offset": self._weights.tell(), "length": value.nbytes}
        self._weights.write(np.ascontiguousarray(value).data)
        tensor = TensorProto(name=name, dims=value.shape, data_type=helper.np_dtype_to_tensor_dtype(value.dtype))
        tensor.data_location = TensorProto.EXTERNAL
        for key, entry in place.items():
            tensor.external_data.add(key=key, value=str(entry))
        self._constants.append(tensor)
        return name

    def several(self, count: int, operator: str, *operands: Operand, **attributes: Any) -> list[str]:
        """Add a node with `count` results. An array operand becomes a constant, and None skips an optional one."""
        inputs = [self.constant(operand) if isinstance(operand, np.ndarray) else operand or "" for operand in operands]
        while not inputs[-1]:  # onnxruntime's kernels take a blank last operand for a real one
            inputs.pop()
        name = f"{operator}{len(self._nodes)}"
        results = [f"{name}.{index}" for index in range(count)]
        domain = CONTRIB if operator in CONTRIB_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, inputs, results, name, domain=domain, **attributes))
        return results

    def __call__(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        return self.several(1, operator, *operands, **attributes)[0]

    def save(self, path: Path) -> None:
        graph = helper.make_graph(self._nodes, path.stem, self._inputs, self._outputs, self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(CONTRIB, 1)]
        path.write_bytes(helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString())


def integers(*values: int) -> Array:
    return np.array(values, np.int64)


NORM_EPSILON = 1e-5


class Affine(NamedTuple):
    weight: Array  # [outputs, inputs]
    bias: Array | None = None


@dataclass(frozen=True)
class Layers:
    graph: Graph
    tensor: Callable[[str], Array]
    int8: bool
    by_row: bool = False  # give each row its own int8 scale, so that no row's result depends on another's

    def affine(self, name: str) -> Affine:
        # A key's bias would shift all of a query's logits alike, so Whisper has none.
        return Affine(self.tensor(f"{name}.weight"), None if name.endswith("k_proj") else self.tensor(f"{name}.bias"))

    def norm(self, x: str, name: str) -> str:
        return self.graph("LayerNormalization", x, *self.affine(name), epsilon=NORM_EPSILON)

    def project(self, x: str, *affines: Affine) -> list[str]:
        """Several products of one input, which is quantised once."""
        g = self.graph
        if self.int8 and not self.by_row:
            levels, step, zero = g.several(3, "DynamicQuantizeLinear", x)
            return [
                g("MatMulIntegerToFloat", levels, weight, step, steps, zero, None, bias)
                for (weight, steps), bias in ((_quantised(weight), bias) for weight, bias in affines)
            ]
        if self.int8:
            peak = g("Max", g("ReduceMax", g("Abs", x), integers(1)), np.array(1e-12, np.float32))
            unit, middle = np.array(1 / 127, np.float32), np.array(128, np.uint8)
            levels = g("QuantizeLinear", g("Div", x, peak), unit, middle)
            products = [
                g("Mul", g("MatMulIntegerToFloat", levels, weight, unit, steps, middle), peak)
                for weight, steps in (_quantised(affine.weight) for affine in affines)
            ]
        else:
            products = [g("MatMul", x, affine.weight.T) for affine in affines]
        return [y if bias is None else g("Add", y, bias) for y, (_, bias) in zip(products, affines, strict=True)]

    def linear(self, x: str, name: str) -> str:
        return self.project(x, self.affine(name))[0]

    def normed(self, x: str, norm: str, *names: str) -> list[str]:
        """Products of a layer norm's result."""
        affines = [self.affine(name) for name in names]
        if not self.int8:
            return self.project(self.norm(x, norm), *affines)
        # A few channels' large gains would use up int8's range, so the weights take on half of each, and the shift.
        gain, shift = self.tensor(f"{norm}.weight"), self.tensor(f"{norm}.bias")
        moved = np.sqrt(np.maximum(np.abs(gain), 1e-3))
        affines = [Affine(weight * moved, None if bias is None else bias + weight @ shift) for weight, bias in affines]
        return self.project(self.graph("LayerNormalization", x, gain / moved, epsilon=NORM_EPSILON), *affines)

    def queries_keys_values(self, x: str, layer: str) -> list[str]:
        return self.normed(x, f"{layer}.self_attn_layer_norm", *(f"{layer}.self_attn.{part}_proj" for part in "qkv"))

    def feed_forward(self, x: str, layer: str) -> str:
        inner = self.graph("Gelu", *self.normed(x, f"{layer}.final_layer_norm", f"{layer}.fc1"))
        # A few positions here are hundreds of times larger than the rest.
        return self.graph("Add", x, replace(self, by_row=True).linear(inner, f"{layer}.fc2"))

    def convolution(self, x: str, name: str, stride: int) -> str:
        """Three frames wide, as a product of each frame with its neighbours laid side by side."""
        g, (weight, bias) = self.graph, self.affine(name)
        padded = g("Pad", x, integers(1, 0, 1, 0))
        shifts = [
            g("Slice", padded, integers(start), integers(stop), integers(0), integers(stride))
            for start, stop in enumerate((-2, -1, np.iinfo(np.int32).max))
        ]
        flat = Affine(weight.transpose(0, 2, 1).reshape(len(weight), -1), bias)
        return g("Gelu", *self.project(g("Concat", *shifts, axis=1), flat))

    def lookup(self, name: str, indices: str) -> str:
        table = self.tensor(name)
        halved = table.astype(np.float16)  # the publisher trained in fp16, so this usually loses nothing
        rows = self.graph("Gather", halved if np.array_equal(halved, table) else table, indices)
        return self.graph("Cast", rows, to=TensorProto.FLOAT)


def _quantised(weight: Array) -> tuple[Array, Array]:
    """int8 weights as [inputs, outputs], and each output's step.

    Without VNNI, x86 adds each two neighbouring products in 16 bits. The step fits each such pair's sum into int8 too,
    so that cannot overflow, and every processor's fastest kernel is exact.
    """
    largest = np.maximum(np.abs(weight).max(axis=1), np.abs(weight[:, ::2] + weight[:, 1::2]).max(axis=1))
    steps = np.maximum(largest, 1e-12) / 127
    return np.rint(weight / steps[:, None]).astype(np.int8).T, steps
