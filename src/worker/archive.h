// Values as bytes. A structure lists its members once, in a `fields` function, for all three
// archives: Sizer, Writer and Reader.
#pragma once

#include <bit>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "graph/dims.h"
#include "graph/shared_bytes.h"

namespace opvet::wire {

static_assert(std::endian::native == std::endian::little, "numbers travel as they lie in memory");

// The other side sent what no sound program would.
class Malformed : public std::runtime_error {
 public:
  Malformed() : std::runtime_error("a malformed message") {}
};

template <class Value>
concept Plain = std::is_arithmetic_v<Value> || std::is_enum_v<Value>;

template <class Derived>
class Archive {
 public:
  // Writing changes nothing, so one walk over mutable values serves both directions.
  template <class... Values>
  void operator()(const Values&... values) {
    (walk(const_cast<Values&>(values)), ...);
  }

 private:
  friend Derived;
  Archive() = default;

  Derived& self() { return static_cast<Derived&>(*this); }

  template <class Value>
  void walk(Value& value) {
    if constexpr (Plain<Value>) {
      self().bytes(&value, sizeof value);
    } else {
      fields(*this, value);
    }
  }

  void walk(bool& flag) {
    uint8_t byte = flag;
    walk(byte);
    if constexpr (Derived::kReads) flag = byte != 0;
  }

  void walk(Dims& dims) {
    uint8_t rank = dims.size();
    walk(rank);
    if constexpr (Derived::kReads) {
      if (rank > kMaxRank) throw Malformed();
      dims = Dims::filled(rank, 0);
    }
    self().bytes(dims.begin(), rank * sizeof(int32_t));
  }

  template <class First, class Second>
  void walk(std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }

  void walk(std::string& text) { walk_list(text); }

  void walk(SharedBytes& shared) {
    if constexpr (Derived::kReads) {
      Bytes bytes;
      walk(bytes);
      shared = std::move(bytes);
    } else {
      (*this)(shared.bytes());
    }
  }

  template <class Item>
  void walk(std::vector<Item>& list) {
    walk_list(list);
  }

  template <class List>
  void walk_list(List& list) {
    using Item = typename List::value_type;
    uint32_t count = list.size();
    walk(count);
    if constexpr (Plain<Item> && sizeof(Item) > 1) {
      if constexpr (Derived::kReads) {
        if (count > self().left() / sizeof(Item)) throw Malformed();
        list.resize(count);
      }
      if (count != 0) self().bytes(list.data(), count * sizeof(Item));
    } else if constexpr (Derived::kReads && sizeof(Item) == 1) {
      const auto* first = reinterpret_cast<const Item*>(self().take(count));
      list.assign(first, first + count);
    } else if constexpr (sizeof(Item) == 1) {
      self().bytes(list.data(), count);
    } else {
      if constexpr (Derived::kReads) {
        if (count > kLongestList) throw Malformed();
        list.resize(count);
      }
      for (Item& item : list) walk(item);
    }
  }

  static constexpr uint32_t kLongestList = 1 << 16;  // Of anything but numbers.
};

class Sizer : public Archive<Sizer> {
 public:
  static constexpr bool kReads = false;
  void bytes(const void* /*data*/, size_t count) { size += count; }
  size_t size = 0;
};

// Into memory of the size that a Sizer found.
class Writer : public Archive<Writer> {
 public:
  static constexpr bool kReads = false;
  explicit Writer(uint8_t* target) : next_(target) {}

  void bytes(const void* data, size_t count) {
    if (count != 0) std::memcpy(next_, data, count);
    next_ += count;
  }

 private:
  uint8_t* next_;
};

// Throws Malformed rather than read past the end. Enumerations are for the caller to check.
class Reader : public Archive<Reader> {
 public:
  static constexpr bool kReads = true;
  explicit Reader(std::span<const uint8_t> source) : rest_(source) {}

  const uint8_t* take(size_t count) {
    if (count > rest_.size()) throw Malformed();
    const uint8_t* first = rest_.data();
    rest_ = rest_.subspan(count);
    return first;
  }
  void bytes(void* data, size_t count) { std::memcpy(data, take(count), count); }
  size_t left() const { return rest_.size(); }
  bool at_end() const { return rest_.empty(); }

 private:
  std::span<const uint8_t> rest_;
};

}  // namespace opvet::wire
