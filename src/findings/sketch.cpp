#include "findings/sketch.h"

#include <algorithm>
#include <utility>

#include "cases/case_line.h"
#include "findings/features.h"
#include "graph/error.h"
#include "ops/core/draw.h"

namespace opvet {
namespace {

bool is_list(const Parameter& parameter) { return parameter.kind <= Parameter::kList; }

// Drops the entries that equal `gone`, and closes the gap in the numbering.
Dims renumbered(const Dims& numbers, int gone) {
  Dims rest;
  for (const int number : numbers) {
    if (number != gone) rest.push_back(number - (number > gone ? 1 : 0));
  }
  return rest;
}

// The same for axes, which may count from either end.
Dims without_axis(const Dims& axes, int from_end, int rank) {
  Dims rest;
  for (const int axis : axes) {
    const int gone = axis < 0 ? -from_end : rank - from_end;
    if (axis == gone) continue;
    rest.push_back(axis < 0 ? axis + (axis < gone ? 1 : 0) : axis - (axis > gone ? 1 : 0));
  }
  return rest;
}

}  // namespace

std::optional<Case> Sketch::build() const {
  if (nodes.empty()) return std::nullopt;
  // By way of its line, so that it meets every check that a user's case does.
  try {
    return parse_case(spell(nodes, settings));
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::vector<Sketch::Place> Sketch::places() const {
  std::vector<Place> all;
  for (size_t node = 0; node < nodes.size(); ++node) {
    for (size_t field = 0; field < nodes[node].op->parameters.size(); ++field) {
      const Parameter& parameter = nodes[node].op->parameters[field];
      const Value& value = nodes[node].arguments[field];
      if (value.source || !parameter.types.has(nodes[node].type)) continue;
      if (parameter.kind == Parameter::kInteger) all.push_back({node, field, -1});
      for (int entry = 0; is_list(parameter) && entry < value.list.size(); ++entry) {
        all.push_back({node, field, entry});
      }
    }
  }
  return all;
}

int Sketch::get(Place place) const {
  const Value& value = nodes[place.node].arguments[place.field];
  return place.entry < 0 ? static_cast<int>(value.number) : value.list[place.entry];
}

void Sketch::set(Place place, int number) {
  Value& value = nodes[place.node].arguments[place.field];
  if (place.entry < 0) {
    value.number = number;
  } else {
    value.list[place.entry] = number;
  }
}

void Sketch::set_with_peers(Place place, int number) {
  const auto from_end = [&](Place of) {
    return of.entry < 0 ? 1 : nodes[of.node].arguments[of.field].list.size() - of.entry;
  };
  const int old = get(place);
  for (const Place other : places()) {
    if (get(other) == old && from_end(other) == from_end(place)) set(other, number);
  }
}

void Sketch::remove_node(size_t node, bool bypass) {
  const auto gone = static_cast<int>(node);
  const Value first_operand = nodes[node].arguments[0];
  for (size_t later = node + 1; later < nodes.size(); ++later) {
    Arguments& arguments = nodes[later].arguments;
    const Arguments before = arguments;
    for (size_t field = 0; field < arguments.parameters().size(); ++field) {
      Value& value = arguments[field];
      if (!value.source || value.source->node < gone) continue;
      if (value.source->node > gone) {
        --value.source->node;
      } else if (field > 0 && before[0].source == value.source) {
        value.source = Source{static_cast<int>(later) - 1, 0, true};  // Still one tensor twice.
      } else if (bypass) {
        value = first_operand;
      } else {
        value.source.reset();
      }
    }
  }
  nodes.erase(nodes.begin() + gone);
  settings.at("expose") = renumbered(settings.list("expose"), gone);
}

void Sketch::remove_axis(int from_end, bool renumber) {
  for (CaseNode& node : nodes) {
    const std::vector<Parameter>& parameters = node.op->parameters;
    const auto operand = std::ranges::find(parameters, Parameter::kOperand, &Parameter::kind);
    const int rank =
        node.arguments[operand == parameters.end() ? 0 : operand - parameters.begin()].list.size();
    for (size_t field = 0; field < parameters.size(); ++field) {
      const Parameter& parameter = parameters[field];
      Value& value = node.arguments[field];
      if (renumber && parameter.kind == Parameter::kInteger && parameter.name.ends_with("axis")) {
        const Dims axis = without_axis({static_cast<int>(value.number)}, from_end, rank);
        value.number = axis.empty() ? 0 : axis[0];
      } else if (renumber && parameter.kind == Parameter::kList) {
        value.list = without_axis(value.list, from_end, rank);
      } else if (is_list(parameter) && parameter.length < 0 && value.list.size() >= from_end) {
        value.list.erase(value.list.size() - from_end);
      }
    }
  }
  if (Dims& resize = settings.at("resize").list; !resize.empty() && resize[1] > 0) --resize[1];
}

void Sketch::retype(size_t node, ElementType type) {
  const ElementType old = nodes[node].type;
  for (CaseNode& each : nodes) {
    if (each.type != old) continue;
    each.type = type;
    for (size_t field = 0; field < each.op->parameters.size(); ++field) {
      const Parameter& parameter = each.op->parameters[field];
      Value& value = each.arguments[field];
      const auto word = std::ranges::find(parameter.words, value.number, &Word::value);
      if (word != parameter.words.end() && !word->types.has(type)) value = *parameter.usual;
    }
  }
}

void Sketch::redraw(size_t node, uint64_t kept, Random random, bool tiny) {
  CaseNode& own = nodes[node];
  for (size_t field = 0; field < own.op->parameters.size(); ++field) {
    if (own.arguments[field].source) kept |= uint64_t{1} << field;
  }
  Draw draw(own.type, random, {}, tiny ? Room::tiny : Room::usual);
  try {
    draw.draw_all(own.arguments, own.type, kept);
    if (own.op->adjust) own.op->adjust(draw);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): `build` will refuse what is left.
  }
}

Case at_resized_shapes(Case test_case) {
  std::vector<Tensor>& tensors = test_case.blueprint.graph.tensors;
  const std::vector<const Node*> nodes = own_nodes(test_case);
  for (size_t node = 0; node < nodes.size(); ++node) {
    Arguments& arguments = test_case.nodes[node].arguments;
    std::vector<TensorId> inputs = nodes[node]->inputs;
    for (size_t i = 0; i < arguments.parameters().size(); ++i) {
      if (arguments.parameters()[i].kind != Parameter::kOperand) continue;
      const auto input = std::ranges::find_if(inputs, [&](TensorId id) {
        return id != kAbsent && tensors[id].shape == arguments[i].list;
      });
      if (input != inputs.end())
        arguments[i].list = test_case.resized[std::exchange(*input, kAbsent)];
    }
  }
  for (size_t id = 0; id < tensors.size(); ++id) tensors[id].shape = test_case.resized[id];
  test_case.resized.clear();
  return test_case;
}

std::optional<Case> as_resized(const Case& test_case) {
  if (test_case.resized.empty()) return std::nullopt;
  Sketch sketch(at_resized_shapes(test_case));
  sketch.settings.at("resize") = Dims();
  return sketch.build();
}

size_t total_elements(const Case& test_case) {
  size_t count = 0;
  for (const Tensor& tensor : test_case.blueprint.graph.tensors) count += tensor.size();
  return count;
}

}  // namespace opvet
