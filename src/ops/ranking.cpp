// Operators that find where the largest or smallest elements are. Of equals the first wins.
#include <numeric>

#include "ops/definition.h"
#include "ops/shared/lines.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kOutputType{0, Slot::kByte};

// False if an element is NaN or open, so that back ends may put it anywhere.
bool has_order(std::span<const Estimate> line) {
  return std::ranges::none_of(
      line, [](Estimate x) { return std::isnan(x.value) || !std::isfinite(x.radius); });
}

Estimate index_estimate(size_t index) { return {static_cast<double>(index)}; }

// The positions of the elements that may be the first of the largest.
void find_winners(std::span<const Estimate> line, std::vector<Estimate>& winners) {
  const size_t surest = std::ranges::max_element(line, {}, &Estimate::low) - line.begin();
  const double to_beat = line[surest].low();
  winners.clear();
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i].high() > to_beat || (line[i].high() == to_beat && i <= surest))
      winners.push_back(index_estimate(i));
  }
}

Lines searched_lines(const NodeView& node) {
  require(node.input(1).size() == 1, "it takes one axis");
  const Lines lines(node.shape(), node.dims(1)[0]);
  require(lines.length != 0, "the axis is empty");
  return lines;
}

// `sign` is -1 for the smallest.
void put_extreme_positions(const Evaluation& node, double sign) {
  const Lines lines = searched_lines(node);
  std::vector<Estimate> line(lines.length);
  std::vector<Estimate> winners;
  for (size_t outer = 0; outer < lines.outer; ++outer) {
    for (size_t inner = 0; inner < lines.inner; ++inner) {
      for (size_t i = 0; i < lines.length; ++i) {
        line[i] = node.operand()[lines.offset(outer, i, inner)];
        line[i].value *= sign;
      }
      if (has_order(line)) {
        find_winners(line, winners);
        node.sink().put_any_of(winners);
      } else {
        node.sink().put(open_estimate());
      }
    }
  }
}

void build_search(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  builder.input("in");
  const int along = arguments.integer("axis");
  builder.structural(std::vector<double>{1.0 * along},
                     arguments.flag("axis_vector") ? Shape{1} : Shape{}, "axis_fed",
                     arguments.word<ElementType>("axis_type"));
  const auto length = static_cast<double>(Lines(arguments.list("in"), along).length);
  builder.output(arguments.word<ElementType>("out_type"), {0, length - 1});
}

Operator search(Operator op, double sign) {
  op.types = kFloats | kQuantized | TypeSet{i32, boolean};
  op.version = version_by_type({{i8, 2}, {boolean, 3}});
  op.parameters = {operand("in", 1),
                   axis("axis", "in").of_input(1),
                   type_choice("out_type", {i32, i64}).in(kOutputType),
                   type_choice("axis_type", {i32, i64}),
                   flag("axis_vector"),
                   flag("axis_fed", 7)};
  op.build = build_search;
  op.shapes = [](const NodeView& node) -> Shapes {
    Shape output = node.shape();
    output.erase(searched_lines(node).axis);
    return {output};
  };
  op.reference = [sign](const Evaluation& node) { put_extreme_positions(node, sign); };
  return op;
}

Value draw_k(Draw& draw) {
  const Shape& shape = draw.arguments().list("in");
  const int length = shape.empty() ? 0 : shape.back();
  Random& random = draw.random();
  const int k = draw.pick({1, 1, 2, 3, 5, length / 2, length - 1, length, length,
                           random.between(0, length), random.between(0, length)});
  return std::clamp(k, 0, length);
}

void build_top_k(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  const TensorId input = builder.input("in");
  const auto length = static_cast<double>(Lines(arguments.list("in"), -1).length);
  const auto k_type = arguments.word<ElementType>("k_type");
  const auto index_type = arguments.word<ElementType>("index_type");
  require(arguments.real("k") <= info(k_type).highest && length <= info(index_type).highest,
          "k or an index does not fit its type");
  builder.structural(std::vector<double>{arguments.real("k")}, {}, "k_fed", k_type);
  builder.output_like(input);
  builder.output(index_type, {0, length - 1});
}

Shapes top_k_shapes(const NodeView& node) {
  Shape output = node.shape();
  require(!output.empty() && node.input(1).size() == 1, "it takes an input with an axis and one k");
  const int k = node.dims(1)[0];
  require(k >= 0 && k <= output.back(), "k must lie between 0 and {}", output.back());
  output.back() = k;
  return {output, output};
}

int top_k_version(const NodeView& node) {
  if (node.input().type == i16 || node.input(1).type == i16 || node.output(1).type == i16) return 3;
  return node.input().type == i8 ? 2 : 1;
}

// One row, whose elements are known only within their radii, from the largest down.
class Ranking {
 public:
  void rank(std::span<const Estimate> row) {
    row_ = row;
    order_.resize(row.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](size_t i) { return std::pair(-row[i].value, i); });
    widest_ = std::ranges::max(row, {}, &Estimate::radius).radius;
  }

  void put(size_t place, Sink& values, Sink& indices) {
    const Estimate own = row_[order_[place]];
    if (widest_ == 0) {
      values.put(own);
      return indices.put(index_estimate(order_[place]));
    }
    // Only an element that may change places with this one can move the value in its place.
    Estimate value = own;
    for_each_near(place, [&](size_t i) {
      if (std::abs(row_[i].value - own.value) > row_[i].radius + own.radius) return;
      value = {own.value, std::max(value.radius, row_[i].radius),
               std::max(value.sigma, row_[i].sigma)};
    });
    values.put(value);
    candidates_.clear();
    for_each_near(place, [&](size_t i) {
      if (std::abs(row_[i].value - own.value) <= row_[i].radius + value.radius ||
          i == order_[place])
        candidates_.push_back(index_estimate(i));
    });
    indices.put_any_of(candidates_);
  }

 private:
  void for_each_near(size_t place, const auto& visit) const {
    const auto near = [&](size_t other) {
      return std::abs(row_[order_[other]].value - row_[order_[place]].value) <= 2 * widest_;
    };
    visit(order_[place]);
    for (size_t other = place; other > 0 && near(other - 1); --other) visit(order_[other - 1]);
    for (size_t other = place + 1; other < order_.size() && near(other); ++other)
      visit(order_[other]);
  }

  std::span<const Estimate> row_;
  std::vector<size_t> order_;
  std::vector<Estimate> candidates_;
  double widest_ = 0;
};

void put_top_k(const Evaluation& node) {
  const Lines lines(node.shape(), -1);
  const size_t k = node.output().shape.back();
  std::vector<Estimate> row(lines.length);
  Ranking ranking;
  for (size_t outer = 0; k != 0 && outer < lines.outer; ++outer) {
    for (size_t i = 0; i < row.size(); ++i) row[i] = node.operand()[lines.offset(outer, i, 0)];
    const bool ordered = has_order(row);
    if (ordered) ranking.rank(row);
    for (size_t place = 0; place < k; ++place) {
      if (ordered) {
        ranking.put(place, node.sink(0), node.sink(1));
      } else {
        node.sink(0).put(open_estimate());
        node.sink(1).put(open_estimate());
      }
    }
  }
}

const Registration kRanking{
    search({.name = "ARG_MAX", .code = 56, .table = {40}}, 1),
    search({.name = "ARG_MIN", .code = 79, .table = {57}}, -1),

    {.name = "TOPK_V2",
     .code = 48,
     .table = {34},
     .types = kNumbers,
     .version = top_k_version,
     .parameters = {operand("in", 1),
                    drawn("k", Parameter::kInteger, draw_k).usually(1).at_least(0).of_input(1),
                    type_choice("k_type", {i32, i16}), type_choice("index_type", {i32, i16}),
                    flag("k_fed", 7)},
     .build = build_top_k,
     .shapes = top_k_shapes,
     .reference = put_top_k},
};

}  // namespace
}  // namespace opvet
