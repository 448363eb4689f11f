from defects import Defect
from defects.gpu import CRASH, GPU, POOLS, WRONG
from defects.layers import data, weights
from defects.reductions import shapes

SAME = 0


def is_grouped(node):
    return node.inputs[0].shape[3] != node.inputs[1].shape[3]


def pointwise(node):
    return weights(node).shape[1:3] == (1, 1)


def strided(node):
    return (node.options.strideH, node.options.strideW) != (1, 1)


def has_quantized_weights(node):
    return weights(node).quantized or node.settings.get("weights") == "dequantized"


def has_run_time_weights(node):
    return "weights_fed" in node.settings or node.settings.get("weights") == "dequantized"


def rows_are_not_the_last_axis(node):
    return any(len(shape) == 1 or shape[-1] != weights(node).shape[1] for shape in shapes(node))


def has_bias(node):
    return len(node.inputs) > 2 and node.inputs[2] is not None


def differs_from_size_that_input_implies(node):
    """Whether padding a transposed convolution as a plain one would give another output size."""
    options = node.options
    for axis, stride in ((1, options.strideH), (2, options.strideW)):
        size, kernel = data(node).shape[axis], weights(node).shape[axis]
        padding = max(0, kernel - (size - 1) % stride - 1) if options.padding == SAME else 0
        if (size - 1) * stride + kernel - padding != node.outputs[0].shape[axis]:
            return True
    return False


DEFECTS = [
    Defect(
        subjects=GPU,
        ops=("CONV_2D",),
        verdicts=WRONG,
        title="CONV_2D with quantised weights is wrong with groups.",
        evidence="The example gives 22 for 127.",
        example="CONV_2D i8 in=1x3x3x8 out_c=8 groups=2",
        strikes=lambda node: (
            has_quantized_weights(node) and node.inputs[0].shape[3] != weights(node).shape[3]
        ),
    ),
    Defect(
        subjects=GPU,
        ops=("CONV_2D",),
        verdicts=WRONG,
        title="A 1x1 CONV_2D with quantised weights ignores its stride.",
        evidence="The example gives 113 for 49. The accelerator logs that its own output shape "
        "is the input's.",
        example="CONV_2D i8 in=1x3x3x4 out_c=4 stride=2x2",
        strikes=lambda node: has_quantized_weights(node) and pointwise(node) and strided(node),
    ),
    Defect(
        subjects=GPU,
        ops=("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"),
        verdicts=("crash",),
        title="Layers with a fed bias abort while the model is compiled.",
        evidence="The process dies with SIGABRT.",
        example="CONV_2D f32 in=1x3x3x4 out_c=4 bias=fed",
        strikes=lambda node: node.settings.get("bias") == "fed",
    ),
    Defect(
        subjects=GPU,
        ops=("DEPTHWISE_CONV_2D",),
        verdicts=WRONG,
        title="A 1x1 DEPTHWISE_CONV_2D is wrong with a depth multiplier.",
        evidence="The example gives 0.911 for -2.727.",
        example="DEPTHWISE_CONV_2D f32 in=1x2x1x8 multiplier=2",
        strikes=lambda node: pointwise(node) and node.options.depthMultiplier > 1,
    ),
    Defect(
        subjects=GPU,
        ops=("DEPTHWISE_CONV_2D",),
        verdicts=("crash",),
        title="DEPTHWISE_CONV_2D with a depth multiplier crashes unless its weights are constant.",
        evidence="The process dies with SIGSEGV while the model is compiled.",
        example="DEPTHWISE_CONV_2D u8 in=1x2x9x3 multiplier=3 stride=2x2 weights_fed=on",
        strikes=lambda node: has_run_time_weights(node) and node.options.depthMultiplier > 1,
    ),
    Defect(
        subjects=GPU,
        ops=("TRANSPOSE_CONV",),
        verdicts=WRONG,
        title="TRANSPOSE_CONV takes its padding from the input's size, not the output's.",
        evidence="With a 3x3 kernel, stride 2 and SAME padding, a 4x4 input is right and a 3x3 "
        "one gives 4.73 for -10.40.",
        example="TRANSPOSE_CONV f32 in=1x3x3x4 out_c=4 kernel=3x3 stride=2x2 pad=same",
        strikes=differs_from_size_that_input_implies,
    ),
    Defect(
        subjects=GPU,
        ops=("FULLY_CONNECTED",),
        verdicts=WRONG,
        title="FULLY_CONNECTED is wrong if its input has rank 1, or a row spans several axes.",
        evidence="The example gives -4.79 for -5.81.",
        example="FULLY_CONNECTED f32 in=4 out_c=2",
        strikes=rows_are_not_the_last_axis,
    ),
    Defect(
        subjects=GPU,
        ops=("FULLY_CONNECTED",),
        verdicts=WRONG,
        title="FULLY_CONNECTED with quantised weights is wrong if it must flatten its input's "
        "leading axes.",
        evidence="The example gives 53 for 125.",
        example="FULLY_CONNECTED i8 in=2x2x4x7 out_c=4",
        strikes=lambda node: (
            has_quantized_weights(node) and data(node).rank > 2 and not node.options.keepNumDims
        ),
    ),
    Defect(
        subjects=GPU,
        ops=("FULLY_CONNECTED",),
        verdicts=WRONG,
        title="FULLY_CONNECTED is wrong if it has a bias and its weights are not constant.",
        evidence="The example gives 1.38 for -3.51, and is right without the bias.",
        example="FULLY_CONNECTED f32 in=2x5 out_c=7 weights_fed=on",
        strikes=lambda node: has_run_time_weights(node) and has_bias(node),
    ),
    Defect(
        subjects=GPU,
        ops=("MAX_POOL_2D",),
        verdicts=WRONG,
        title="MAX_POOL_2D never gives less than -10,000.",
        evidence="The example gives -10000 for -238181. The search for the maximum starts from "
        "that number.",
        example="MAX_POOL_2D f32 in=1x2x2x4 kernel=2x2 data=negative mag=50000",
        strikes=lambda node: float(node.settings.get("mag", 1)) >= 1000,
    ),
    Defect(
        subjects=GPU,
        ops=("LSTM",),
        verdicts=WRONG,
        title="The basic LSTM kernel is wrong unless its units are a multiple of 4.",
        evidence="The example gives -0.334 for 0.044, and is right with 4 units.",
        example="LSTM f32 in=1x4 units=2",
        strikes=lambda node: node.outputs[0].shape[1] % 4 != 0,
    ),
    Defect(
        subjects=GPU,
        ops=("LSTM",),
        verdicts=("wrong",),
        title="The basic LSTM kernel gives NaN when a gate's sum is large.",
        evidence="The example gives NaN for -0.935.",
        example="LSTM f32 in=1x4 units=4 mag=1000",
        strikes=lambda node: (
            node.settings.get("data") == "wide" or float(node.settings.get("mag", 1)) >= 25
        ),
    ),
    Defect(
        GPU,
        ("PAD",),
        WRONG,
        "A pool after a PAD ignores the zeros that were padded.",
        "The mean comes out as -0.199 for -0.0886, and the largest of negative values and padding "
        "as -3.70 for 0. The PAD becomes the pool's own padding, which is not counted.",
        "PAD f32 in=1x2x2x1 spatial=on before=1,1 after=1,1 | AVERAGE_POOL_2D f32 in=@0 kernel=3x3",
        lambda node: any(reader.op in POOLS for reader in node.outputs[0].readers),
    ),
    Defect(
        GPU,
        ("CONV_2D",),
        WRONG,
        "In fp16 and mixed precision, a 3x3 CONV_2D that is large enough for Winograd's transform "
        "is wrong.",
        "The shader does not compile where the driver lacks fp16 arithmetic, and the run reports "
        "success: 3.80 for -115.6. Only opvet has shown this, as the Python API cannot ask for "
        "fp16.",
        "CONV_2D f32 in=1x24x24x64 out_c=64 kernel=3x3 pad=same",
        says="(?s)'f16' type used without 'f16' extension.*t_buffer",
    ),
    Defect(
        GPU,
        ("CONV_2D",),
        WRONG,
        "CONV_2D with fed weights is wrong with groups.",
        "The example gives -3.96 for 6.59.",
        "CONV_2D f32 in=1x2x2x8 out_c=8 groups=2 weights_fed=on",
        lambda node: "weights_fed" in node.settings and is_grouped(node),
    ),
    Defect(
        GPU,
        ("DEPTHWISE_CONV_2D",),
        CRASH,
        "DEPTHWISE_CONV_2D with a depth multiplier crashes on sparse weights.",
        "The process dies of SIGSEGV while the model is compiled, though DENSIFY is not taken.",
        "DEPTHWISE_CONV_2D f32 in=1x3x3x2 multiplier=2 weights=sparse",
        lambda node: node.options.depthMultiplier > 1,
        says="(?s)SIGSEGV.*DENSIFY",
    ),
    Defect(
        GPU,
        ("FULLY_CONNECTED", "CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "BATCH_MATMUL"),
        CRASH,
        "Fed weights with a scale for each channel end the process.",
        'The compilation stops with "Check failed: params->scale->size == 1".',
        "FULLY_CONNECTED i8 in=2x2 out_c=4 weights=per_axis weights_fed=on",
        says="Check failed: params->scale->size == 1",
    ),
    Defect(
        GPU,
        ("BATCH_MATMUL",),
        CRASH,
        "BATCH_MATMUL of a tensor with itself ends the process.",
        'The compilation stops with "Check failed: !IsInput(consumer, value)".',
        "RESHAPE f32 in=1 shape=1,1,1,1 | BATCH_MATMUL f32 a=@0 b=@0",
        lambda node: node.inputs[0] is node.inputs[1],
        says="is already a consumer of the value",
    ),
    Defect(
        GPU,
        ("FULLY_CONNECTED",),
        ("error",),
        "A node after a quantised FULLY_CONNECTED that flattens its input can fail to compile.",
        "The accelerator gives the layer's output the input's leading axes, and logs the mismatch.",
        "FULLY_CONNECTED i8 in=1x3x8x3 out_c=4 | SLICE i8 in=@0 begin=15,2 size=2,1",
        lambda node: node.inputs[0].rank > 2 and not node.options.keepNumDims,
        says="Shape mismatch in GpuModelBuilder",
    ),
]
