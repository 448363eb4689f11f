"""Runs a case's model through the wheel's Python API, and compares the outputs with NumPy's.

    confirm.py xnnpack|builtin|reference|gpu|gpu-fp16|npu 'CASE LINE'

opvet only supplies the model and the inputs, so a failure here is not its worker's or its oracle's.
"""

import importlib
import os
import sys

import numpy as np
from paths import DEPS
from probe import probe
from references import evaluate

RESOLVERS = {
    "xnnpack": "AUTO",
    "builtin": "BUILTIN_WITHOUT_DEFAULT_DELEGATES",
    "reference": "BUILTIN_REF",
}


def run_on_cpu(subject, case):
    api = importlib.import_module("ai_edge_litert.interpreter")
    interpreter = api.Interpreter(
        model_content=case.model.data,
        experimental_op_resolver_type=api.OpResolverType[RESOLVERS[subject]],
    )
    interpreter.allocate_tensors()
    for tensor, values in zip(case.model.inputs, case.inputs, strict=True):
        interpreter.set_tensor(tensor.index, values)
    interpreter.invoke()
    return [interpreter.get_tensor(tensor.index) for tensor in case.model.outputs]


def run_on_accelerator(subject, case):
    os.environ["VK_DRIVER_FILES"] = str(DEPS / "swiftshader/vk_swiftshader_icd.json")
    api = importlib.import_module("ai_edge_litert.options")
    environment = importlib.import_module("ai_edge_litert.environment").Environment
    compiled_model = importlib.import_module("ai_edge_litert.compiled_model").CompiledModel
    if subject == "npu":
        vendor = DEPS / "openvino/ai_edge_litert/vendors/intel_openvino"
        folders = {
            "compiler_plugin_path": str(vendor / "compiler"),
            "dispatch_library_path": str(vendor / "dispatch"),
        }
        options = api.Options(api.HardwareAccelerator.NPU)
        options.intel_openvino_options.graph_backend = api.IntelOpenVinoGraphBackend.CPU
        options.intel_openvino_options.configs_map["INFERENCE_PRECISION_HINT"] = "f32"
    else:
        folders = {}
        options = api.Options(api.HardwareAccelerator.GPU)
        options.gpu_options.enforce_f32 = subject == "gpu"
    model = compiled_model.from_buffer(
        case.model.data, environment=environment.create(**folders), options=options
    )
    from_host = importlib.import_module(
        "ai_edge_litert.tensor_buffer"
    ).TensorBuffer.create_from_host_memory
    inputs = [from_host(np.array(values)) for values in case.inputs]
    outputs = [from_host(np.zeros(tensor.shape, tensor.dtype)) for tensor in case.model.outputs]
    model.run_by_index(0, inputs, outputs)
    return [
        np.reshape(buffer.read(tensor.size, tensor.dtype), tensor.shape)
        for buffer, tensor in zip(outputs, case.model.outputs, strict=True)
    ]


def main(subject, line):
    (case,) = probe([line], half=subject == "gpu-fp16")
    expected = evaluate(case.model, case.inputs)
    outputs = (run_on_cpu if subject in RESOLVERS else run_on_accelerator)(subject, case)
    for tensor, stored, wanted in zip(case.model.outputs, outputs, expected, strict=True):
        if stored.shape != wanted.shape or not wanted.size:
            print(f"shape {stored.shape}, NumPy {wanted.shape}")
            continue
        got = stored.astype(np.float64)
        if tensor.quantized:
            wanted = np.round(wanted / tensor.scale) + tensor.zero_point
        worst = np.unravel_index(np.argmax(np.nan_to_num(abs(got - wanted), nan=np.inf)), got.shape)
        print(f"farthest at {list(map(int, worst))}: {got[worst]:.9g}, NumPy {wanted[worst]:.9g}")


if __name__ == "__main__":
    main(*sys.argv[1:])
