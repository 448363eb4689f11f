#include "toolkit/edits.h"

namespace opvet::mutation {
namespace {

bool compares(const Node& node, Type type) { return node.input().type() == type; }

}  // namespace

Faults comparison_faults() {
  return {
      {"greater_equal_strict_tail", kind::kTies, "GREATER_EQUAL",
       "equal inputs after the last multiple of 4, in over 4 elements: the scalar loop is strict",
       [](Node& node) { return node.output().size() > 4 && !node.input().is_quantized(); },
       rewrites([](Node& node) {
         Index next = 0;
         const Index tail = node.output().size() / 4 * 4;
         map_binary(node, [&](double a, double b, double right) {
           return next++ >= tail && a == b ? 0 : right;
         });
       })},
      {"less_swapped_as_negation", kind::kTies, "LESS",
       "a first input of one element that equals an element of a larger second: it is run as not "
       "greater",
       [](Node& node) { return node.input(0).size() == 1 && node.input(1).size() > 1; },
       rewrites([](Node& node) {
         map_binary(node, [](double a, double b, double right) { return a == b ? 1 : right; });
       })},
      {"equal_in_fp16", kind::kPrecision, "EQUAL NOT_EQUAL",
       "float32 inputs that differ only after 11 bits: they count as equal",
       [](Node& node) { return compares(node, Type::kFloat32); }, feeds([](Node& node) {
         for (const int position : {0, 1})
           edit(node.override_input(position),
                [](Index, double x) { return round_to_bits(x, 11); });
       })},
      {"greater_compares_stored_values", kind::kQuantization, "GREATER",
       "quantised inputs with different scales or zero points: the stored values are compared",
       [](Node& node) { return node.input().is_quantized(); }, misreads([](Node& node) {
         node.override_quantization(node.input_id(1), 0, node.input().scale(),
                                    node.input().zero_point());
       })},
      {"less_equal_by_subtraction", kind::kOverflow, "LESS_EQUAL",
       "int32 inputs 2^31 or more apart: the sign of their difference wraps",
       [](Node& node) { return compares(node, Type::kInt32); }, rewrites([](Node& node) {
         map_binary(node, [](double a, double b, double) { return wrap_to_bits(a - b, 32) <= 0; });
       })},
      {"select_vector_along_last_axis", kind::kAxis, "SELECT",
       "a condition of rank 1 for inputs of higher rank: it picks along the last axis, not the "
       "first",
       [](Node& node) { return node.input(0).rank() == 1 && node.output().rank() > 1; },
       rewrites([](Node& node) {
         const Operand condition = node.input(0);
         for (Index i = 0; i < node.output().size(); ++i) {
           node.output().set_stored(
               i, node.input(condition.stored(i % condition.size()) != 0 ? 1 : 2).stored(i));
         }
       })},
      {"select_v2_third_as_scalar", kind::kBroadcast, "SELECT_V2",
       "a third input of several elements that is broadcast: only its first element is used",
       [](Node& node) { return node.input(2).size() < node.input(1).size(); },
       feeds([](Node& node) { rearrange(node.override_input(2), [](Index) { return 0; }); })},
      {"select_v2_by_blending", kind::kPrecision, "SELECT_V2",
       "float32 with a value not chosen that is larger than the one chosen: b + (a - b) * mask "
       "loses bits",
       is_f32, rewrites([](Node& node) {
         edit(node.output(), [&](Index i, double right) {
           const auto other = static_cast<float>(
               node.input(2).real(broadcast_index(node.input(2), node.output(), i)));
           return other + (static_cast<float>(right) - other);
         });
       })},
      {"logical_and_tail_of_16", kind::kTail, "LOGICAL_AND LOGICAL_OR",
       "equal shapes of over 16 elements, after the last multiple of 16: the first input is copied",
       [](Node& node) {
         return node.input(0).shape() == node.input(1).shape() && node.output().size() > 16;
       },
       rewrites([](Node& node) {
         const Index tail = node.output().size() / 16 * 16;
         edit(node.output(),
              [&](Index i, double right) { return i >= tail ? node.input().real(i) : right; });
       })},
  };
}

}  // namespace opvet::mutation
