#include "expectations/allowlist.h"

#include <re2/re2.h>

#include "graph/error.h"
#include "settings/text_file.h"
#include "settings/text_lines.h"

namespace opvet {

Allowlist::Allowlist(const std::string& path) {
  constexpr size_t kLimitMib = 1;
  const std::string text = read_text_file(path, kLimitMib);
  for (auto [number, line] : numbered_lines(text)) {
    if (line.empty() || line.starts_with('#')) continue;
    const bool denies = line.starts_with('-');
    line = line.substr(0, line.find(',')).substr(denies ? 1 : 0);
    auto pattern = std::make_shared<const RE2>(std::string(line), RE2::Quiet);
    require(pattern->ok(), "{}:{}: not a regular expression: {} (a pattern ends at a comma)", path,
            number, pattern->error());
    rules_.push_back({std::move(pattern), denies});
  }
}

bool Allowlist::demands(const std::string& line) const {
  for (const Rule& rule : rules_) {
    if (RE2::FullMatch(line, *rule.pattern)) return !rule.denies;
  }
  return false;
}

}  // namespace opvet
