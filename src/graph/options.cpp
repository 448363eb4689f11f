#include "graph/options.h"

#include <bit>
#include <cstring>

namespace opvet {
namespace {

size_t width_of(Slot::Kind kind) {
  if (kind == Slot::kByte) return 1;
  return kind == Slot::kLongs ? 8 : 4;
}

double number_at(const Options::Stored& stored, size_t offset, Slot::Kind kind) {
  int64_t bits = 0;
  std::memcpy(&bits, stored.bytes.data() + offset,
              std::min(width_of(kind), stored.bytes.size() - offset));
  if (kind == Slot::kByte) return static_cast<int8_t>(bits);
  if (kind == Slot::kLongs) return static_cast<double>(bits);
  const auto low = static_cast<int32_t>(bits);
  if (kind == Slot::kFloat || kind == Slot::kFloats) return std::bit_cast<float>(low);
  return low;
}

}  // namespace

void Options::put(Entry entry) {
  const int field = entry.slot.field;
  std::erase_if(stored_, [field](const Stored& old) { return old.field == field; });
  std::erase_if(entries_, [field](const Entry& old) { return old.slot.field == field; });
  entries_.push_back(std::move(entry));
}

const Options::Stored* Options::stored_at(int field) const {
  const auto found = std::ranges::find(stored_, field, &Stored::field);
  return found != stored_.end() ? &*found : nullptr;
}

const Options::Entry* Options::find(Slot slot) const {
  for (const Entry& entry : entries_) {
    if (entry.slot.field == slot.field) return &entry;
  }
  return nullptr;
}

double Options::real(Slot slot) const {
  if (const Entry* entry = find(slot)) return entry->scalar;
  const Stored* stored = stored_at(slot.field);
  if (stored == nullptr || stored->list_width != 0) return slot.absent;
  return number_at(*stored, 0, slot.kind);
}

std::vector<double> Options::list(Slot slot) const {
  if (const Entry* entry = find(slot)) return entry->list;
  std::vector<double> values;
  const Stored* stored = stored_at(slot.field);
  if (stored == nullptr || stored->list_width != width_of(slot.kind)) return values;
  for (size_t offset = 0; offset < stored->bytes.size(); offset += stored->list_width)
    values.push_back(number_at(*stored, offset, slot.kind));
  return values;
}

Dims Options::dims(Slot slot) const {
  Dims result;
  for (const double value : list(slot)) result.push_back(to_int32(value));
  return result;
}

}  // namespace opvet
