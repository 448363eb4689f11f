"""Runs a case's model through the wheel's Python API, and compares the outputs with NumPy's.

    confirm.py xnnpack|builtin|reference|compiled|gpu|gpu-fp16|npu 'CASE LINE'

opvet only supplies the model and the inputs, so a failure here is not its worker's or its oracle's.
`compiled` is the builtin kernels behind CompiledModel, where the first three use Interpreter.
A case with `resize=` is run a second time, after its resize. The API cannot ask a GPU for fp16:
gpu-fp16 takes the inputs of an fp16 run, and the driver's precision, which is fp32 on SwiftShader.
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
# The API has no buffers of these types, so their bytes go as another of the same width.
# Intel's plug-in refuses that.
CARRIERS = {np.int16: np.float16, np.uint16: np.float16, np.uint32: np.int32}


def wheel(module):
    return importlib.import_module(f"ai_edge_litert.{module}")


class Interpreted:
    def __init__(self, subject, model):
        api = wheel("interpreter")
        self.interpreter = api.Interpreter(
            model_content=model.data,
            experimental_op_resolver_type=api.OpResolverType[RESOLVERS[subject]],
        )

    def resize(self, model):
        for tensor in model.inputs:
            self.interpreter.resize_tensor_input(tensor.index, tensor.shape)

    def run(self, case):
        self.interpreter.allocate_tensors()
        for tensor, values in zip(case.model.inputs, case.inputs, strict=True):
            self.interpreter.set_tensor(tensor.index, values)
        self.interpreter.invoke()
        return [self.interpreter.get_tensor(tensor.index) for tensor in case.model.outputs]


class Compiled:
    def __init__(self, subject, model):
        os.environ["VK_DRIVER_FILES"] = str(DEPS / "swiftshader/vk_swiftshader_icd.json")
        api = wheel("options")
        if subject == "npu":
            os.environ.setdefault("OV_CPU_MAX_ISA", "AVX2")
            vendor = DEPS / "openvino/ai_edge_litert/vendors/intel_openvino"
            folders = {
                "compiler_plugin_path": str(vendor / "compiler"),
                "dispatch_library_path": str(vendor / "dispatch"),
            }
            options = api.Options(api.HardwareAccelerator.NPU)
            options.intel_openvino_options.graph_backend = api.IntelOpenVinoGraphBackend.CPU
            options.intel_openvino_options.configs_map["INFERENCE_PRECISION_HINT"] = "f32"
        elif subject == "compiled":
            folders = {}
            options = api.Options(api.HardwareAccelerator.CPU)
            options.cpu_options.kernel_mode = api.CpuKernelMode.BUILTIN
        else:
            folders = {}
            options = api.Options(api.HardwareAccelerator.GPU)
            options.gpu_options.enforce_f32 = subject == "gpu"
        environment = wheel("environment").Environment.create(**folders)
        self.compiled = wheel("compiled_model").CompiledModel.from_buffer(
            model.data, environment=environment, options=options
        )
        if subject != "compiled" and not self.compiled.is_non_cpu_fully_accelerated():
            sys.exit(f"the {subject} subject left some of the model to the CPU")

    def resize(self, model):
        for position, tensor in enumerate(model.inputs):
            if tensor.rank != 0:
                self.compiled.resize_input_tensor(position, tensor.shape, strict=False)

    def run(self, case):
        def carrier(dtype):
            return CARRIERS.get(np.dtype(dtype).type, dtype)

        def buffer_of(values):
            from_host = wheel("tensor_buffer").TensorBuffer.create_from_host_memory
            return from_host(np.array(values, ndmin=1).view(carrier(values.dtype)))

        def input_buffer(position, values):
            if values.ndim != 0:
                return buffer_of(values)
            # A buffer in host memory cannot have a scalar's shape.
            buffer = self.compiled.create_input_buffers(0)[position]
            buffer.write(np.array(values, ndmin=1))
            return buffer

        def read(buffer, tensor):
            return buffer.read(tensor.size, carrier(tensor.dtype)).view(tensor.dtype)

        tensors = case.model.outputs
        outputs = [buffer_of(np.zeros(tensor.shape, tensor.dtype)) for tensor in tensors]
        inputs = [input_buffer(*given) for given in enumerate(case.inputs)]
        self.compiled.run_by_index(0, inputs, outputs)
        return [read(b, t).reshape(t.shape) for b, t in zip(outputs, tensors, strict=True)]


def compare(case, outputs):
    expected = evaluate(case.model, case.inputs)
    for tensor, stored, wanted in zip(case.model.outputs, outputs, expected, strict=True):
        if stored.shape != wanted.shape or not wanted.size:
            print(f"shape {stored.shape}, NumPy {wanted.shape}")
            continue
        got = stored.astype(np.float64)
        if tensor.quantized:
            wanted = np.round(wanted / tensor.scale) + tensor.zero_point
        worst = np.unravel_index(np.argmax(np.nan_to_num(abs(got - wanted), nan=np.inf)), got.shape)
        print(f"farthest at {list(map(int, worst))}: {got[worst]:.9g}, NumPy {wanted[worst]:.9g}")


def main(subject, line):
    half = subject == "gpu-fp16"
    (case,) = probe([line], half)
    runner = (Interpreted if subject in RESOLVERS else Compiled)(subject, case.model)
    compare(case, runner.run(case))
    if "resize=" in line:
        print("after the resize:")
        (case,) = probe([line], half, resized=True)
        runner.resize(case.model)
        compare(case, runner.run(case))


if __name__ == "__main__":
    main(*sys.argv[1:])
