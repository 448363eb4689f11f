#pragma once

#include <vector>

#include "graph/function_ref.h"
#include "graph/graph.h"

// What it takes to copy any options table from one file to another: which of its fields point to
// something else. A scalar is copied as it lies, whatever its type.
namespace opvet {

enum class FieldKind : char {
  scalar = '.',
  bytes = '1',
  words = '4',
  longs = '8',
  text = 't',
  name = 'n',  // Of a resource variable.
  subgraph = 'g',
  subgraphs = 'G',
};

FieldKind kind_of_field(OptionsTable table, int field);

// In bytes. 0 for a field that is no list.
int element_width(FieldKind kind);

// The node's options, with each subgraph that they name replaced.
Options with_callees(const Node& node, FunctionRef<int(int)> replacement);

}  // namespace opvet
