"""opvet's reader and writer against the runtime wheel's reader and interpreter."""

import importlib
import itertools

import numpy as np
import pytest
from files import (
    OP,
    PUBLISHED,
    TYPE,
    code,
    constants,
    made,
    one_node,
    packed,
    plain,
    probe,
    rows,
    run_probe,
    tensor,
    unpacked,
)

from model import OPERATOR_NAMES, schema

litert = importlib.import_module("ai_edge_litert.interpreter")
WEIGHTS = np.arange(6, dtype=np.float32)


def an_add():
    return one_node(OP.ADD, [tensor([2, 3]), (tensor([2, 3]), WEIGHTS)], tensor([2, 3]))


def data_of(model, entry):
    data = model.buffers[entry.buffer].data
    return b"" if data is None else data.tobytes()


def meaning(model, graph):
    """All that a runtime takes from a subgraph."""
    result = [plain(graph.inputs) or [], plain(graph.outputs) or []]
    for entry in graph.tensors:
        shape = plain(entry.shape) or []
        scales = entry.quantization
        quantized = scales is not None and scales.scale is not None and len(scales.scale) > 0
        result.append(
            (
                entry.name or None,
                entry.type,
                shape,
                entry.isVariable,
                plain(entry.shapeSignature) or shape,
            )
        )
        result.append((data_of(model, entry), plain(entry.sparsity)))
        if quantized:
            axis = scales.quantizedDimension if len(scales.scale) > 1 else 0
            result.append((plain(scales.scale), plain(scales.zeroPoint), axis))
    for node in graph.operators:
        used = model.operatorCodes[node.opcodeIndex]
        number = max(used.builtinCode, used.deprecatedBuiltinCode)
        result.append((number, used.version, used.customCode, plain(node.builtinOptions)))
        lists = (node.inputs, node.outputs, node.intermediates, node.customOptions)
        result.append([plain(each) or [] for each in lists])
    return result


@pytest.mark.parametrize("path", PUBLISHED, ids=lambda path: path.stem)
def test_a_published_model_is_written_back_as_it_was(path):
    original = unpacked(path.read_bytes())
    copy = unpacked(probe("rewrite", path, None, "keep-names"))
    for theirs, ours in zip(original.subgraphs, copy.subgraphs, strict=True):
        for number, entry in enumerate(theirs.tensors):
            entry.name = entry.name or f"t{number}".encode()
        assert meaning(copy, ours) == meaning(original, theirs)


def test_without_names_none_is_left_and_a_stateful_model_still_runs():
    path = next(path for path in PUBLISHED if path.stem == "okay_nabu")
    original = unpacked(path.read_bytes())
    names = [entry.name for graph in original.subgraphs for entry in graph.tensors]
    names += [getattr(n.builtinOptions, "sharedName", b"") for n in original.subgraphs[0].operators]
    copy = probe("rewrite", path)
    assert b"stream" in b"".join(filter(None, names))
    assert not [name for name in names if name and len(name) > 5 and name in copy]

    codes = [
        original.operatorCodes[n.opcodeIndex].builtinCode for n in original.subgraphs[0].operators
    ]
    logit = original.subgraphs[0].operators[codes.index(OP.LOGISTIC)].inputs[0]

    def outputs(content):
        interpreter = litert.Interpreter(
            model_content=content, experimental_preserve_all_tensors=True
        )
        interpreter.allocate_tensors()
        (given,) = interpreter.get_input_details()
        random = np.random.default_rng(1)
        for _ in range(60):
            interpreter.set_tensor(given["index"], random.integers(-128, 128, given["shape"], "i1"))
            interpreter.invoke()
            yield interpreter.get_tensor(logit).item()

    expected = list(outputs(path.read_bytes()))
    assert list(outputs(copy)) == expected and len(set(expected)) > 1


def filled_options(name):
    """Every field has a value that is not its default. Each subgraph that it names is 1."""
    options = made(name)
    for position, (field, default) in enumerate(vars(options).items()):
        is_list = hasattr(getattr(schema, name), field[0].upper() + field[1:] + "Length")
        callee = "subgraph" in field.lower() or field == "calledComputations"
        if is_list:
            value = [1, 1] if callee else [1, 0, 1]
        elif default is None:
            value = "text " + field
        elif isinstance(default, bool):
            value = not default
        else:
            value = 1 if callee else type(default)(position + 3)
        setattr(options, field, value)
    return options


def test_every_options_table_of_the_schema_is_written_back(tmp_path):
    model = an_add()
    model.subgraphs.append(made("SubGraph"))
    nodes = model.subgraphs[0].operators
    for union, field in (
        (schema.BuiltinOptions, "builtinOptions"),
        (schema.BuiltinOptions2, "builtinOptions2"),
    ):
        for name, tag in vars(union).items():
            if name.endswith("Options"):
                fields = {field + "Type": tag, field: filled_options(name)}
                nodes.append(made("Operator", inputs=[0], outputs=[], **fields))
    assert len(nodes) > 140
    copy = unpacked(probe("rewrite", model, tmp_path, "keep-names"))
    for theirs, ours in zip(nodes, copy.subgraphs[0].operators, strict=True):
        assert plain(ours.builtinOptions) == plain(theirs.builtinOptions)
        assert plain(ours.builtinOptions2) == plain(theirs.builtinOptions2)


def test_operators_have_the_schemas_names_also_in_old_files(tmp_path):
    model = an_add()
    numbers = [number for number in OPERATOR_NAMES if number != 255]
    model.operatorCodes = [code(number) for number in numbers]
    model.operatorCodes.append(made("OperatorCode", deprecatedBuiltinCode=OP.MUL))
    model.operatorCodes.append(code(OP.CUSTOM, customCode="MyOperator"))
    nodes = model.subgraphs[0].operators
    nodes += [made("Operator", opcodeIndex=i) for i in range(1, len(model.operatorCodes))]
    expected = [OPERATOR_NAMES[number] for number in numbers] + ["MUL", "MyOperator"]
    assert [row[0] for row in rows("layers", model, tmp_path)] == expected


def test_only_called_subgraphs_are_written_and_signatures_are_read(tmp_path):
    model = an_add()
    model.subgraphs += [an_add().subgraphs[0], made("SubGraph", tensors=[tensor([7])])]
    model.operatorCodes.append(code(OP.CALL_ONCE))
    call = made("Operator", opcodeIndex=1, builtinOptionsType=schema.BuiltinOptions.CallOnceOptions)
    call.builtinOptions = made("CallOnceOptions", initSubgraphIndex=2)
    model.subgraphs[0].operators.append(call)
    ports = [[made("TensorMap", name=name, tensorIndex=i)] for name, i in (("x", 0), ("y", 2))]
    model.signatureDefs = [
        made("SignatureDef", signatureKey="go", subgraphIndex=1, inputs=ports[0], outputs=ports[1])
    ]
    assert rows("signatures", model, tmp_path) == [["go", "1", "x", "0"], ["go", "1", "y", "2"]]
    first, callee = unpacked(probe("rewrite", model, tmp_path)).subgraphs
    assert first.operators[1].builtinOptions.initSubgraphIndex == 1
    assert list(callee.tensors[0].shape) == [7]


def test_buffers_past_the_flatbuffer_and_appended_metadata(tmp_path):
    model = an_add()
    model.buffers[1] = made("Buffer", offset=1024, size=WEIGHTS.nbytes)
    model.operatorCodes = [code(OP.CUSTOM, customCode="Large")]
    node = model.subgraphs[0].operators[0]
    node.largeCustomOptionsOffset, node.largeCustomOptionsSize = 1024 + WEIGHTS.nbytes, 3
    data = packed(model).ljust(1024, b"\0") + WEIGHTS.tobytes() + b"abc" + b"PK\3\4 labels"
    assert constants(data, tmp_path)[1] == WEIGHTS.tobytes()
    copy = unpacked(probe("rewrite", data, tmp_path))
    assert bytes(copy.subgraphs[0].operators[0].customOptions) == b"abc"
    assert b"cut short" in run_probe("layers", data[:1030], tmp_path).stderr


def test_types_that_opvet_does_not_compute_with_are_passed_on(tmp_path):
    text = np.frombuffer(b"\1\0\0\0\x0c\0\0\0\x0e\0\0\0hi", np.uint8)
    inputs = [tensor([2], type=TYPE.COMPLEX64), (tensor([1], type=TYPE.STRING), text)]
    model = one_node(OP.ADD, inputs, tensor([2], type=TYPE.BFLOAT16))
    assert "c64" in rows("layers", model, tmp_path)[0][1]
    copy = unpacked(probe("rewrite", model, tmp_path))
    assert [entry.type for entry in copy.subgraphs[0].tensors] == [8, 5, 18]
    assert data_of(copy, copy.subgraphs[0].tensors[1]) == text.tobytes()


def sparse_model(dense, order, blocks, compressed, index_type):
    """`blocks` maps an axis to its block's size, and `compressed` says which levels are so."""
    split = [
        n
        for a, size in enumerate(dense.shape)
        for n in (size // blocks.get(a, 1), blocks.get(a, 1))
    ]
    inner = [2 * axis + 1 for axis in blocks]
    unused = [2 * axis + 1 for axis in range(dense.ndim) if axis not in blocks]
    walked = dense.reshape(split).transpose([2 * axis for axis in order] + inner + unused)
    walked = walked.reshape(walked.shape[: len(compressed)])
    entries, levels = [walked], []
    for size, is_compressed in zip(walked.shape, compressed, strict=True):
        kept = [[i for i in range(size) if not is_compressed or np.any(e[i])] for e in entries]
        entries = [entry[i] for entry, row in zip(entries, kept, strict=True) for i in row]
        level = made("DimensionMetadata", denseSize=0 if is_compressed else size)
        if is_compressed:
            level.format = schema.DimensionType.SPARSE_CSR
            level.arraySegmentsType = getattr(schema.SparseIndexVector, index_type)
            level.arrayIndicesType = level.arraySegmentsType
            starts = [0, *itertools.accumulate(map(len, kept))]
            level.arraySegments = made(index_type, values=starts)
            level.arrayIndices = made(index_type, values=sum(kept, []))
        levels.append(level)
    traversal = list(order) + list(range(dense.ndim, len(compressed)))
    sparsity = made("SparsityParameters", traversalOrder=traversal, dimMetadata=levels)
    sparsity.blockMap = list(blocks) or None
    stored = (tensor(dense.shape, sparsity=sparsity), np.array(entries, np.float32))
    return one_node(OP.DENSIFY, [stored], tensor(dense.shape))


def sparse_values(shape):
    random = np.random.default_rng(2)
    return (random.integers(1, 99, shape) * (random.random(shape) < 0.15)).astype(np.float32)


@pytest.mark.parametrize(
    ("shape", "order", "blocks", "compressed", "index_type"),
    [
        ((6, 8), (0, 1), {}, (0, 1), "Int32Vector"),
        ((6, 8), (1, 0), {}, (1, 1), "Uint8Vector"),
        ((6, 16), (0, 1), {1: 4}, (0, 1, 0), "Uint16Vector"),
        ((8, 12), (0, 1), {0: 4, 1: 2}, (0, 1, 0, 0), "Uint8Vector"),
        ((8, 1, 2, 6), (0, 1, 2, 3), {0: 2}, (0, 0, 0, 1, 0), "Int32Vector"),
        ((3, 4, 5), (2, 0, 1), {}, (1, 0, 1), "Uint16Vector"),
    ],
)
def test_sparse_layouts_unpack_as_in_the_runtime(
    tmp_path, shape, order, blocks, compressed, index_type
):
    dense = sparse_values(shape)
    model = sparse_model(dense, order, blocks, compressed, index_type)
    assert constants(model, tmp_path)[0] == dense.tobytes()
    copy = probe("rewrite", model, tmp_path)
    sparsity = unpacked(copy).subgraphs[0].tensors[0].sparsity
    assert plain(sparsity) == plain(model.subgraphs[0].tensors[0].sparsity)
    kernels = litert.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = litert.Interpreter(model_content=copy, experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    interpreter.invoke()
    assert np.array_equal(interpreter.get_tensor(1), dense)


def changed(path, value):
    """An ADD with the member at that path, from the model on, set to the value."""
    model = an_add()
    graph = model.subgraphs[0]
    roots = {"model": model, "graph": graph, "node": graph.operators[0]}
    roots |= {"input": graph.tensors[0], "weights": graph.tensors[1]}
    root, member = path.split(".")
    setattr(roots[root], member, value)
    return model


def a_cycle():
    model = changed("node.inputs", [0, 3])
    model.subgraphs[0].tensors.append(tensor([2, 3]))
    model.subgraphs[0].operators.append(made("Operator", inputs=[2, 2], outputs=[3]))
    return model


def a_recursion():
    model = changed("node.builtinOptionsType", schema.BuiltinOptions.WhileOptions)
    model.subgraphs[0].operators[0].builtinOptions = made("WhileOptions")
    return model


def a_sparse_index_out_of_range():
    model = sparse_model(sparse_values((6, 8)), (0, 1), {}, (0, 1), "Int32Vector")
    model.subgraphs[0].tensors[0].sparsity.dimMetadata[1].arrayIndices.values[0] = 8
    return model


def a_sparse_bomb():
    model = sparse_model(sparse_values((6, 8)), (0, 1), {}, (0, 1), "Int32Vector")
    model.subgraphs[0].tensors[0].shape = [6, 300_000_000]
    return model


TWO_SCALES = made("QuantizationParameters", scale=[1, 2], zeroPoint=[0, 0], quantizedDimension=1)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"", "it is empty"),
        (b"\x89HDF\r\n\x1a\n" * 9, "not a .tflite model"),
        (b"\0\0PK\3\4" + bytes(40), "zip archive"),
        (packed(an_add())[:-60], "cut short"),
        ("/no/such.tflite", "No such file"),
        ("/tmp", "not a regular file"),
        (changed("model.version", 2), "schema version 2"),
        (changed("model.subgraphs", []), "no subgraph"),
        (changed("node.opcodeIndex", 1), "node 0: operator code 1 is out of range"),
        (changed("node.inputs", [0, 3]), "node 0: tensor 3 is out of range"),
        (changed("node.outputs", [1]), "node 0 writes tensor 1, which is a constant"),
        (changed("graph.outputs", [-1]), "tensor -1 is out of range"),
        (changed("graph.inputs", []), "reads tensor 0, which has no values"),
        (changed("weights.buffer", 2), "tensor 1: buffer 2 is out of range"),
        (changed("weights.shape", [2, 4]), "takes 32 bytes, but its buffer has 24"),
        (changed("weights.externalBuffer", 1), "in another file"),
        (changed("input.shape", [65536, 65536]), "more than 2^31 elements"),
        (changed("input.shape", [1] * 9), "rank is limited to 8"),
        (changed("input.shape", [-2]), "the size -2"),
        (changed("input.type", 99), "type 99 is unknown"),
        (
            one_node(OP.ABS, [tensor([2, 3], type=9, quantization=TWO_SCALES)], tensor([1])),
            "do not fit axis 1",
        ),
        (a_cycle(), "form a cycle"),
        (a_recursion(), "call one another in a cycle"),
        (a_sparse_index_out_of_range(), "sparse index 8 is out of range"),
        (a_sparse_bomb(), "would unpack to more than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_error_that_names_the_cause(tmp_path, source, message):
    done = run_probe("layers", source, tmp_path)
    (line,) = done.stderr.decode().splitlines()
    assert done.returncode == 2 and line.startswith("cannot read the model /") and message in line
