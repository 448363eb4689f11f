#include "check/case_file.h"

#include "cases/case.h"
#include "graph/error.h"
#include "settings/text_file.h"
#include "settings/text_lines.h"

namespace opvet {

std::vector<std::string> read_case_file(const std::string& path) {
  constexpr size_t kLimitMib = 256;
  const std::string text = read_text_file(path, kLimitMib);
  std::vector<std::string> lines;
  for (auto [number, line] : numbered_lines(text)) {
    line = line.substr(0, line.find('#'));
    if (line.empty()) continue;
    try {
      lines.push_back(parse_case(line).line);
    } catch (const Error& error) {
      fail("{}:{}: {}", path, number, error.what());
    }
  }
  require(!lines.empty(), "{} holds no case; `opvet list --lines` prints some", path);
  return lines;
}

}  // namespace opvet
