#include "ops/shared/movement.h"

namespace opvet {
namespace {

constexpr std::string_view kIndexType = "index_type";

struct Rearrangement {
  void put(size_t axis, int first) const {
    const bool last = axis + 1 == offsets.size();
    for (const int offset : offsets[axis]) {
      const int sum = first == kOutside || offset == kOutside ? kOutside : first + offset;
      if (last) {
        sink.put(sum == kOutside ? filler : input[sum]);
      } else {
        put(axis + 1, sum);
      }
    }
  }

  const Operand& input;
  Sink& sink;
  Estimate filler;
  std::vector<std::vector<int>> offsets;
};

}  // namespace

Parameter moved_operand(std::string_view name, int least_rank) {
  const auto draw_operand = [least_rank](Draw& draw) {
    const int rare = draw.random().pick({0, 0, 7, 8});
    const int rank = draw.pick({1, 2, 2, 3, 3, 4, 4, 4, 5, 6, rare});
    return Value(draw_shape(draw, std::max(rank, least_rank)));
  };
  return drawn(name, Parameter::kOperand, draw_operand, 2);
}

Parameter shape_parameter(std::string_view name) {
  Parameter parameter = moved_operand(name);
  parameter.kind = Parameter::kSizes;
  return parameter;
}

Parameter dynamic_parameter() { return unpaired(flag(kDynamic, 7)); }

Parameter index_type_parameter(bool with_i16) {
  using enum ElementType;
  Parameter parameter =
      with_i16 ? type_choice(kIndexType, {i32, i64, i16}) : type_choice(kIndexType, {i32, i64});
  parameter.words.front().weight = 4;
  return unpaired(word(kIndexType, parameter.words));
}

ElementType index_type(const NodeBuilder& builder) {
  return builder.arguments().word<ElementType>(kIndexType);
}

Parameter unpaired(Parameter parameter) {
  parameter.choices = 0;
  return parameter;
}

bool may_change(Draw& draw, std::string_view operand) {
  return draw.was_drawn(operand) && !draw.arguments().at(operand).source;
}

Shape& shape_of(Draw& draw, std::string_view operand) { return draw.arguments().at(operand).list; }

Dims draw_chosen_axes(Draw& draw, int rank) {
  enum Form { kFirst, kLast, kAlsoLast, kOne, kAlsoOne, kAll, kAlsoAll, kForms = kMaxLevels };
  const int form = draw.level(kForms);
  Random& random = draw.random();
  Dims chosen = Dims::filled(rank, 0);
  if (rank == 0) return chosen;
  if (form < kAll) {
    chosen[form == kFirst ? 0 : (form < kOne ? rank - 1 : random.below(rank))] = 1;
  } else {
    // Growth along many axes at once would make the case too large.
    const int expected = form <= kAlsoAll ? 5 : std::min((rank + 1) / 2, 3);
    for (int32_t& one : chosen) one = random.below(rank) < expected ? 1 : 0;
  }
  return chosen;
}

void make_multiple(int32_t& size, int factor) {
  // Rounding a small size up would nearly always give the factor itself.
  const int64_t times = size <= 5 ? size : (int64_t{size} + factor - 1) / factor;
  size = checked_size(times * factor);
}

TensorId add_input_like(NodeBuilder& builder, TensorId model, const Shape& shape,
                        std::string_view fed_flag) {
  return builder.input(shape, builder.arguments().flag(fed_flag) ? Role::fed : Role::constant,
                       {.like = model});
}

void add_output_with_zeros(NodeBuilder& builder, TensorId input) {
  builder.output(builder.type(), builder.range(input).joined({0, 0}),
                 builder.tensor(input).quantization);
}

void add_edges(NodeBuilder& builder, const Dims& before, const Dims& after, ElementType type) {
  require(before.size() == after.size(), "before and after differ in length");
  std::vector<double> rows;
  for (int row = 0; row < before.size(); ++row) {
    rows.push_back(before[row]);
    rows.push_back(after[row]);
  }
  builder.structural(rows, {before.size(), 2}, kDynamic, type);
}

Edges edges_in(const NodeView& node, int input, int rows) {
  require(node.shape(input) == Shape{rows, 2}, "before and after need {} values each", rows);
  const std::vector<double> values = node.numbers(input);
  Edges edges;
  for (size_t i = 0; i < values.size(); i += 2) {
    edges.before.push_back(checked_size(std::llround(values[i])));
    edges.after.push_back(checked_size(std::llround(values[i + 1])));
  }
  return edges;
}

int number_in(const NodeView& node, int input) { return list_in(node, input, 1)[0]; }

Dims list_in(const NodeView& node, int input, int length) {
  require(node.input(input).size() == length, "input {} needs {} values, not {}", input, length,
          node.input(input).size());
  return node.dims(input);
}

int32_t checked_size(int64_t size) {
  require(size >= 0, "a size comes out negative");
  require(size <= kMaxElements, "a tensor is limited to {} elements", kMaxElements);
  return static_cast<int32_t>(size);
}

size_t count_between(const Shape& shape, int first, int last) {
  return element_count(shape.slice(first, std::min(last, shape.size())));
}

std::optional<size_t> valid_index(Estimate index, int size) {
  if (index.radius != 0 || !(index.value >= 0 && index.value < size)) return std::nullopt;
  return static_cast<size_t>(index.value);
}

void put_unchanged(const Evaluation& node) {
  put_copy(node.operand(), 0, node.operand().size(), node.sink());
}

void put_rearranged(const Evaluation& node, const Shape& shape,
                    FunctionRef<int(int axis, int position)> offset_of, Estimate filler) {
  if (shape.empty()) return put_unchanged(node);
  if (element_count(shape) == 0) return;
  Rearrangement walk{node.operand(), node.sink(), filler, {}};
  for (int axis = 0; axis < shape.size(); ++axis) {
    std::vector<int>& offsets = walk.offsets.emplace_back(shape[axis]);
    for (int i = 0; i < shape[axis]; ++i) offsets[i] = offset_of(axis, i);
  }
  walk.put(0, 0);
}

}  // namespace opvet
