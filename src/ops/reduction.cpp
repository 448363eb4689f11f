// Operators that combine the elements along some axes.
#include "ops/shared/fixed_point.h"
#include "ops/shared/groups.h"
#include "ops/shared/running_sum.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kKeepDims{0, Slot::kByte};

Dims axes_between(int first, int last) {
  Dims axes;
  for (int axis = first; axis < last; ++axis) axes.push_back(axis);
  return axes;
}

Dims draw_axis_set(Draw& draw, int rank) {
  Random& random = draw.random();
  switch (draw.level(kMaxLevels)) {
    case 0:
      return {rank - 1};
    case 1:
    case 2:
      return {random.below(rank)};
    case 3:
    case 4:
    case 5:  // All between the batch and the channels, as in a global pool.
      return rank > 2 ? axes_between(1, rank - 1) : Dims{0};
    case 6:
      return axes_between(0, random.one_in(3) ? 0 : rank);
    case 7:
      return axes_between(random.below(rank), rank);
    default:
      Dims axes = axes_between(0, rank);
      random.shuffle(axes);
      axes =
          axes.slice(0, random.between(std::min(2, rank), std::max(rank - 1, std::min(2, rank))));
      std::sort(axes.begin(), axes.end());
      return axes;
  }
}

Value draw_axes(Draw& draw) {
  const int rank = draw.arguments().list("in").size();
  if (rank == 0) return Dims{};
  Random& random = draw.random();
  Dims axes = draw_axis_set(draw, rank);
  enum Order { kShuffled = 4, kAlsoShuffled, kRepeated, kOrders };
  const int order = draw.level(kOrders);
  if (order == kRepeated && !axes.empty() && axes.size() < kMaxRank)
    axes.push_back(axes[random.below(axes.size())]);
  if (order >= kShuffled) random.shuffle(axes);
  const double share_negative = draw.pick({0.0, 0.0, 0.5, 1.0});
  for (int32_t& axis : axes) axis -= random.unit() < share_negative ? rank : 0;
  return axes;
}

// 1 for each axis of `shape` that is reduced.
Dims reduced_mask(const Shape& shape, const Dims& axes) {
  Dims mask = Dims::filled(shape.size(), 0);
  for (const int axis : axes) mask[resolve_axis(axis, shape.size())] = 1;
  return mask;
}

size_t group_size(const Arguments& arguments) {
  Shape shape = arguments.list("in");
  const Dims reduced = reduced_mask(shape, arguments.list("axes"));
  for (int axis = 0; axis < shape.size(); ++axis) shape[axis] = reduced[axis] ? shape[axis] : 1;
  return element_count(shape);
}

Shapes shapes(const NodeView& node) {
  const Dims reduced = reduced_mask(node.shape(), node.dims(1));
  Shape output;
  for (int axis = 0; axis < reduced.size(); ++axis) {
    if (!reduced[axis]) {
      output.push_back(node.shape()[axis]);
    } else if (node.options().flag(kKeepDims)) {
      output.push_back(1);
    }
  }
  return {output};
}

// The offsets, in row-major order, of the elements that differ only along the reduced axes, or only
// along the others.
std::vector<size_t> offsets_along(const NodeView& node, bool of_reduced) {
  const Shape& shape = node.shape();
  const Dims reduced = reduced_mask(shape, node.dims(1));
  const Dims strides = strides_of(shape);
  std::vector<size_t> offsets{0};
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if ((reduced[axis] != 0) != of_reduced) continue;
    const size_t inner = offsets.size();
    offsets.resize(inner * shape[axis]);
    for (size_t i = inner; i < offsets.size(); ++i) offsets[i] = offsets[i - inner] + strides[axis];
  }
  return offsets;
}

void put_sums(const Evaluation& node, const Groups& groups) {
  const double steps = node.output().quantized()
                           ? double_rounding_steps(node.input().scale() / node.output().scale())
                           : 0;
  put_group_sums(node, groups, 1, steps);
}

double mean_steps(const Evaluation& node, double count) {
  if (!node.output().quantized()) return 0;
  const double ratio = node.input().scale() / node.output().scale();
  // A kernel may rescale the input's zero point, and round it, apart from the sum.
  const bool moves_zero = ratio != 1 && node.input().zero_point() != 0;
  return double_rounding_steps(ratio / count) + (moves_zero ? 0.5 : 0);
}

void put_means(const Evaluation& node, const Groups& groups) {
  const auto count = static_cast<double>(groups.largest);
  if (count != 0 && (is_float(node.output().type) || node.output().quantized()))
    return put_group_sums(node, groups, count, mean_steps(node, count));
  for (size_t output = 0, outputs = node.output().size(); output < outputs; ++output) {
    const auto [first, offsets] = groups.at(output);
    RunningSum sum;
    for (const size_t offset : offsets) sum += RunningSum(node.operand()[first + offset]);
    // The mean of integers is truncated, and that of nothing is NaN.
    node.sink().put(through_steps([&](double x) { return std::trunc(x / count); }, sum.exact()));
  }
}

struct Reduction {
  // Adds the input and the output, for groups of that size.
  void (*add_tensors)(NodeBuilder&, size_t group_size);
  void (*put)(const Evaluation&, const Groups&);
};

Operator reduction(Operator op, Reduction rule) {
  op.table = {27};
  op.parameters.insert(op.parameters.begin(),
                       {operand("in"), drawn("axes", Parameter::kList, draw_axes, 2).of_input(1),
                        flag("keep_dims").in(kKeepDims), flag("axes_fed", 7),
                        // One axis may be given as a scalar.
                        flag("axes_scalar", 4)});
  op.adjust = [own = std::move(op.adjust)](Draw& draw) {
    Arguments& arguments = draw.arguments();
    if (arguments.list("axes").size() != 1) arguments.at("axes_scalar") = 0;
    if (own) own(draw);
  };
  op.build = [rule](NodeBuilder& builder) {
    const Arguments& arguments = builder.arguments();
    rule.add_tensors(builder, group_size(arguments));
    const Dims& axes = arguments.list("axes");
    const bool scalar = axes.size() == 1 && arguments.flag("axes_scalar");
    builder.structural(std::vector<double>(axes.begin(), axes.end()),
                       scalar ? Shape{} : Shape{axes.size()}, "axes_fed");
  };
  op.shapes = shapes;
  op.reference = [rule](const Evaluation& node) {
    const std::vector<size_t> firsts = offsets_along(node, false);
    const std::vector<size_t> members = offsets_along(node, true);
    size_t run = 1;
    while (run < firsts.size() && firsts[run] == run) ++run;
    rule.put(node,
             {members.size(), [&](size_t output) { return Group{firsts[output], members}; }, run});
  };
  return op;
}

void add_sum_tensors(NodeBuilder& builder, size_t size, double divisor) {
  const TensorId input = add_terms(builder, size);
  if (builder.arguments().flag("same_scale")) {
    builder.output_like(input);
  } else {
    builder.output(sum_range(builder, input, size).times(1 / divisor));
  }
}

void add_extremum_tensors(NodeBuilder& builder, size_t /*size*/) {
  builder.output_like(builder.input("in"));
}

// kDeciding is the value of which one decides a group. About half of the large groups hold it.
template <bool kDeciding>
void add_logical_tensors(NodeBuilder& builder, size_t size) {
  Fill fill;
  if (size > 3 && !builder.arguments().at("in").source) {
    fill.custom = [share = M_LN2 / static_cast<double>(size)](Random& random,
                                                              std::span<double> values) {
      for (double& value : values) value = (random.unit() < share) == kDeciding ? 1 : 0;
    };
  }
  builder.output_like(builder.input("in", {fill}));
}

// A long product of quantised values is always zero or saturated, which shows nothing.
void keep_quantized_products_short(Draw& draw) {
  constexpr size_t kMostFactors = 12;
  require(!kQuantized.has(draw.type()) || !draw.was_drawn("axes") ||
              group_size(draw.arguments()) <= kMostFactors,
          "the product has too many factors");
}

const VersionRule kUsualVersion = version_by_type({{i8, 2}, {i16, 3}});

const Registration kReductions{
    reduction({.name = "MEAN",
               .code = 40,
               .types = kNumbers,
               .version = kUsualVersion,
               .parameters = {flag("same_scale", 3).only_for(kQuantized)},
               .sums = true,
               .rescales = true,
               .rounds = 3},
              {[](NodeBuilder& builder, size_t size) {
                 add_sum_tensors(builder, size, static_cast<double>(std::max<size_t>(size, 1)));
               },
               put_means}),

    reduction(
        {.name = "SUM",
         .code = 74,
         .types = kNumbers,
         .version = version_by_type({{i8, 2}}),
         .parameters = {flag("same_scale", 6).only_for(kQuantized)},
         .sums = true,
         .rescales = true,
         .rounds = 2},
        {[](NodeBuilder& builder, size_t size) { add_sum_tensors(builder, size, 1); }, put_sums}),

    reduction({.name = "REDUCE_PROD",
               .code = 81,
               .types = kIntegers | TypeSet{f32, i8, i16},
               .version = version_by_type({{i8, 2}, {i16, 2}}),
               .adjust = keep_quantized_products_short,
               .rescales = true},
              {[](NodeBuilder& builder, size_t size) {
                 builder.output(group_product_range(builder, add_factors(builder, size), size));
               },
               put_group_products}),

    reduction({.name = "REDUCE_MAX", .code = 82, .types = kNumbers, .version = kUsualVersion},
              {add_extremum_tensors, put_group_maxima}),
    reduction({.name = "REDUCE_MIN", .code = 89, .types = kNumbers, .version = kUsualVersion},
              {add_extremum_tensors, put_group_minima}),
    reduction({.name = "REDUCE_ANY", .code = 91, .types = {boolean}},
              {add_logical_tensors<true>, put_group_maxima}),
    reduction({.name = "REDUCE_ALL", .code = 140, .types = {boolean}},
              {add_logical_tensors<false>, put_group_minima}),
};

}  // namespace
}  // namespace opvet
