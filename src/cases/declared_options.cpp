#include "cases/declared_options.h"

#include <cmath>

#include "graph/error.h"

namespace opvet {
namespace {

Value stored_value(const Parameter& parameter, const Options& options) {
  const Slot first = parameter.slots.front();
  if (first.kind >= Slot::kInts) return options.dims(first);
  if (parameter.kind != Parameter::kSizes) return options.real(first);
  Dims sizes;
  for (const Slot slot : parameter.slots) sizes.push_back(options.integer(slot));
  return sizes;
}

bool is_allowed(const Parameter& parameter, const Value& value) {
  if (parameter.kind == Parameter::kWord)
    return std::ranges::count(parameter.words, value.number, &Word::value) != 0;
  if (parameter.kind == Parameter::kInteger)
    return value.number >= parameter.minimum && value.number <= INT32_MAX;
  if (parameter.kind == Parameter::kReal) return std::isfinite(value.number);
  return std::ranges::all_of(value.list, [&](int entry) { return entry >= parameter.minimum; });
}

}  // namespace

Value read_parameter(const Parameter& parameter, const NodeView& node) {
  Value value = parameter.read ? parameter.read(node) : stored_value(parameter, node.options());
  require(is_allowed(parameter, value), "its `{}` is out of range", parameter.name);
  return value;
}

uint64_t declared_fields(const Operator& op) {
  uint64_t fields = 0;
  for (const Parameter& parameter : op.parameters) {
    for (const Slot slot : parameter.slots) fields |= uint64_t{1} << slot.field;
  }
  return fields;
}

uint64_t nonzero_fields(const Options& options) {
  const auto any = [](const auto& values) {
    return std::ranges::any_of(values, [](auto value) { return value != 0; });
  };
  uint64_t fields = 0;
  for (const Options::Entry& entry : options.entries()) {
    if (entry.scalar != 0 || any(entry.list)) fields |= uint64_t{1} << entry.slot.field;
  }
  for (const Options::Stored& stored : options.stored()) {
    if (any(stored.bytes)) fields |= uint64_t{1} << stored.field;
  }
  return fields;
}

}  // namespace opvet
