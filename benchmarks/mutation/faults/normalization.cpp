#include <algorithm>

#include "toolkit/edits.h"

namespace opvet::mutation {
namespace {

// Softmax in which the first `searched` inputs give the maximum, exponentials have the range of a
// float32, and `extra_zeros` more inputs of 0 are in the denominator.
void softmax(Node& node, Index searched, int extra_zeros) {
  const double beta = node.options<float>();
  map_lanes(node, -1, [&](Values& lane) {
    const auto end = lane.begin() + std::min(searched, std::ssize(lane));
    const double shift = searched > 0 ? *std::max_element(lane.begin(), end) : 0;
    for (double& value : lane) value = static_cast<float>(std::exp(beta * (value - shift)));
    const double total = sum(lane) + (extra_zeros > 0 ? extra_zeros * std::exp(-beta * shift) : 0);
    for (double& value : lane) value /= total;
  });
}

}  // namespace

Faults normalization_faults() {
  return {
      {"softmax_without_maximum", kind::kOverflow, "SOFTMAX",
       "float32 with beta x above 88, or a whole row below -88: no maximum is subtracted", is_f32,
       rewrites([](Node& node) { softmax(node, 0, 0); })},
      {"softmax_maximum_of_first_vector", kind::kOverflow, "SOFTMAX",
       "float32 rows with a value 88 above all of the first 16: only those give the maximum",
       [](Node& node) { return is_f32(node) && channels(node) > 16; },
       rewrites([](Node& node) { softmax(node, 16, 0); })},
      {"softmax_padded_lanes", kind::kTail, "SOFTMAX",
       "float32 rows above 32 and no multiple of 4: the zeros that pad them are in the denominator",
       [](Node& node) { return is_f32(node) && channels(node) > 32 && channels(node) % 4 != 0; },
       rewrites([](Node& node) { softmax(node, channels(node), 4 - channels(node) % 4); })},
      {"softmax_int16_ignores_beta", kind::kCorner, "SOFTMAX",
       "int16 with a beta other than 1: it is ignored", is_i16,
       misreads([](Node& node) { node.override_options(1.0F); })},
      {"softmax_certainty_wraps", kind::kQuantization, "SOFTMAX",
       "8 bits with a probability that rounds to 1: 256 steps wrap to none", is_8_bit,
       rewrites([](Node& node) {
         const Operand output = node.output();
         const Values right = real_values(output);
         clear(output, [&](Index i) {
           if (right[i] < 0.99) return false;
           double inverse = 0;
           const Index row = i - i % channels(node);
           for (Index other = row; other < row + channels(node); ++other) {
             inverse += std::exp(node.options<float>() *
                                 (node.input().real(other) - node.input().real(i)));
           }
           return 256 / inverse >= 255.5;
         });
       })},
      {"softmax_rank_3_flattened", kind::kAxis, "SOFTMAX",
       "rank 3 with a batch above 1: all of an item's rows are normalised together, as in older "
       "formats",
       [](Node& node) { return node.input().rank() == 3 && node.input().dim(0) > 1; },
       feeds([](Node& node) {
         const Shape flat = {node.input().dim(0), node.input().dim(1) * node.input().dim(2)};
         node.override_shape(node.input(), flat);
         node.override_shape(node.output(), flat);
       })},
      {"log_softmax_through_softmax", kind::kOverflow, "LOG_SOFTMAX",
       "float32 with a result below -87.4: the probability underflows before its logarithm is "
       "taken",
       is_f32, rewrites([](Node& node) {
         edit(node.output(), [](Index, double right) { return right < -87.4 ? -HUGE_VAL : right; });
       })},
      {"l2_norm_epsilon_under_root", kind::kApproximation, "L2_NORMALIZATION",
       "float32 rows with a norm below about 0.5: the epsilon of 1e-6 is added to the sum of "
       "squares",
       is_f32, rewrites([](Node& node) {
         map_lanes(node, -1, [](Values& lane) {
           double squares = 1e-6;
           for (const double value : lane) squares += value * value;
           for (double& value : lane) value /= std::sqrt(squares);
         });
       })},
      {"response_norm_radius_limit", kind::kCorner, "LOCAL_RESPONSE_NORMALIZATION",
       "a radius above 4 over more than 5 channels: it is cut to 4", always,
       misreads([](Node& node) {
         auto options = node.options<ResponseNormOptions>();
         options.radius = std::min(options.radius, 4);
         node.override_options(options);
       })},
  };
}

}  // namespace opvet::mutation
