#pragma once

#include <optional>
#include <string>

#include "model/specimen.h"

// The shapes of a node's results. The piece is that node, cut from the specimen with its helpers.
namespace opvet {

struct ShapeInference {
  std::optional<std::string>
      obstacle;  // Why the oracle does not know them, unless it lacks the operator.
  bool rejects_resized_operand = false;
};

// Gives them to both, as far as the oracle knows them.
ShapeInference infer_shapes(Specimen& specimen, Piece& piece);

void set_output_shape(Specimen& specimen, Piece& piece, size_t output, const Shape& shape,
                      bool from_data);

}  // namespace opvet
