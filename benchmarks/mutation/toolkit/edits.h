// Ways to recompute or disturb a node's tensors.
#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "fault.h"
#include "toolkit/conditions.h"

namespace opvet::mutation {

using Values = std::vector<double>;

struct Range {
  double lowest = -HUGE_VAL;
  double highest = HUGE_VAL;

  double clamp(double value) const {
    return value < lowest ? lowest : value > highest ? highest : value;
  }
};
Range range_of(Activation activation);

Values real_values(const Operand& operand);
/// Sets each element to the real value that `value` gives for its index and present value.
void edit(const Operand& operand, const std::function<double(Index, double)>& value);
/// Sets each element to the one that `source` names, as they were before.
void rearrange(const Operand& operand, const std::function<Index(Index)>& source);
/// Sets the elements that `chosen` picks to a real zero.
void clear(const Operand& operand, const std::function<bool(Index)>& chosen);
/// Whether element `index` lies after the last whole vector of `width` along the last dimension.
bool in_tail(const Operand& operand, Index index, int width);

/// Sets each output to `value` of the real input and the kernel's own result.
void map_unary(Node& node, const std::function<double(double x, double right)>& value);
/// Likewise for two broadcast inputs. The fused activation is then applied.
void map_binary(Node& node, const std::function<double(double a, double b, double right)>& value);
/// The element of `input` that broadcasting pairs with element `index` of `output`.
Index broadcast_index(const Operand& input, const Operand& output, Index index);

Shape coordinates(const Operand& operand, Index index);
Index index_of(const Operand& operand, const Shape& coordinates);
/// Copies to each output the element of the first input that `source` names for its coordinates.
void move_elements(Node& node, const std::function<Index(Shape)>& source);

/// The integers in an input such as a list of axes.
Shape integers(const Operand& operand);
/// The indices of `operand` in groups that differ only along `axes`, which may be negative.
std::vector<std::vector<Index>> groups(const Operand& operand, const Shape& axes);
/// Sets each output to `value` of one group of the first input's real values.
void reduce(Node& node, const Shape& axes, const std::function<double(const Values&)>& value);
/// Sets each lane of the output along `axis` to what `change` makes of the first input's lane.
void map_lanes(Node& node, int axis, const std::function<void(Values&)>& change);

double sum(const Values& values);
double round_to_bits(double value, int significant_bits);
/// What is left of an integer in a signed register of that width.
double wrap_to_bits(double value, int bits);
/// The real value that becomes `stored` in a quantised operand.
double real_of(const Operand& operand, double stored);
/// The real value of the stored one that `round` makes of `real`, counted from the zero point.
double round_with(const Operand& operand, double real, double (*round)(double));

}  // namespace opvet::mutation
