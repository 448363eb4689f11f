#include "report/json_reading.h"

#include <algorithm>
#include <cmath>

#include "graph/error.h"
#include "report/verdict_names.h"

namespace opvet {
namespace {

constexpr auto kTextMembers =
    std::to_array<std::pair<std::string_view, std::string Result::*>>({{"case", &Result::line},
                                                                       {"op", &Result::op},
                                                                       {"type", &Result::type},
                                                                       {"reason", &Result::reason},
                                                                       {"step", &Result::step},
                                                                       {"flags", &Result::flags},
                                                                       {"note", &Result::note},
                                                                       {"signal", &Result::signal},
                                                                       {"log", &Result::log},
                                                                       {"model", &Result::model}});

WorstElement read_worst(JsonValue json) {
  WorstElement worst{.invocation = read_int(json["invocation"]),
                     .output = read_int(json["output"]),
                     .got = read_real(json["got"]),
                     .expected = read_real(json["expected"]),
                     .bound = read_real(json["bound"]),
                     .outside = static_cast<uint64_t>(json["outside"]),
                     .total = static_cast<uint64_t>(json["total"])};
  for (const JsonValue index : simdjson::dom::array(json["index"])) {
    worst.index.push_back(read_int(index));
  }
  return worst;
}

}  // namespace

double read_real(JsonValue value) {
  if (!value.is_string()) return static_cast<double>(value);
  const std::string_view text(value);
  if (text == "nan") return NAN;
  require(text == "inf" || text == "-inf", "'{}' is not a number", text);
  return text == "inf" ? INFINITY : -INFINITY;
}

void read_result(JsonValue object, Result& result,
                 FunctionRef<void(std::string_view, JsonValue)> other) {
  std::optional<Verdict> verdict;
  for (const auto [key, value] : simdjson::dom::object(object)) {
    const auto* text = std::ranges::find(kTextMembers, key, [](auto& each) { return each.first; });
    if (text != kTextMembers.end()) {
      result.*text->second = std::string_view(value);
    } else if (key == "verdict") {
      verdict = verdict_named(std::string_view(value));
      require(verdict.has_value(), "unknown verdict '{}'", std::string_view(value));
    } else if (key == "nodes") {
      result.nodes = read_int(value);
    } else if (key == "delegated_nodes") {
      result.delegated_nodes = read_int(value);
    } else if (key == "open_elements") {
      result.open_elements = static_cast<uint64_t>(value);
    } else if (key == "worst") {
      result.worst = read_worst(value);
    } else {
      other(key, value);
    }
  }
  if (!verdict || result.line.empty()) fail("it needs a \"case\" and a \"verdict\"");
  result.verdict = *verdict;
}

}  // namespace opvet
