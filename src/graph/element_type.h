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
};

struct TypeInfo {
  ElementType type;
  std::string_view name;       // As in case lines: "f32".
  std::string_view long_name;  // Accepted too: "float32".
  int bits;
  double lowest;
  double highest;
  int runtime_code;  // TfLiteType and LiteRtElementType, which agree.
};

std::span<const TypeInfo> all_types();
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
