#include "graph/options.h"

namespace opvet {

const Options::Entry* Options::find(Slot slot) const {
  for (const Entry& entry : entries_) {
    if (entry.slot.field == slot.field) return &entry;
  }
  return nullptr;
}

double Options::real(Slot slot) const {
  const Entry* entry = find(slot);
  return entry != nullptr ? entry->scalar : slot.absent;
}

std::vector<double> Options::list(Slot slot) const {
  const Entry* entry = find(slot);
  return entry != nullptr ? entry->list : std::vector<double>{};
}

Dims Options::dims(Slot slot) const {
  Dims result;
  for (const double value : list(slot)) result.push_back(static_cast<int32_t>(value));
  return result;
}

}  // namespace opvet
