#pragma once

#include "graph/options.h"

// Where a .tflite file keeps what we use: each field's position in its table. An operator's options
// are declared with the operator.
namespace opvet::schema {

inline constexpr const char* kIdentifier = "TFL3";
inline constexpr int kVersion = 3;
inline constexpr int kBufferAlignment = 16;

namespace model {
inline constexpr int kVersion = 0, kOperatorCodes = 1, kSubgraphs = 2, kDescription = 3,
                     kBuffers = 4;
}
namespace subgraph {
inline constexpr int kTensors = 0, kInputs = 1, kOutputs = 2, kOperators = 3;
}
namespace buffer {
inline constexpr int kData = 0;
}
namespace tensor {
inline constexpr int kShape = 0, kType = 1, kBuffer = 2, kName = 3, kQuantization = 4,
                     kIsVariable = 5, kSparsity = 6, kShapeSignature = 7, kHasRank = 8;
}
namespace quantization {
inline constexpr int kScale = 2, kZeroPoint = 3, kDetailsTag = 4, kDetails = 5, kAxis = 6;
}
namespace blockwise {
inline constexpr int kScales = 0, kZeroPoints = 1, kBlockSize = 2;
inline constexpr int kTag = 2;
}  // namespace blockwise
namespace sparsity {
inline constexpr int kTraversalOrder = 0, kDimensions = 2;
}
namespace dimension {
inline constexpr int kFormat = 0, kDenseSize = 1, kSegmentsTag = 2, kSegments = 3, kIndicesTag = 4,
                     kIndices = 5;
inline constexpr int kCompressedRows = 1;
}  // namespace dimension
namespace index_vector {
inline constexpr int kValues = 0;
inline constexpr int kInt32Tag = 1;
}  // namespace index_vector
namespace code {
inline constexpr int kOldBuiltin = 0, kVersion = 2, kBuiltin = 3;
inline constexpr int kLargestOld = 127;
}  // namespace code
namespace node {
inline constexpr int kCodeIndex = 0, kInputs = 1, kOutputs = 2, kOptionsTag = 3, kOptions = 4,
                     kOptions2Tag = 11, kOptions2 = 12;
}
namespace reshape {
inline constexpr int kCode = 22, kTag = 17;
inline constexpr Slot kNewShape{0, Slot::kInts};
}  // namespace reshape

}  // namespace opvet::schema
