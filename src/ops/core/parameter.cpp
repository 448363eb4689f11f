#include "ops/core/parameter.h"

#include "graph/error.h"
#include "ops/core/draw.h"
#include "ops/core/draw_shapes.h"
#include "ops/core/node_view.h"

namespace opvet {
namespace {

template <class Number>
Parameter from_domain(std::string_view name, Parameter::Kind kind, std::vector<Number> domain) {
  const Value usual(domain.front());
  return drawn(name, kind,
               [domain = std::move(domain)](Draw& draw) {
                 return Value(domain[draw.level(domain.size())]);
               })
      .usually(usual);
}

}  // namespace

Parameter Parameter::in(std::vector<Slot> option_slots) && {
  slots = std::move(option_slots);
  return std::move(*this);
}

Parameter Parameter::read_by(std::function<Value(const NodeView&)> function) && {
  read = std::move(function);
  return std::move(*this);
}

Parameter Parameter::of_input(int input) && {
  return std::move(*this).read_by([input, own_kind = kind](const NodeView& node) {
    if (own_kind == kOperand) {
      Value value(node.shape(input));
      value.source = Source{.port = input, .is_input = true};
      return value;
    }
    if (own_kind == kList || own_kind == kSizes) return Value(node.dims(input));
    require(node.input(input).size() == 1, "input {} is not one number", input);
    return Value(node.numbers(input).front());
  });
}

Parameter Parameter::only_for(TypeSet case_types) && {
  types = case_types;
  return std::move(*this);
}

Parameter Parameter::at_least(int least) && {
  minimum = least;
  return std::move(*this);
}

Parameter Parameter::usually(const Value& value) && {
  usual = value;
  return std::move(*this);
}

Parameter Parameter::drawn_by(std::function<Value(Draw&)> function, int paired_choices) && {
  draw = std::move(function);
  choices = paired_choices;
  return std::move(*this);
}

Parameter drawn(std::string_view name, Parameter::Kind kind, std::function<Value(Draw&)> draw,
                int choices) {
  const bool is_size = kind == Parameter::kOperand || kind == Parameter::kSizes;
  return {.name = name,
          .kind = kind,
          .draw = std::move(draw),
          .choices = choices,
          .minimum = is_size ? 0 : INT32_MIN};
}

Parameter integer(std::string_view name, std::vector<int> domain) {
  return from_domain(name, Parameter::kInteger, std::move(domain));
}

Parameter real(std::string_view name, std::vector<float> domain) {
  return from_domain(name, Parameter::kReal, std::move(domain));
}

Parameter word(std::string_view name, std::vector<Word> words) {
  Parameter parameter = drawn(name, Parameter::kWord, [words](Draw& draw) {
    const auto weight = [&](const Word& word) {
      return word.types.has(draw.type()) ? word.weight : 0;
    };
    int total = 0;
    for (const Word& word : words) total += weight(word);
    int level = draw.level(total);
    for (const Word& word : words) {
      level -= weight(word);
      if (level < 0) return Value(word.value);
    }
    return Value(words.front().value);
  });
  parameter.usual = words.front().value;
  parameter.words = std::move(words);
  return parameter;
}

Parameter flag(std::string_view name, int rarity) {
  return word(name, {{"off", 0, kAnyType, rarity - 1}, {"on", 1}});
}

Parameter sizes(std::string_view name, int length, std::vector<int> domain) {
  const Dims usual = Dims::filled(length, domain.front());
  const auto draw_each = [length, domain = std::move(domain)](Draw& draw) {
    Dims list;
    while (list.size() < length) list.push_back(domain[draw.level(domain.size())]);
    return Value(list);
  };
  Parameter parameter =
      drawn(name, Parameter::kSizes, draw_each, length).usually(usual).at_least(1);
  parameter.length = length;
  return parameter;
}

Parameter type_choice(std::string_view name, std::initializer_list<ElementType> types) {
  std::vector<Word> words;
  for (const ElementType type : types) words.push_back({name_of(type), static_cast<int>(type)});
  return word(name, std::move(words));
}

Parameter operand(std::string_view name, int least_rank, int greatest_rank) {
  return drawn(
      name, Parameter::kOperand,
      [=](Draw& draw) {
        return Value(draw_shape(draw, draw_rank(draw, least_rank, greatest_rank)));
      },
      2);
}

Parameter broadcasting_operand(std::string_view name, std::string_view other) {
  return drawn(name, Parameter::kOperand, [other](Draw& draw) {
    return Value(draw_broadcasting_shape(draw, draw.arguments().at(other)));
  });
}

Parameter image(std::string_view name) {
  return drawn(name, Parameter::kOperand, [](Draw& draw) { return Value(draw_image(draw)); }, 5);
}

Parameter axis(std::string_view name, std::string_view of, int extra_rank) {
  const auto draw_one = [=](Draw& draw) {
    return Value(draw_axis(draw, draw.arguments().list(of).size() + extra_rank));
  };
  return drawn(name, Parameter::kInteger, draw_one, 2).usually(0);
}

Arguments::Arguments(std::span<const Parameter> parameters) : parameters_(parameters) {
  values_.reserve(parameters.size());
  for (const Parameter& parameter : parameters)
    values_.push_back(parameter.usual.value_or(Value()));
}

std::optional<size_t> Arguments::position_of(std::string_view name) const {
  for (size_t i = 0; i < parameters_.size(); ++i) {
    if (parameters_[i].name == name) return i;
  }
  return std::nullopt;
}

const Value& Arguments::at(std::string_view name) const {
  const std::optional<size_t> position = position_of(name);
  if (!position) throw std::logic_error(fmt::format("no parameter '{}' is declared", name));
  return values_[*position];
}

Value& Arguments::at(std::string_view name) {
  return const_cast<Value&>(std::as_const(*this).at(name));
}

}  // namespace opvet
