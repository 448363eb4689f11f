"""Models made and read with the runtime wheel's own classes, and the probe that shows opvet's."""

import io
import subprocess
from pathlib import Path

import flatbuffers
import numpy as np
from paths import BUILD, DEPS

from model import schema

PUBLISHED = sorted((DEPS / "models").glob("*.tflite"))
assert len(PUBLISHED) == 18, "run scripts/setup models"
OP = schema.BuiltinOperator
TYPE = schema.TensorType


def made(name, /, **fields):
    value = getattr(schema, name + "T")()
    for field, content in fields.items():
        assert hasattr(value, field), field
        setattr(value, field, content)
    return value


def tensor(shape, **fields):
    return made("Tensor", shape=list(shape), **fields)


def buffer(array):
    return made("Buffer", data=np.frombuffer(np.ascontiguousarray(array).tobytes(), np.uint8))


def code(builtin, **fields):
    old = min(builtin, 127)
    return made("OperatorCode", builtinCode=builtin, deprecatedBuiltinCode=old, **fields)


def one_node(builtin, inputs, output, **options):
    """Each input is a tensor that is fed, or a tensor and its values."""
    model = made("Model", version=3, operatorCodes=[code(builtin)], buffers=[made("Buffer")])
    graph = made("SubGraph", tensors=[], inputs=[], outputs=[len(inputs)])
    for given in inputs:
        if isinstance(given, tuple):
            given, values = given
            given.buffer = len(model.buffers)
            model.buffers.append(buffer(values))
        else:
            graph.inputs.append(len(graph.tensors))
        graph.tensors.append(given)
    graph.tensors.append(output)
    node = made("Operator", inputs=list(range(len(inputs))), outputs=[len(inputs)], **options)
    graph.operators = [node]
    model.subgraphs = [graph]
    return model


def with_options(name, **fields):
    tag = getattr(schema.BuiltinOptions, name)
    return {"builtinOptionsType": tag, "builtinOptions": made(name, **fields)}


def packed(model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def unpacked(data):
    return schema.ModelT.InitFromPackedBuf(data, 0)


def plain(value):
    """Lists and dictionaries, which can be compared."""
    if isinstance(value, (list, np.ndarray)):
        return [plain(item) for item in value]
    if hasattr(value, "Pack"):
        return {name: plain(item) for name, item in vars(value).items()}
    return value.encode() if isinstance(value, str) else value


def run_probe(what, source, folder=None, *more):
    if not isinstance(source, (Path, str)):
        (folder / "model.tflite").write_bytes(source if type(source) is bytes else packed(source))
        source = folder / "model.tflite"
    return subprocess.run([BUILD / "model_probe", what, source, *more], capture_output=True)


def probe(*arguments):
    done = run_probe(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def rows(*arguments):
    return [line.split("\t") for line in probe(*arguments).decode().splitlines()]


def constants(*arguments):
    stream = io.BytesIO(probe("constants", *arguments))
    sizes = iter(lambda: stream.read(8), b"")
    return [stream.read(int.from_bytes(size, "little")) for size in sizes]
