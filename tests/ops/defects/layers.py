"""Convolutions, matrix products and pools."""

import math

import numpy as np

from defects import KERNELS, Defect

CONVOLUTIONS = ("CONV_2D", "DEPTHWISE_CONV_2D")
WEIGHTED = (*CONVOLUTIONS, "TRANSPOSE_CONV", "FULLY_CONNECTED", "BATCH_MATMUL")
INEXACT = ("wrong", "imprecise")
TANH = 4


def data(node):
    return node.inputs[2 if node.op == "TRANSPOSE_CONV" else 0]


def weights(node):
    return node.inputs[1]


def dynamic_range(node):
    return data(node).type == "f32" and weights(node).type == "i8"


def per_tensor(tensor):
    return np.ndim(tensor.scale) == 0


def multiplier(node):
    """The largest factor from a quantised layer's accumulator to its output."""
    if not node.outputs[0].quantized:
        return 0
    return data(node).scale * np.max(weights(node).scale) / node.outputs[0].scale


def least_multiplier(node):
    return multiplier(node) * np.min(weights(node).scale) / np.max(weights(node).scale)


def terms(node):
    if node.op == "BATCH_MATMUL":
        return node.inputs[0].shape[-2 if node.options.adjX else -1]
    return weights(node).size // node.outputs[0].shape[-1]


def largest_bias(node):
    position = 3 if node.op == "TRANSPOSE_CONV" else 2
    bias = node.inputs[position] if position < len(node.inputs) else None
    if bias is None:
        return 0
    if bias.constant:
        return np.abs(bias.stored().astype(float)).max(initial=0)
    return 2**31 if node.settings.get("data") == "wide" else 2 * 32768 * 128


def may_pass_32_bits(node):
    """Whether a sum can lie more than 2^30 output steps from zero."""
    largest_term = {"i16": 32768 * 128}.get(data(node).type, 255 * 255)
    return multiplier(node) * (terms(node) * largest_term + largest_bias(node)) >= 2**30


def stale_row_sums(node):
    if node.op == "CONV_2D":
        asymmetric = not per_tensor(weights(node))
    else:
        asymmetric = node.options.asymmetricQuantizeInputs
    return dynamic_range(node) and asymmetric and not weights(node).constant


def has_two_batch_axes(node):
    resized = "resize" in node.settings
    return any(math.prod(t.shape[:-3]) > 1 or (resized and t.rank > 3) for t in node.inputs)


def depthwise_channels(node):
    return weights(node).shape[3]


def window_sum_may_overflow(node):
    if node.type == "f32":  # Only an earlier node makes such values.
        return not node.inputs[0].is_input and float(node.settings.get("mag", 1)) > 3
    largest = (
        100 if node.settings.get("data") == "wide" else 10 * float(node.settings.get("mag", 1))
    )
    taps = node.options.filterHeight * node.options.filterWidth
    return node.type == "f16" and taps * largest > 65504


DEFECTS = [
    Defect(
        subjects=KERNELS,
        ops=CONVOLUTIONS,
        verdicts=INEXACT,
        title="Convolutions ignore a fused TANH or SIGN_BIT.",
        evidence="The example gives -8.92 for -1. CalculateActivationRange treats both as no "
        "activation, and nothing refuses them.",
        example="CONV_2D f32 in=1x2x2x4 act=tanh",
        strikes=lambda node: node.options.fusedActivationFunction >= TANH,
    ),
    Defect(
        subjects=("builtin",),
        ops=("DEPTHWISE_CONV_2D",),
        verdicts=("crash",),
        title="DEPTHWISE_CONV_2D crashes when it has no bias operand.",
        evidence="The process dies with SIGSEGV. Prepare accepts two inputs, and the optimised "
        "kernels then read the bias through a null pointer.",
        example="DEPTHWISE_CONV_2D f32 in=1x2x2x2 bias=omitted",
        strikes=lambda node: len(node.inputs) == 2,
    ),
    Defect(
        subjects=("builtin",),
        ops=("DEPTHWISE_CONV_2D",),
        verdicts=("hang", "crash"),
        title="Float DEPTHWISE_CONV_2D never returns with more than 4,832 output channels.",
        evidence="It finishes at once with 4,832 channels, and has not after 6 s with one more. "
        "Its loop advances by as many pixels as fit a buffer of 4,832 floats, which is "
        "then none.",
        example="DEPTHWISE_CONV_2D f32 in=1x1x1x4833",
        strikes=lambda node: weights(node).type == "f32" and depthwise_channels(node) > 4832,
    ),
    Defect(
        subjects=KERNELS,
        ops=("DEPTHWISE_CONV_2D",),
        verdicts=(*INEXACT, "unstable"),
        title="Dynamic-range DEPTHWISE_CONV_2D is wrong past its first channel if the weights "
        "have one scale.",
        evidence="The example gave -4.7e13 for 1.59. The kernel reads a scale for each channel "
        "from a list of one.",
        example="DEPTHWISE_CONV_2D f32 in=1x2x2x8 weights=i8",
        strikes=lambda node: dynamic_range(node) and per_tensor(weights(node)),
    ),
    Defect(
        subjects=KERNELS,
        ops=("DEPTHWISE_CONV_2D",),
        verdicts=(*INEXACT, "unstable"),
        title="DEPTHWISE_CONV_2D with int16 inputs reads int4 weights as int8.",
        evidence="The example gives 32767 for -13870. Prepare accepts the pair, and the 16-bit "
        "path does not unpack the weights.",
        example="DEPTHWISE_CONV_2D i16 in=1x2x2x8 weights=i4_axis",
        strikes=lambda node: node.type == "i16" and weights(node).type == "i4",
    ),
    Defect(
        subjects=KERNELS,
        ops=("FULLY_CONNECTED", "BATCH_MATMUL", "CONV_2D"),
        verdicts=INEXACT,
        title="Dynamic-range layers with asymmetric inputs are wrong once their fed weights "
        "change.",
        evidence="With its weights negated, the example gives 3.89 for -13.24. The sums of the "
        "weights' rows are computed at the first invocation and kept.",
        example="FULLY_CONNECTED f32 in=1x8 out_c=4 asymmetric=on weights=i8 weights_fed=on "
        "data=positive",
        strikes=stale_row_sums,
    ),
    Defect(
        subjects=("builtin",),
        ops=("CONV_2D",),
        verdicts=INEXACT,
        title="Float CONV_2D on several threads keeps the first weights that it is fed.",
        evidence="With its weights and input negated, the example gives -10.16 for -0.187. The "
        "kernel keeps its transposed copy of the weights unless they lie in the arena "
        "or are dynamic, and a caller's buffer is neither.",
        example="CONV_2D f32 in=1x4x4x2 out_c=2 kernel=2x2 weights_fed=on threads=2",
        strikes=lambda node: (
            weights(node).type == "f32" and not {"weights_fed", "threads"} - set(node.settings)
        ),
    ),
    Defect(
        subjects=KERNELS,
        ops=("BATCH_MATMUL",),
        verdicts=INEXACT,
        title="Dynamic-range BATCH_MATMUL is wrong with more than one batch axis.",
        evidence="The example gives -3.17 for -5.33. The kernel steps through the rows' scales "
        "and the weights' sums by one matrix on every batch axis, and leaves the "
        "outermost of three out of the sums.",
        example="BATCH_MATMUL f32 a=2x2x2x2 b=2x2x2x3 weights=i8 b_const=on",
        strikes=lambda node: dynamic_range(node) and has_two_batch_axes(node),
    ),
    Defect(
        subjects=KERNELS,
        ops=WEIGHTED,
        verdicts=INEXACT,
        title="Quantised layers wrap instead of saturating when a result lies 2^31 steps or "
        "more from zero.",
        evidence="The example gives 32767 for -32768. The rescaled sum is cut to 32 bits before "
        "it is clamped.",
        example="CONV_2D i16 in=1x1x1x64 out_c=8 act=relu_n1_to_1 data=negative mag=1000 gain=20",
        strikes=may_pass_32_bits,
    ),
    Defect(
        subjects=("xnnpack",),
        ops=("BATCH_MATMUL",),
        verdicts=(*INEXACT, "unstable", "error"),
        title="Dynamic-range BATCH_MATMUL returns zeros when its int8 operand is fed.",
        evidence="The example gives 0 for 3.50. A resize of that operand's batch axis fails to "
        "prepare.",
        example="BATCH_MATMUL f32 a=2x3 b=3x2 weights=i8",
        strikes=lambda node: dynamic_range(node) and not weights(node).constant,
    ),
    Defect(
        subjects=("xnnpack",),
        ops=("BATCH_MATMUL",),
        verdicts=("error",),
        title="BATCH_MATMUL with an empty operand is claimed, and then fails to prepare.",
        evidence="Allocating tensors fails with 'XNNPack delegate failed to reshape runtime'. "
        "The builtin kernel runs the model.",
        example="BATCH_MATMUL f32 a=3x0 b=0x4",
        strikes=lambda node: any(tensor.size == 0 for tensor in node.inputs),
    ),
    Defect(
        subjects=("xnnpack",),
        ops=WEIGHTED,
        verdicts=("error",),
        title="Quantised layers whose multiplier is 256 or more are claimed, and then fail to "
        "prepare.",
        evidence="Allocating tensors fails with 'failed to create XNNPACK runtime'. The builtin "
        "kernel runs the model.",
        example="FULLY_CONNECTED i8 in=1x4 act=relu6 mag=1000 gain=600",
        strikes=lambda node: multiplier(node) >= 256,
    ),
    Defect(
        subjects=("xnnpack", *KERNELS),
        ops=("AVERAGE_POOL_2D",),
        verdicts=INEXACT,
        title="Float AVERAGE_POOL_2D overflows when a window's sum does, though its mean does not.",
        evidence="The example gives infinity for 9901. In float32, a mean of 9.0e37 comes out as "
        "infinity from XNNPACK, and as the largest number from the other two.",
        example="AVERAGE_POOL_2D f16 in=1x4x4x1 kernel=4x4 data=extreme mag=1000",
        strikes=window_sum_may_overflow,
    ),
    Defect(
        subjects=KERNELS,
        ops=(*CONVOLUTIONS, "TRANSPOSE_CONV", "FULLY_CONNECTED"),
        verdicts=INEXACT,
        title="A 16-bit layer gives zero where a channel's multiplier is below 2^-32.",
        evidence="The example gives 0 for 1.07, which is due from the 64-bit bias. "
        "QuantizeMultiplier flushes such a multiplier to zero.",
        example="DEPTHWISE_CONV_2D i16 in=1x8x7x6 multiplier=8 kernel=3x3 stride=2x2 dilation=2x2 "
        "weights=per_axis data=wide mag=3 gain=0.004 seed=7853",
        strikes=lambda node: data(node).type == "i16" and least_multiplier(node) < 2**-32,
    ),
]
