"""A .tflite model as the runtime wheel's own reader sees it. Nothing here comes from opvet."""

import importlib
import math
from dataclasses import dataclass, field

import numpy as np
import paths  # noqa: F401

schema = importlib.import_module("ai_edge_litert.schema_py_generated")

OPERATOR_NAMES = {v: k for k, v in vars(schema.BuiltinOperator).items() if k.isupper()}
OPERATOR_NAMES[255] = "SCALE"  # opvet's own.
TYPES = {
    "FLOAT32": ("f32", np.float32),
    "FLOAT16": ("f16", np.float16),
    "INT8": ("i8", np.int8),
    "UINT8": ("u8", np.uint8),
    "INT16": ("i16", np.int16),
    "UINT16": ("u16", np.uint16),
    "INT32": ("i32", np.int32),
    "UINT32": ("u32", np.uint32),
    "INT64": ("i64", np.int64),
    "BOOL": ("bool", np.bool_),
    "INT4": ("i4", np.int8),
}
TYPE_BY_CODE = {getattr(schema.TensorType, name): row for name, row in TYPES.items()}


class Tensor:
    def __init__(self, model, index):
        raw = model.subgraphs[0].tensors[index]
        self.index = index
        self.type, self.dtype = TYPE_BY_CODE[raw.type]
        self.shape = tuple(int(size) for size in raw.shape)
        self.rank = len(self.shape)
        self.size = math.prod(self.shape)
        self.sparsity = raw.sparsity
        self.variable = raw.isVariable
        self.constant = raw.buffer != 0
        self._buffer = model.buffers[raw.buffer].data
        # One number each, or an array that broadcasts against the tensor.
        self.scale, self.zero_point = self._read_quantization(model, raw.quantization)
        self.quantized = self.scale is not None

    def _read_quantization(self, model, raw):
        if raw is None:
            return None, 0
        if raw.details is not None:
            scales = Tensor(model, raw.details.scales).stored().astype(np.float64)
            return np.repeat(scales, raw.details.blockSize, axis=-1), 0
        if len(raw.scale) == 1:
            return float(raw.scale[0]), int(raw.zeroPoint[0])
        shape = [-1 if axis == raw.quantizedDimension else 1 for axis in range(self.rank)]
        return np.reshape(raw.scale, shape).astype(np.float64), np.reshape(raw.zeroPoint, shape)

    def decode(self, data):
        if self.type != "i4":
            return np.frombuffer(data, self.dtype).reshape(self.shape)
        pairs = np.frombuffer(data, np.int8)
        nibbles = np.stack([(pairs << 4) >> 4, pairs >> 4], axis=1).ravel()
        return nibbles[: self.size].reshape(self.shape)

    def stored(self):
        """A constant's elements."""
        data = b"" if self._buffer is None else bytes(self._buffer)
        if self.sparsity is None:
            return self.decode(data)
        last = self.sparsity.dimMetadata[-1]
        starts = last.arraySegments.values
        dense = np.zeros((len(starts) - 1, self.shape[-1]), self.dtype)
        rows = np.repeat(np.arange(len(dense)), np.diff(starts))
        dense[rows, np.array(last.arrayIndices.values, int)] = np.frombuffer(data, self.dtype)
        return dense.reshape(self.shape)

    def real(self, stored):
        """Floats and quantised values as float64; plain integers as int64; bools as they are."""
        if self.quantized:
            return (stored.astype(np.float64) - self.zero_point) * self.scale
        if self.type == "bool":
            return stored
        return stored.astype(np.float64 if self.type in ("f32", "f16") else np.int64)

    def limits(self):
        if self.type == "i4":
            return -8, 7
        return np.iinfo(self.dtype).min, np.iinfo(self.dtype).max

    def rounded(self, real):
        """The nearest real values that a quantised tensor holds. Others are left as they are."""
        if not self.quantized:
            return real
        steps = np.clip(np.round(real / self.scale) + self.zero_point, *self.limits())
        return (steps - self.zero_point) * self.scale


@dataclass
class Node:
    op: str
    version: int
    options: object  # With the schema's field names in camelCase, or None.
    inputs: list  # None for one that is absent.
    outputs: list
    settings: dict = field(default_factory=dict)  # Every NAME=VALUE of the case line.

    @property
    def type(self):
        return self.inputs[0].type

    @property
    def tensors(self):
        return [tensor for tensor in self.inputs + self.outputs if tensor is not None]


class Model:
    def __init__(self, data, line=""):
        self.data = data
        raw = schema.ModelT.InitFromPackedBuf(data, 0)
        graph = raw.subgraphs[0]
        self.tensors = [Tensor(raw, index) for index in range(len(graph.tensors))]
        self.inputs = [self.tensors[index] for index in graph.inputs]
        self.outputs = [self.tensors[index] for index in graph.outputs]
        for tensor in self.tensors:
            tensor.is_input = tensor in self.inputs
            tensor.is_output = tensor in self.outputs
        settings = dict(word.split("=") for word in line.split() if "=" in word)
        self.nodes = [self._read_node(raw, operator, settings) for operator in graph.operators]
        for tensor in self.tensors:
            tensor.readers = [node for node in self.nodes if tensor in node.inputs]

    def _read_node(self, raw, operator, settings):
        code = raw.operatorCodes[operator.opcodeIndex]
        return Node(
            OPERATOR_NAMES[max(code.builtinCode, code.deprecatedBuiltinCode)],
            code.version,
            operator.builtinOptions or operator.builtinOptions2,
            [self.tensors[index] if index >= 0 else None for index in operator.inputs],
            [self.tensors[index] for index in operator.outputs],
            settings,
        )
