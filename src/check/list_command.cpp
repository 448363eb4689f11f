#include "check/list_command.h"

#include <fmt/format.h>

#include "cases/coverage.h"
#include "cases/suite.h"
#include "check/run.h"
#include "graph/text.h"
#include "report/text_table.h"

namespace opvet {

void print_coverage(const Selection& selection) {
  const Suite suite(selection);
  require_cases(suite, 1);
  TextTable table = {{"operator", "cases", "types", "parameters"}};
  for (const OperatorCoverage& op : coverage(selection)) {
    // The others are there only as the named ones' neighbours in graphs.
    const auto is_it = [&](const std::string& name) { return equal_ignoring_case(name, op.name); };
    if (!selection.operators.empty() && std::ranges::none_of(selection.operators, is_it)) continue;
    table.push_back({op.name, fmt::format("{:5}", op.cases),
                     fmt::format("{}", fmt::join(op.types, " ")),
                     fmt::format("{}", fmt::join(op.parameters, " "))});
  }
  fmt::print("{}\n{}\n", format_table(table, table[0].size()),
             count_of(table.size() - 1, "operator"));
}

void print_case_lines(const Selection& selection) {
  const Suite suite(selection);
  require_cases(suite, 1);
  for (size_t slot = 0; slot < suite.slots(); ++slot) {
    if (const std::optional<Case> test_case = suite.at(slot)) fmt::print("{}\n", test_case->line);
  }
}

}  // namespace opvet
