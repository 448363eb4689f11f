#pragma once

#include "graph/options.h"

// Where a .tflite file keeps what we use: each field's position in its table. An operator's options
// are declared with the operator.
namespace opvet::schema {

inline constexpr const char* kIdentifier = "TFL3";
inline constexpr int kVersion = 3;
inline constexpr int kBufferAlignment = 16;

// A field's place in a FlatBuffers vtable.
constexpr uint16_t at(int field) { return 4 + 2 * field; }

namespace model {
inline constexpr int kVersion = 0, kOperatorCodes = 1, kSubgraphs = 2, kDescription = 3,
                     kBuffers = 4, kSignatures = 7;
}
namespace subgraph {
inline constexpr int kTensors = 0, kInputs = 1, kOutputs = 2, kOperators = 3, kName = 4;
}
namespace signature {
inline constexpr int kInputs = 0, kOutputs = 1, kKey = 2, kSubgraph = 4;
}
namespace port {
inline constexpr int kName = 0, kTensor = 1;
}
namespace buffer {
inline constexpr int kData = 0, kOffset = 1, kSize = 2;
}
namespace tensor {
inline constexpr int kShape = 0, kType = 1, kBuffer = 2, kName = 3, kQuantization = 4,
                     kIsVariable = 5, kSparsity = 6, kShapeSignature = 7, kHasRank = 8,
                     kExternalBuffer = 10;
inline constexpr int kLastType = 22;
}  // namespace tensor
namespace quantization {
inline constexpr int kScale = 2, kZeroPoint = 3, kDetailsTag = 4, kDetails = 5, kAxis = 6;
}
namespace blockwise {
inline constexpr int kScales = 0, kZeroPoints = 1, kBlockSize = 2, kBlockShape = 3;
inline constexpr int kTag = 2;
}  // namespace blockwise
namespace sparsity {
inline constexpr int kTraversalOrder = 0, kBlockMap = 1, kDimensions = 2;
}
namespace dimension {
inline constexpr int kFormat = 0, kDenseSize = 1, kSegmentsTag = 2, kSegments = 3, kIndicesTag = 4,
                     kIndices = 5;
inline constexpr int kCompressedRows = 1;
}  // namespace dimension
namespace index_vector {
inline constexpr int kValues = 0;
inline constexpr int kInt32Tag = 1, kUint16Tag = 2, kUint8Tag = 3;
}  // namespace index_vector
namespace code {
inline constexpr int kOldBuiltin = 0, kCustom = 1, kVersion = 2, kBuiltin = 3;
inline constexpr int kLargestOld = 127, kCustomCode = 32;
}  // namespace code
namespace node {
inline constexpr int kCodeIndex = 0, kInputs = 1, kOutputs = 2, kOptionsTag = 3, kOptions = 4,
                     kCustomOptions = 5, kIntermediates = 8, kLargeCustomOffset = 9,
                     kLargeCustomSize = 10, kOptions2Tag = 11, kOptions2 = 12;
}
namespace reshape {
inline constexpr int kCode = 22, kTag = 17;
inline constexpr Slot kNewShape{0, Slot::kInts};
}  // namespace reshape

}  // namespace opvet::schema
