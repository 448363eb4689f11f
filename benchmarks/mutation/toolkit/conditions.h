// Questions about a node, from which faults build their conditions.
#pragma once

#include <string_view>

#include "fault.h"
#include "toolkit/options.h"

namespace opvet::mutation {

inline bool always(Node&) { return true; }

// These go by the first output. Quantised types count only with their quantisation.
inline bool is_f32(Node& node) { return node.output().type() == Type::kFloat32; }
inline bool is_f16(Node& node) { return node.output().type() == Type::kFloat16; }
inline bool is_i32(Node& node) { return node.output().type() == Type::kInt32; }
inline bool is_i64(Node& node) { return node.output().type() == Type::kInt64; }
inline bool is_8_bit(Node& node) { return node.output().is_8_bit(); }
inline bool is_i8(Node& node) { return is_8_bit(node) && node.output().type() == Type::kInt8; }
inline bool is_u8(Node& node) { return is_8_bit(node) && node.output().type() == Type::kUInt8; }
inline bool is_i16(Node& node) {
  return node.output().is_quantized() && node.output().type() == Type::kInt16;
}
/// Float activations with quantised weights.
inline bool is_dynamic_range(Node& node) { return is_f32(node) && node.input(1).is_quantized(); }
/// Float32 activations and weights.
inline bool is_all_f32(Node& node) { return is_f32(node) && node.input(1).is_float(); }

inline int channels(const Node& node) { return node.output().dim(-1); }

/// Whether there is a node, and its operator is among the names, which spaces separate.
bool is_one_of(const Node* node, std::string_view operators);
bool has_empty_input(const Node& node);

/// The fused activation, which is `none` for an operator that has no such option.
Activation activation(const Node& node);
/// Whether it is one of the three that clamp.
bool has_clamp(const Node& node);
void override_activation(Node& node, Activation replacement);

/// The consumer of a result that nothing else reads, if it is one of those operators.
Node* sole_consumer(const Node& node, std::string_view operators);

}  // namespace opvet::mutation
