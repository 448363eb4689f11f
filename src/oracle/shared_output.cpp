#include "oracle/shared_output.h"

#include <algorithm>

namespace opvet {

bool SharedOutput::applies(const Graph& graph, TensorId id, const Profile& profile) {
  const Tensor& tensor = graph.tensors[id];
  const auto reads = [id](const Node& node) { return std::ranges::count(node.inputs, id) != 0; };
  const bool may_hold_floats =
      profile.rounding == Rounding::faithful || arithmetic_of(profile.precision).half;
  return may_hold_floats && tensor.quantized() && tensor.quantization.per_tensor() &&
         std::ranges::any_of(graph.nodes, reads);
}

SharedOutput::SharedOutput(const Tensor& tensor, const uint8_t* got, const Profile& profile,
                           bool independent_data)
    : Comparison(tensor, got, profile, independent_data),
      arithmetic_(arithmetic_of(profile.precision)),
      given_(tensor, got, arithmetic_),
      nearest_(tensor, {profile.precision, Rounding::strict}) {}

// Kernels count steps from the lower end of the range, as (x − least) / scale. That rounds the
// lower end, and then the difference, the scale and the quotient.
void SharedOutput::consume(size_t first, const Tile& tile) {
  Comparison::consume(first, tile);
  const Tensor& tensor = given_.tensor();
  const double least = (info(tensor.type).lowest - tensor.zero_point()) * tensor.scale();
  for (size_t i = 0; i < tile.size; ++i) {
    Estimate x = tile[i];
    x.radius += arithmetic_.storage_unit * (std::abs(least) + 3 * std::abs(x.value - least));
    nearest_.put(x);
  }
}

Operand SharedOutput::take() {
  nearest_.finish();
  const Operand nearest = nearest_.take();
  const double step = given_.tensor().scale();
  Operand read(given_.tensor());
  const Tile target = read.tile();
  for (size_t i = 0; i < target.size; ++i) {
    const Estimate x = given_[i];
    const double low = nearest[i].low() < x.value - step / 2 ? x.value - step : x.value;
    const double high = nearest[i].high() > x.value + step / 2 ? x.value + step : x.value;
    target.set(i, low == high ? x : with_error(between(low, high), x.radius));
  }
  read.drop_errors_if_none();
  return read;
}

}  // namespace opvet
