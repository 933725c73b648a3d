"""Write an ONNX graph node by node, streaming its weights to a file beside it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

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
