#include <algorithm>

#include "cases/case_line.h"
#include "cases/settings.h"
#include "graph/error.h"
#include "graph/text.h"
#include "kit/in_process.h"

namespace opvet::kit {
namespace {

const Parameter* find_named(std::span<const Parameter> parameters, std::string_view name) {
  const auto found = std::ranges::find_if(
      parameters, [&](const Parameter& each) { return equal_ignoring_case(each.name, name); });
  return found == parameters.end() ? nullptr : &*found;
}

Case case_of(const CaseText& text) {
  if (text.fields.empty()) return parse_case(text.line);
  std::vector<std::string> words;
  size_t last_step = 0;
  for (const std::string_view step : split(text.line, "|")) {
    if (!words.empty()) words.emplace_back("|");
    last_step = words.size();
    for (const std::string_view word : split(step, " \t\r\n")) words.emplace_back(word);
  }
  require(last_step < words.size(), "an operator is missing");
  const Operator& op = operator_named(words[last_step]);

  for (auto [name, value] : text.fields) {
    const Parameter* own = find_named(op.parameters, name);
    if (own != nullptr && (own->kind == Parameter::kOperand || own->kind == Parameter::kSizes)) {
      std::ranges::replace(value, ',', 'x');
    }
    // A field of the whole case may stand anywhere.
    const bool anywhere = own == nullptr && find_named(settings_parameters(), name) != nullptr;
    name += '=';
    const auto earlier = std::find_if(
        words.begin() + (anywhere ? 0 : last_step), words.end(), [&](std::string_view word) {
          return equal_ignoring_case(word.substr(0, word.find('=') + 1), name);
        });
    (earlier == words.end() ? words.emplace_back() : *earlier) = name + value;
  }
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + word;
  return parse_case(line);
}

}  // namespace

CheckResult check_case(const CaseText& text, const Declarations& declarations,
                       TfLiteDelegate* delegate) {
  bool wants_twin = false;
  const auto make_case = [&] {
    Case made = case_of(text);
    wants_twin = made.nodes.size() == 1 && made.nodes.front().op->sums && is_float(type_of(made)) &&
                 made.settings.word<DataKind>("data") == DataKind::random;
    return made;
  };
  CheckResult result = check_in_process(make_case, declarations, delegate);
  if (result.status != CheckResult::kPassed || !wants_twin) return result;
  // As in a suite: random data checks a sum's precision, and exact data its indexing.
  const auto make_twin = [&] { return parse_case(result.line + " data=exact"); };
  CheckResult twin = check_in_process(make_twin, declarations, delegate);
  return twin.status == CheckResult::kFailed ? twin : result;
}

}  // namespace opvet::kit
