#include "graph/element_type.h"

#include <array>
#include <cfloat>
#include <string>

#include "graph/error.h"
#include "graph/text.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr auto kTypes = std::to_array<TypeInfo>({
    {f32, "f32", "float32", 32, -FLT_MAX, FLT_MAX, 1},
    {f16, "f16", "float16", 16, -65504, 65504, 10},
    {i8, "i8", "int8", 8, -128, 127, 9},
    {u8, "u8", "uint8", 8, 0, 255, 3},
    {i16, "i16", "int16", 16, -32768, 32767, 7},
    {u16, "u16", "uint16", 16, 0, 65535, 17},
    {i32, "i32", "int32", 32, INT32_MIN, INT32_MAX, 2},
    {u32, "u32", "uint32", 32, 0, UINT32_MAX, 16},
    // The oracle computes in float64, which holds whole numbers up to 2^53.
    {i64, "i64", "int64", 64, -0x1p53 + 1, 0x1p53 - 1, 4},
    {i4, "i4", "int4", 4, -8, 7, 18},
    {boolean, "bool", "boolean", 8, 0, 1, 6},

    {string, "string", "string", 0, 0, 0, 5},
    {c64, "c64", "complex64", 64, 0, 0, 8},
    {f64, "f64", "float64", 64, 0, 0, 11},
    {c128, "c128", "complex128", 128, 0, 0, 12},
    {u64, "u64", "uint64", 64, 0, 0, 13},
    {resource, "resource", "resource", 0, 0, 0, 14},
    {variant, "variant", "variant", 0, 0, 0, 15},
    {bf16, "bf16", "bfloat16", 16, 0, 0, 19},
    {i2, "i2", "int2", 2, 0, 0, 20},
    {u4, "u4", "uint4", 4, 0, 0, 21},
    {f8_e4m3, "f8_e4m3", "float8_e4m3fn", 8, 0, 0, 22},
    {f8_e5m2, "f8_e5m2", "float8_e5m2", 8, 0, 0, 23},
});
constexpr size_t kComputableTypes = 11;

constexpr auto kRowOfType = [] {
  std::array<uint8_t, 32> rows{};
  for (size_t row = 0; row < kTypes.size(); ++row) rows[static_cast<int>(kTypes[row].type)] = row;
  return rows;
}();

}  // namespace

std::span<const TypeInfo> all_types() { return {kTypes.data(), kComputableTypes}; }

bool is_computable(ElementType type) {
  return kRowOfType[static_cast<int>(type)] < kComputableTypes;
}

const TypeInfo& info(ElementType type) { return kTypes[kRowOfType[static_cast<int>(type)]]; }

ElementType parse_type(std::string_view name) {
  for (const TypeInfo& row : all_types()) {
    if (equal_ignoring_case(name, row.name) || equal_ignoring_case(name, row.long_name)) {
      return row.type;
    }
  }
  std::string names;
  for (const TypeInfo& row : all_types()) names += fmt::format(" {}", row.name);
  fail("unknown type '{}'; the types are:{}", name, names);
}

}  // namespace opvet
