#include "check/case_file.h"

#include <algorithm>

#include "cases/case.h"
#include "graph/error.h"
#include "graph/text.h"
#include "settings/text_file.h"

namespace opvet {

std::vector<std::string> read_case_file(const std::string& path) {
  constexpr size_t kLimitMib = 256;
  const std::string text = read_text_file(path, kLimitMib);
  std::vector<std::string> lines;
  for (std::string_view line : split(text, "\r\n")) {
    line = line.substr(0, line.find('#'));
    if (line.find_first_not_of(" \t") == line.npos) continue;
    try {
      lines.push_back(parse_case(line).line);
    } catch (const Error& error) {
      const auto number = std::count(text.data(), &line.front(), '\n') + 1;
      fail("{}:{}: {}", path, number, error.what());
    }
  }
  require(!lines.empty(), "{} holds no case; `opvet list --lines` prints some", path);
  return lines;
}

}  // namespace opvet
