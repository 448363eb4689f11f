#include "cases/case_line.h"

#include <charconv>
#include <cmath>

#include "cases/settings.h"
#include "graph/error.h"
#include "graph/text.h"

namespace opvet {
namespace {

template <class Number>
Number parse_number(std::string_view text, int minimum) {
  Number number = 0;
  const auto result = std::from_chars(text.begin(), text.end(), number);
  require(result.ec != std::errc::result_out_of_range, "{} is out of range", text);
  require(result.ec == std::errc() && result.ptr == text.end() &&
              std::isfinite(static_cast<double>(number)),
          "'{}' is not a {}", text, std::is_integral_v<Number> ? "whole number" : "number");
  require(minimum == INT32_MIN || number >= static_cast<Number>(minimum), "{} is below {}", text,
          minimum);
  return number;
}

Dims parse_list(std::string_view text, std::string_view separators, int minimum) {
  Dims list;
  if (equal_ignoring_case(text, "scalar") || equal_ignoring_case(text, "none")) return list;
  for (size_t start = 0; start <= text.size();) {
    const size_t end =
        std::find_first_of(text.begin() + start, text.end(), separators.begin(), separators.end()) -
        text.begin();
    list.push_back(parse_number<int>(text.substr(start, end - start), minimum));
    start = end + 1;
  }
  return list;
}

Source parse_source(std::string_view text) {
  const Dims numbers = parse_list(text.substr(1), ".:", 0);
  require(numbers.size() == 1 || numbers.size() == 2, "write @NODE, @NODE.OUTPUT or @NODE:INPUT");
  return {numbers[0], numbers.size() == 2 ? numbers[1] : 0,
          text.find(':') != std::string_view::npos};
}

Value parse_word(const Parameter& parameter, std::string_view text,
                 std::optional<ElementType> type) {
  const auto fits = [&](const Word& word) { return !type || word.types.has(*type); };
  for (const Word& word : parameter.words) {
    if (fits(word) && equal_ignoring_case(word.name, text)) return word.value;
  }
  std::string choices;
  for (const Word& word : parameter.words) {
    if (fits(word)) choices += fmt::format(" {}", word.name);
  }
  fail("choose from:{}", choices);
}

Value parse_value(const Parameter& parameter, std::string_view text,
                  std::optional<ElementType> type) {
  Value value;
  switch (parameter.kind) {
    case Parameter::kOperand:
      if (text.starts_with('@')) {
        value.source = parse_source(text);
        return value;
      }
      [[fallthrough]];
    case Parameter::kSizes:
      value.list = parse_list(text, "xX", parameter.minimum);
      require(parameter.length < 0 || value.list.size() == parameter.length, "it takes {} sizes",
              parameter.length);
      return value;
    case Parameter::kList:
      return parse_list(text, ",", parameter.minimum);
    case Parameter::kInteger:
      return parse_number<int>(text, parameter.minimum);
    case Parameter::kReal:
      return parse_number<float>(text, parameter.minimum);
    case Parameter::kWord:
      return parse_word(parameter, text, type);
  }
  return value;
}

// False if `arguments` has no such field. Settings go with any type, so they pass none.
bool set_field(std::string_view name, std::string_view text, std::optional<ElementType> type,
               Arguments& arguments, uint64_t& given) {
  for (size_t i = 0; i < arguments.parameters().size(); ++i) {
    const Parameter& parameter = arguments.parameters()[i];
    if (!equal_ignoring_case(parameter.name, name) || (type && !parameter.types.has(*type)))
      continue;
    require((given >> i & 1) == 0, "the field {} is given twice", name);
    given |= uint64_t{1} << i;
    try {
      arguments[i] = parse_value(parameter, text, type);
    } catch (const Error& error) {
      fail("{}={:.60}: {}", name, text, error.what());
    }
    return true;
  }
  return false;
}

[[noreturn]] void fail_unknown_field(std::string_view name, const CaseNode& node) {
  std::string fields;
  for (const Parameter& parameter : node.op->parameters) {
    if (parameter.types.has(node.type)) fields += fmt::format(" {}", parameter.name);
  }
  for (const Parameter& parameter : settings_parameters())
    fields += fmt::format(" {}", parameter.name);
  fail("{} {} has no field '{:.60}'; it has:{}", node.op->name, name_of(node.type), name, fields);
}

void parse_step(std::string_view text, std::optional<ElementType> type, Outline& outline) {
  const std::vector<std::string_view> words = split(text, " \t\r\n");
  require(!words.empty(), "an operator is missing");
  const Operator& op = operator_named(words[0]);
  size_t next = 1;
  if (words.size() > 1 && words[1].find('=') == std::string_view::npos)
    type = parse_type(words[next++]);
  require(type.has_value(), "a type, such as f32, must follow {}", op.name);
  require(op.types.has(*type), "{} has no {} cases; `opvet list` shows its types", op.name,
          name_of(*type));

  Outline::Step& step = outline.steps.emplace_back(CaseNode{&op, *type, Arguments(op.parameters)});
  for (; next < words.size(); ++next) {
    const size_t equals = words[next].find('=');
    require(equals != std::string_view::npos, "'{:.60}' is not NAME=VALUE", words[next]);
    const std::string_view name = words[next].substr(0, equals);
    const std::string_view value = words[next].substr(equals + 1);
    if (!set_field(name, value, type, step.node.arguments, step.given) &&
        !set_field(name, value, {}, outline.settings, outline.given_settings)) {
      fail_unknown_field(name, step.node);
    }
  }
}

void append_number(std::string& line, auto number) {
  std::array<char, 24> digits;
  line.append(digits.data(),
              std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
}

void append_list(std::string& line, const Dims& list, char separator, std::string_view if_empty) {
  if (list.empty()) line += if_empty;
  for (int i = 0; i < list.size(); ++i) {
    if (i != 0) line += separator;
    append_number(line, list[i]);
  }
}

void append_value(std::string& line, const Parameter& parameter, const Value& value) {
  if (const std::optional<Source>& source = value.source) {
    line += '@';
    append_number(line, source->node);
    if (!source->is_input && source->port == 0) return;
    line += source->is_input ? ':' : '.';
    append_number(line, source->port);
    return;
  }
  switch (parameter.kind) {
    case Parameter::kOperand:
    case Parameter::kSizes:
      return append_list(line, value.list, 'x', "scalar");
    case Parameter::kList:
      return append_list(line, value.list, ',', "none");
    case Parameter::kInteger:
      return append_number(line, static_cast<int>(value.number));
    case Parameter::kReal:
      return append_number(line, static_cast<float>(value.number));
    case Parameter::kWord:
      line +=
          std::ranges::find(parameter.words, static_cast<int>(value.number), &Word::value)->name;
  }
}

void append_fields(std::string& line, const Arguments& arguments, std::optional<ElementType> type) {
  for (size_t i = 0; i < arguments.parameters().size(); ++i) {
    const Parameter& parameter = arguments.parameters()[i];
    if (parameter.usual == arguments[i] || (type && !parameter.types.has(*type))) continue;
    line += ' ';
    line += parameter.name;
    line += '=';
    append_value(line, parameter, arguments[i]);
  }
}

}  // namespace

Outline parse_outline(std::string_view line, std::optional<ElementType> usual_type) {
  Outline outline{.settings = Arguments(settings_parameters())};
  const std::vector<std::string_view> steps = split(line, "|");
  require(!steps.empty(), "an operator is missing");
  require(steps.size() <= kMaxCaseNodes, "a case is limited to {} operators", kMaxCaseNodes);
  for (const std::string_view step : steps) parse_step(step, usual_type, outline);
  return outline;
}

void require_all_fields(const Outline::Step& step) {
  const CaseNode& node = step.node;
  for (size_t i = 0; i < node.op->parameters.size(); ++i) {
    const Parameter& parameter = node.op->parameters[i];
    require(parameter.usual || !parameter.types.has(node.type) || (step.given >> i & 1) != 0,
            "{} needs the field {}", node.op->name, parameter.name);
  }
}

std::string spell(const std::vector<CaseNode>& nodes, const Arguments& settings) {
  std::string line;
  line.reserve(160 * nodes.size());
  for (const CaseNode& node : nodes) {
    if (!line.empty()) line += " | ";
    line += node.op->name;
    line += ' ';
    line += name_of(node.type);
    append_fields(line, node.arguments, node.type);
  }
  append_fields(line, settings, {});
  return line;
}

}  // namespace opvet
