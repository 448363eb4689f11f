"""quantize.py MODEL FOLDER RECIPE...: writes FOLDER/MODEL.RECIPE.tflite with Google's quantiser.

It runs in the quantiser's own environment.
"""

import sys
from pathlib import Path

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from litert_quantizer import quantizer, recipe

OP = schema.BuiltinOperator


def plain_float32(path):
    """The quantiser wants a signature, both operator codes, and weights that are not packed."""
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
    for code in model.operatorCodes:
        code.builtinCode = max(code.builtinCode, code.deprecatedBuiltinCode)
    graph = model.subgraphs[0]
    runner = Interpreter(
        str(path),
        experimental_preserve_all_tensors=True,
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    )
    runner.allocate_tensors()
    for port in runner.get_input_details():
        runner.set_tensor(port["index"], np.zeros(port["shape"], port["dtype"]))
    runner.invoke()
    for node in list(graph.operators):
        if model.operatorCodes[node.opcodeIndex].builtinCode in (OP.DEQUANTIZE, OP.DENSIFY):
            graph.operators.remove(node)
            packed = graph.tensors[node.inputs[0]]
            packed.shape, packed.type, packed.sparsity = [1], schema.TensorType.INT32, None
            packed.buffer = len(model.buffers)  # Nothing reads it now, but it must have data.
            model.buffers.append(schema.BufferT())
            model.buffers[-1].data = np.zeros(4, np.uint8)
            graph.tensors[node.outputs[0]].buffer = len(model.buffers)
            model.buffers.append(schema.BufferT())
            model.buffers[-1].data = runner.get_tensor(node.outputs[0]).ravel().view(np.uint8)
    signature = schema.SignatureDefT()
    signature.signatureKey = "run"
    signature.inputs, signature.outputs = [], []
    for ports, ids in ((signature.inputs, graph.inputs), (signature.outputs, graph.outputs)):
        for id in ids:
            ports.append(schema.TensorMapT())
            ports[-1].name, ports[-1].tensorIndex = f"t{id}", id
    model.signatureDefs = [signature]
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    random = np.random.default_rng(1)
    sample = {
        f"t{port['index']}": (
            random.random(port["shape"]) * (1 if port["dtype"] == np.float32 else 100)
        ).astype(port["dtype"])
        for port in runner.get_input_details()
    }
    return bytearray(builder.Output()), sample


def main(path, folder, *recipes):
    model, sample = plain_float32(Path(path))
    for name in recipes:
        tool = quantizer.Quantizer(model, getattr(recipe, name)())
        calibration = tool.calibrate({"run": [sample]}) if tool.need_calibration else None
        result = tool.quantize(calibration).quantized_model
        (Path(folder) / f"{Path(path).stem}.{name}.tflite").write_bytes(result)


if __name__ == "__main__":
    main(*sys.argv[1:])
