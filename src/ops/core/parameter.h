#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "graph/dims.h"
#include "graph/options.h"
#include "ops/core/type_set.h"

namespace opvet {

class Draw;
class NodeView;

// A tensor of an earlier node in the same case line: its output "@2" or "@2.1", or its input
// "@2:0".
struct Source {
  int node = 0;
  int port = 0;
  bool is_input = false;

  friend bool operator==(const Source&, const Source&) = default;
};

struct Value {
  Value() = default;
  Value(double given_number) : number(given_number) {}
  Value(const Dims& given_list) : list(given_list) {}

  double number = 0;
  Dims list;
  std::optional<Source> source;  // Of an operand that is not new. `list` is then that one's shape.

  friend bool operator==(const Value&, const Value&) = default;
};

struct Word {
  std::string_view name;
  int value;
  TypeSet types = kAnyType;  // The case types that it goes with.
  int weight = 1;            // How often it is drawn, beside the others.
};

// One NAME=VALUE field of a case line: how it is spelled, drawn and stored in the model.
struct Parameter {
  enum Kind : uint8_t {
    kOperand,  // A shape, "2x3" or "scalar", or a Source.
    kSizes,    // "2x3".
    kList,     // "0,-1" or "none".
    kInteger,
    kReal,
    kWord,
  };

  std::string_view name;
  Kind kind;
  std::function<Value(Draw&)> draw;
  int choices = 1;  // How many of `draw`'s choices are paired with every other choice.
  // The simplest value, which lines leave out. Without one the field is required.
  std::optional<Value> usual;
  int minimum = INT32_MIN;  // Of each integer.
  int length = -1;          // Of sizes, if it is fixed.
  std::vector<Word> words;
  std::vector<Slot> slots;   // One for the number or the whole list, or one for each size.
  TypeSet types = kAnyType;  // The case types that have this parameter.
  // Its value for a node of any model; it may throw Error. Operands that come in the order of the
  // node's inputs, fields with a slot and words need none.
  std::function<Value(const NodeView&)> read;

  Parameter read_by(std::function<Value(const NodeView&)> function) &&;
  // It is the shape of that input, or for a list or a number its values.
  Parameter of_input(int input) &&;
  Parameter in(std::vector<Slot> option_slots) &&;
  Parameter in(Slot slot) && { return std::move(*this).in(std::vector{slot}); }
  Parameter only_for(TypeSet case_types) &&;
  Parameter at_least(int least) &&;
  Parameter usually(const Value& value) &&;
  Parameter drawn_by(std::function<Value(Draw&)> function, int paired_choices = 1) &&;
};

// Parameters with a fixed domain. Its first value is the usual one, and repeats add weight.
Parameter integer(std::string_view name, std::vector<int> domain);
Parameter real(std::string_view name, std::vector<float> domain);
Parameter word(std::string_view name, std::vector<Word> words);
// "off" or "on", which is drawn once in `rarity` times.
Parameter flag(std::string_view name, int rarity = 2);
// `length` sizes, each drawn from the domain by itself.
Parameter sizes(std::string_view name, int length, std::vector<int> domain);
// An element type, by its name.
Parameter type_choice(std::string_view name, std::initializer_list<ElementType> types);

// Parameters that depend on earlier ones, which `draw` finds in Draw::arguments. They are required
// unless given a value with `usually`.
Parameter drawn(std::string_view name, Parameter::Kind kind, std::function<Value(Draw&)> draw,
                int choices = 1);
// An operand of any shape within the ranks. It comes with the flag NAME_const.
Parameter operand(std::string_view name, int least_rank = 0, int greatest_rank = kMaxRank);
// An operand that broadcasts with `other`. Either may be the smaller.
Parameter broadcasting_operand(std::string_view name, std::string_view other);
// An NHWC operand.
Parameter image(std::string_view name);
// An axis of `of`, counted from either end. `extra_rank`: of a result with that many more axes.
Parameter axis(std::string_view name, std::string_view of, int extra_rank = 0);

// The values of a list of parameters.
class Arguments {
 public:
  Arguments() = default;
  // Starts from the usual values.
  explicit Arguments(std::span<const Parameter> parameters);

  std::span<const Parameter> parameters() const { return parameters_; }
  Value& operator[](size_t position) { return values_[position]; }
  const Value& operator[](size_t position) const { return values_[position]; }

  std::optional<size_t> position_of(std::string_view name) const;
  const Value& at(std::string_view name) const;
  Value& at(std::string_view name);

  const Dims& list(std::string_view name) const { return at(name).list; }
  double real(std::string_view name) const { return at(name).number; }
  int integer(std::string_view name) const { return static_cast<int>(real(name)); }
  bool flag(std::string_view name) const { return real(name) != 0; }
  template <class Enum>
  Enum word(std::string_view name) const {
    return static_cast<Enum>(integer(name));
  }

 private:
  std::span<const Parameter> parameters_;
  std::vector<Value> values_;
};

}  // namespace opvet
