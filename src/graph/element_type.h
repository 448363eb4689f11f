#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace opvet {

// Numbered as in .tflite files, whose options name types by these numbers too.
enum class ElementType : uint8_t {
  f32 = 0,
  f16 = 1,
  i32 = 2,
  u8 = 3,
  i64 = 4,
  boolean = 6,
  i16 = 7,
  i8 = 9,
  u32 = 15,
  u16 = 16,
  i4 = 17,  // Two to a byte, the first in the low half.

  // A user's model may hold these too. opvet passes them on, but computes nothing with them.
  string = 5,
  c64 = 8,
  f64 = 10,
  c128 = 11,
  u64 = 12,
  resource = 13,
  variant = 14,
  bf16 = 18,
  i2 = 19,
  u4 = 20,
  f8_e4m3 = 21,
  f8_e5m2 = 22,
};

struct TypeInfo {
  ElementType type;
  std::string_view name;       // As in case lines: "f32".
  std::string_view long_name;  // Accepted too: "float32".
  int bits;                    // 0 if elements have no fixed size.
  double lowest;
  double highest;
  int runtime_code;  // TfLiteType and LiteRtElementType, which agree.
};

// Those that opvet computes with.
std::span<const TypeInfo> all_types();
bool is_computable(ElementType type);
const TypeInfo& info(ElementType type);

// Throws Error, listing the names, for an unknown one.
ElementType parse_type(std::string_view name);

inline std::string_view name_of(ElementType type) { return info(type).name; }

inline bool is_float(ElementType type) {
  return type == ElementType::f32 || type == ElementType::f16;
}

inline size_t byte_size(ElementType type, size_t elements) {
  return (elements * info(type).bits + 7) / 8;
}

}  // namespace opvet
