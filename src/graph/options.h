#pragma once

#include <cstdint>
#include <vector>

#include "graph/dims.h"

namespace opvet {

// One field of an operator's options table in a .tflite file.
struct Slot {
  enum Kind : uint8_t { kByte, kInt, kFloat, kInts, kLongs, kFloats };  // kByte: bools and enums.

  uint8_t field;  // Position in the table, from 0, counting deprecated fields.
  Kind kind;
  double absent = 0;  // What a scalar field means when the file leaves it out.
};

// Which table a node's options are: its number in the BuiltinOptions union, 0 for none.
struct OptionsTable {
  uint8_t tag = 0;
  bool in_second_union = false;  // BuiltinOptions2.
};

class Options {
 public:
  struct Entry {
    Slot slot;
    double scalar = 0;
    std::vector<double> list;
  };

  // A field as a file holds it. It has no type until it is read through a slot.
  struct Stored {
    uint8_t field;
    uint8_t list_width = 0;  // Of a list's elements, in bytes. 0 for a scalar.
    std::vector<uint8_t> bytes;
  };

  void keep(Stored field) { stored_.push_back(std::move(field)); }
  void set(Slot slot, double value) { put({slot, value, {}}); }
  void set(Slot slot, std::vector<double> list) { put({slot, 0, std::move(list)}); }
  void set(Slot slot, const Dims& list) {
    set(slot, std::vector<double>(list.begin(), list.end()));
  }

  double real(Slot slot) const;
  int integer(Slot slot) const { return static_cast<int>(real(slot)); }
  bool flag(Slot slot) const { return real(slot) != 0; }
  std::vector<double> list(Slot slot) const;
  Dims dims(Slot slot) const;

  const std::vector<Entry>& entries() const { return entries_; }
  // Those that have not been set since.
  const std::vector<Stored>& stored() const { return stored_; }
  const Stored* stored_at(int field) const;

 private:
  void put(Entry entry);
  const Entry* find(Slot slot) const;

  std::vector<Entry> entries_;
  std::vector<Stored> stored_;
};

}  // namespace opvet
