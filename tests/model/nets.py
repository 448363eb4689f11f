"""Small models, made with the runtime wheel's own classes."""

from pathlib import Path

import numpy as np
from files import OP, TYPE, buffer, code, made, packed, tensor, with_options

TYPES = {np.float32: TYPE.FLOAT32, np.float16: TYPE.FLOAT16, np.int32: TYPE.INT32}
SECRET = "hush"  # In every name.


def named(value, name):
    value.name = name
    return value


class Net:
    """Tensors are their numbers in the subgraph that is being built."""

    def __init__(self):
        self.model = made("Model", version=3, description=SECRET, buffers=[made("Buffer")])
        self.model.operatorCodes, self.model.subgraphs, self.model.signatureDefs = [], [], []
        self.random = np.random.default_rng(1)
        self.begin()

    def begin(self):
        self.graph = named(made("SubGraph", tensors=[], inputs=[], operators=[]), SECRET)
        self.model.subgraphs.append(self.graph)

    def end(self, *outputs, signature=None):
        self.graph.outputs = list(outputs)
        if signature:
            ports = [
                [named(made("TensorMap", tensorIndex=t), f"{kind}{i}") for i, t in enumerate(ids)]
                for kind, ids in (("in", self.graph.inputs), ("out", outputs))
            ]
            self.model.signatureDefs.append(
                made(
                    "SignatureDef",
                    signatureKey=signature,
                    inputs=ports[0],
                    outputs=ports[1],
                    subgraphIndex=len(self.model.subgraphs) - 1,
                )
            )
        return self

    def save(self, path="net.tflite"):
        Path(path).write_bytes(packed(self.model))
        return path

    def add(self, shape, type=TYPE.FLOAT32, **fields):
        name = f"{SECRET}_{len(self.model.subgraphs)}_{len(self.graph.tensors)}"
        self.graph.tensors.append(named(tensor(shape, type=type, hasRank=True, **fields), name))
        return len(self.graph.tensors) - 1

    def shape(self, id):
        return self.graph.tensors[id].shape

    def input(self, *shape, **fields):
        self.graph.inputs.append(self.add(shape, **fields))
        return self.graph.inputs[-1]

    def constant(self, values, dtype=np.float32):
        values = np.asarray(values, dtype)
        self.model.buffers.append(buffer(values))
        return self.add(values.shape, TYPES[dtype], buffer=len(self.model.buffers) - 1)

    def ints(self, *values):
        return self.constant(values, np.int32)

    def weights(self, *shape, dtype=np.float32):
        spread = np.prod(shape[1:]) ** -0.5
        id = self.constant(self.random.normal(0, spread, shape), dtype)
        return id if dtype is np.float32 else self.op("DEQUANTIZE", [id])

    def op(self, name, inputs, shape=None, table=None, type=TYPE.FLOAT32, **options):
        known = hasattr(OP, name)
        self.model.operatorCodes.append(
            code(getattr(OP, name)) if known else code(OP.CUSTOM, customCode=name)
        )
        output = self.add(self.shape(inputs[0]) if shape is None else shape, type)
        self.graph.operators.append(
            made(
                "Operator",
                opcodeIndex=len(self.model.operatorCodes) - 1,
                inputs=inputs,
                outputs=[output],
                **(with_options(table + "Options", **options) if table else {}),
            )
        )
        return output

    def binary(self, name, a, b):
        shape = np.broadcast_shapes(self.shape(a), self.shape(b))
        return self.op(name, [a, b], shape, name.title().replace("_", ""))

    def dense(self, x, units, dtype=np.float32):
        operands = [x, self.weights(units, self.shape(x)[-1], dtype=dtype), self.weights(units)]
        shape = [*self.shape(x)[:-1], units]
        return self.op("FULLY_CONNECTED", operands, shape, "FullyConnected", keepNumDims=True)

    def reshape(self, x, *shape):
        return self.op("RESHAPE", [x, self.ints(*shape)], shape)

    def transpose(self, x, *order):
        return self.op("TRANSPOSE", [x, self.ints(*order)], [self.shape(x)[i] for i in order])

    def matmul(self, a, b):
        shape = [*self.shape(a)[:-1], self.shape(b)[-1]]
        return self.op("BATCH_MATMUL", [a, b], shape, "BatchMatMul")

    def layer_norm(self, x):
        def mean(of):
            return self.op(
                "MEAN", [of, self.ints(-1)], [*self.shape(x)[:-1], 1], "Reducer", keepDims=True
            )

        centred = self.binary("SUB", x, mean(x))
        variance = mean(self.binary("MUL", centred, centred))
        inverse = self.op("RSQRT", [self.binary("ADD", variance, self.constant([1e-5]))])
        scaled = self.binary(
            "MUL", self.binary("MUL", centred, inverse), self.weights(self.shape(x)[-1])
        )
        return self.binary("ADD", scaled, self.weights(self.shape(x)[-1]))


def transformer(blocks=1, tokens=16, width=64, heads=4, masked=-1e4):
    """An embedding, then blocks of causal self-attention and a feed-forward layer."""
    net = Net()
    ids = net.input(1, tokens, type=TYPE.INT32)
    table = net.constant(net.random.normal(0, 1, (100, width)))
    x = net.op("GATHER", [table, ids], [1, tokens, width], "Gather")
    mask = net.constant(np.triu(np.full((1, 1, tokens, tokens), masked), 1))
    for _ in range(blocks):
        normal = net.layer_norm(x)
        query, key, value = (
            net.transpose(
                net.reshape(net.dense(normal, width), 1, tokens, heads, width // heads), *order
            )
            for order in ((0, 2, 1, 3), (0, 2, 3, 1), (0, 2, 1, 3))
        )
        scores = net.binary("MUL", net.matmul(query, key), net.constant([(width // heads) ** -0.5]))
        attention = net.op("SOFTMAX", [net.binary("ADD", scores, mask)], table="Softmax", beta=1.0)
        mixed = net.reshape(
            net.transpose(net.matmul(attention, value), 0, 2, 1, 3), 1, tokens, width
        )
        x = net.binary("ADD", x, net.dense(mixed, width))
        hidden = net.op("GELU", [net.dense(net.layer_norm(x), 4 * width)], table="Gelu")
        x = net.binary("ADD", x, net.dense(hidden, width))
    return net.end(x, signature="block")
