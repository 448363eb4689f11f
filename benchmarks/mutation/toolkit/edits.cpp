#include "toolkit/edits.h"

#include <numeric>

namespace opvet::mutation {
namespace {

Values real_values_at(const Operand& operand, const std::vector<Index>& indices) {
  Values values;
  values.reserve(indices.size());
  for (const Index index : indices) values.push_back(operand.real(index));
  return values;
}

}  // namespace

Range range_of(Activation activation) {
  switch (activation) {
    case Activation::relu:
      return {0, HUGE_VAL};
    case Activation::relu_n1_to_1:
      return {-1, 1};
    case Activation::relu6:
      return {0, 6};
    default:
      return {};  // As in the runtime's kernels, which ignore the others.
  }
}

Values real_values(const Operand& operand) {
  Values values(operand.size());
  for (Index i = 0; i < std::ssize(values); ++i) values[i] = operand.real(i);
  return values;
}

void edit(const Operand& operand, const std::function<double(Index, double)>& value) {
  const Index size = operand.size();
  for (Index i = 0; i < size; ++i) {
    const double before = operand.real(i);
    const double after = value(i, before);
    if (after != before) operand.set_real(i, after);
  }
}

void rearrange(const Operand& operand, const std::function<Index(Index)>& source) {
  const Values before = operand.stored_values();
  for (Index i = 0; i < std::ssize(before); ++i) {
    const Index from = source(i);
    if (from != i) operand.set_stored(i, from >= 0 && from < std::ssize(before) ? before[from] : 0);
  }
}

void clear(const Operand& operand, const std::function<bool(Index)>& chosen) {
  edit(operand, [&](Index i, double value) { return chosen(i) ? 0 : value; });
}

bool in_tail(const Operand& operand, Index index, int width) {
  return operand.coordinate(index, -1) >= operand.dim(-1) / width * width;
}

void map_unary(Node& node, const std::function<double(double, double)>& value) {
  const Operand input = node.input();
  edit(node.output(), [&](Index i, double right) { return value(input.real(i), right); });
}

Index broadcast_index(const Operand& input, const Operand& output, Index index) {
  Index source = 0;
  for (int axis = -input.rank(); axis < 0; ++axis) {
    source = source * input.dim(axis) + (input.dim(axis) == 1 ? 0 : output.coordinate(index, axis));
  }
  return source;
}

void map_binary(Node& node, const std::function<double(double, double, double)>& value) {
  const Operand first = node.input(0);
  const Operand second = node.input(1);
  const Operand output = node.output();
  const Range range = range_of(activation(node));
  edit(output, [&](Index i, double right) {
    const double result = value(first.real(broadcast_index(first, output, i)),
                                second.real(broadcast_index(second, output, i)), right);
    return result == right ? right : range.clamp(result);
  });
}

Shape coordinates(const Operand& operand, Index index) {
  Shape at(operand.rank());
  for (int axis = 0; axis < operand.rank(); ++axis) at[axis] = operand.coordinate(index, axis);
  return at;
}

Index index_of(const Operand& operand, const Shape& coordinates) {
  Index index = 0;
  for (int axis = 0; axis < std::ssize(coordinates); ++axis) {
    index = index * operand.dim(axis) + coordinates[axis];
  }
  return index;
}

void move_elements(Node& node, const std::function<Index(Shape)>& source) {
  const Operand input = node.input();
  const Operand output = node.output();
  for (Index i = 0; i < output.size(); ++i) {
    output.set_stored(i, input.stored(source(coordinates(output, i))));
  }
}

Shape integers(const Operand& operand) {
  const Values values = operand.stored_values();
  return {values.begin(), values.end()};
}

std::vector<std::vector<Index>> groups(const Operand& operand, const Shape& axes) {
  std::vector<bool> kept(operand.rank(), true);
  for (const int axis : axes) {
    const int place = axis < 0 ? axis + operand.rank() : axis;
    if (place >= 0 && place < operand.rank()) kept[place] = false;
  }
  std::vector<std::vector<Index>> result;
  for (Index i = 0; i < operand.size(); ++i) {
    Index group = 0;
    for (int axis = 0; axis < operand.rank(); ++axis) {
      if (kept[axis]) group = group * operand.dim(axis) + operand.coordinate(i, axis);
    }
    if (group >= std::ssize(result)) result.resize(group + 1);
    result[group].push_back(i);
  }
  return result;
}

void reduce(Node& node, const Shape& axes, const std::function<double(const Values&)>& value) {
  Index next = 0;
  for (const auto& group : groups(node.input(), axes)) {
    node.output().set_real(next++, value(real_values_at(node.input(), group)));
  }
}

void map_lanes(Node& node, int axis, const std::function<void(Values&)>& change) {
  const Operand output = node.output();
  for (const auto& lane : groups(node.input(), {axis})) {
    Values values = real_values_at(node.input(), lane);
    change(values);
    for (std::size_t i = 0; i < lane.size(); ++i) output.set_real(lane[i], values[i]);
  }
}

double sum(const Values& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

double round_to_bits(double value, int significant_bits) {
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return std::ldexp(std::round(std::ldexp(fraction, significant_bits)),
                    exponent - significant_bits);
}

double wrap_to_bits(double value, int bits) {
  const double period = std::ldexp(1, bits);
  return value - period * std::floor(value / period + 0.5);
}

double real_of(const Operand& operand, double stored) {
  return (stored - operand.zero_point()) * operand.scale();
}

double round_with(const Operand& operand, double real, double (*round)(double)) {
  return round(real / operand.scale()) * operand.scale();
}

}  // namespace opvet::mutation
