#include "tflite/option_fields.h"

#include <array>
#include <string_view>

#include "tflite/model_reader.h"

namespace opvet {
namespace {

constexpr int kSecondUnion = 256;

// One FieldKind for each field, of the tables that hold more than scalars.
constexpr auto kFields = [] {
  std::array<std::string_view, 2 * kSecondUnion> of{};
  of[3] = ".44";                               // ConcatEmbeddings
  of[8] = ".....1";                            // FullyConnected
  of[16] = "g";                                // Call
  of[17] = "4";                                // Reshape
  of[30] = "4";                                // Squeeze
  of[92] = "gg";                               // If
  of[93] = "gg";                               // While
  of[103] = "g";                               // CallOnce
  of[111] = "nn";                              // VarHandle
  of[115] = "4";                               // Bucketize
  of[kSecondUnion + 2] = "8";                  // StableHLO's BroadcastInDim
  of[kSecondUnion + 3] = "888";                // Slice
  of[kSecondUnion + 4] = "88881..8..8..8..4";  // Convolution
  of[kSecondUnion + 5] = "t.t.G1";             // CustomCall
  of[kSecondUnion + 6] = "8g";                 // Reduce
  of[kSecondUnion + 7] = ".888..g";            // Scatter
  of[kSecondUnion + 9] = "8";                  // DynamicSlice
  of[kSecondUnion + 10] = "888";               // Pad
  of[kSecondUnion + 12] = "88884";             // DotGeneral
  of[kSecondUnion + 13] = "88888g";            // ReduceWindow
  of[kSecondUnion + 14] = "..g";               // Sort
  of[kSecondUnion + 15] = "gg";                // While
  of[kSecondUnion + 16] = "888.8";             // Gather
  of[kSecondUnion + 17] = "8";                 // Transpose
  of[kSecondUnion + 21] = "tg1";               // Composite
  of[kSecondUnion + 23] = "G";                 // Case
  return of;
}();

std::string_view fields_of(OptionsTable table) {
  return kFields[table.tag + (table.in_second_union ? kSecondUnion : 0)];
}

}  // namespace

FieldKind kind_of_field(OptionsTable table, int field) {
  const std::string_view fields = fields_of(table);
  return field < fields.size() ? static_cast<FieldKind>(fields[field]) : FieldKind::scalar;
}

int element_width(FieldKind kind) {
  if (kind == FieldKind::scalar || kind == FieldKind::subgraph) return 0;
  if (kind == FieldKind::words || kind == FieldKind::subgraphs) return 4;
  return kind == FieldKind::longs ? 8 : 1;
}

Options with_callees(const Node& node, FunctionRef<int(int)> replacement) {
  Options options = node.options;
  for (size_t position = 0; position < fields_of(node.table).size(); ++position) {
    const auto field = static_cast<uint8_t>(position);
    const FieldKind kind = kind_of_field(node.table, field);
    if (kind == FieldKind::subgraph) {
      const Slot slot{field, Slot::kInt};
      options.set(slot, replacement(options.integer(slot)));
    } else if (kind == FieldKind::subgraphs) {
      const Slot slot{field, Slot::kInts};
      std::vector<double> list = options.list(slot);
      for (double& callee : list) callee = replacement(static_cast<int>(callee));
      options.set(slot, std::move(list));
    }
  }
  return options;
}

std::vector<int> called_subgraphs(const Node& node) {
  std::vector<int> callees;
  if (fields_of(node.table).find_first_of("gG") != std::string_view::npos)
    with_callees(node, [&](int callee) { return callees.emplace_back(callee); });
  return callees;
}

}  // namespace opvet
