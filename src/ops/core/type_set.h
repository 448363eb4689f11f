#pragma once

#include <initializer_list>

#include "graph/element_type.h"

namespace opvet {

class TypeSet {
 public:
  constexpr TypeSet() = default;
  constexpr TypeSet(std::initializer_list<ElementType> types) {
    for (const ElementType type : types) bits_ |= 1U << static_cast<int>(type);
  }

  constexpr bool has(ElementType type) const { return (bits_ >> static_cast<int>(type) & 1) != 0; }
  constexpr TypeSet operator|(TypeSet other) const {
    other.bits_ |= bits_;
    return other;
  }

 private:
  uint32_t bits_ = 0;
};

inline constexpr TypeSet kFloats{ElementType::f32, ElementType::f16};
inline constexpr TypeSet kQuantized{ElementType::i8, ElementType::u8, ElementType::i16};
inline constexpr TypeSet kEightBit{ElementType::i8, ElementType::u8};
inline constexpr TypeSet kIntegers{ElementType::i32, ElementType::i64};
inline constexpr TypeSet kNumbers = kFloats | kQuantized | kIntegers;
inline constexpr TypeSet kAnyType =
    kNumbers | TypeSet{ElementType::boolean, ElementType::u16, ElementType::u32, ElementType::i4};

}  // namespace opvet
