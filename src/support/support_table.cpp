#include "support/support_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <span>

#include "check/installation.h"
#include "graph/text.h"
#include "oracle/profile.h"
#include "report/text_table.h"
#include "support/run_description.h"

namespace opvet {
namespace {

constexpr size_t kOperatorsNamed = 6;
constexpr std::string_view kPrecisionFlag = "--precision ";

using Needs = std::map<std::string, std::map<std::string, uint64_t>>;

bool is_one_operator(const SupportRow& row) {
  return !row.op.starts_with("graphs of ") && row.op != "MODEL";
}

// The loosest class that any of the row's float results needs. Empty if it has none within a class.
std::string class_of(const std::string& op, const Tally::Row& cells, const Needs& needs,
                     const std::string& declared) {
  for (const Precision precision : {Precision::fp16, Precision::mixed}) {
    const auto found = needs.find(fmt::format("{}{}", kPrecisionFlag, name_of(precision)));
    if (found != needs.end() && found->second.contains(op)) return std::string(name_of(precision));
  }
  const bool has_floats = std::ranges::any_of(cells, [](const auto& entry) {
    const VerdictCounts& counts = entry.second.counts;
    return entry.first.starts_with('f') &&
           counts.of(Verdict::pass) + counts.of(Verdict::imprecise) != 0;
  });
  return has_floats ? declared : "";
}

void state_precision(SupportRow& row, const std::string& delivered, const Needs& needs) {
  row.precision = delivered;
  for (const auto& [flags, rows] : needs) {
    if (!rows.contains(row.op)) continue;
    row.looser = true;
    if (flags.starts_with(kPrecisionFlag)) continue;
    row.precision.append(row.precision.empty() ? "" : ", ").append(flags, flags.rfind(' ') + 1);
  }
}

std::string delivery_sentence(const std::map<std::string, uint64_t>& operators_by_class) {
  std::vector<std::string> parts;
  parts.reserve(operators_by_class.size());
  for (const auto& [name, count] : operators_by_class) {
    parts.push_back(fmt::format("{} by {}", name, count_of(count, "operator")));
  }
  return fmt::format("Delivered: {}.", fmt::join(parts, ", "));
}

std::string need_sentence(const std::string& flags, const std::map<std::string, uint64_t>& rows) {
  std::vector<std::string> names;
  uint64_t cases = 0;
  for (const auto& [op, count] : rows) {
    cases += count;
    if (names.size() < kOperatorsNamed) names.push_back(op);
  }
  if (rows.size() > names.size())
    names.push_back(fmt::format("{} more", rows.size() - names.size()));
  return fmt::format("{} would pass with {} ({}).", count_of(cases, "case"), flags,
                     fmt::join(names, ", "));
}

}  // namespace

void SupportSurvey::add(const StoredResult& result) {
  SubjectRecord& subject = subjects_[result.subject];
  subject.tally.add(result, false);
  if (result.verdict == Verdict::imprecise) ++subject.needs[result.flags][row_name(result.op)];

  const std::string_view line = lines_.emplace_back(result.line);
  const std::vector<std::string_view> operators = split(result.op, "+");
  if (result.verdict == Verdict::declined) {
    // A declined graph does not say which of its nodes is the cause.
    if (operators.size() == 1) subject.operators[result.op].declined[result.type].push_back(line);
    return;
  }
  for (const std::string_view op : operators) {
    Lines& accepted = subject.operators[std::string(op)].accepted;
    if (accepted.empty() || accepted.back().data() != line.data()) accepted.push_back(line);
  }
}

Limits SupportSurvey::limits_of(const std::string& op, const SubjectRecord& subject) {
  const auto record = subject.operators.find(op);
  if (record == subject.operators.end()) return {};
  Lines declined;
  for (const auto& [type, lines] : record->second.declined) {
    // A type that is never accepted needs no further reason.
    if (lines.size() == subject.tally.rows().at(op).at(type).counts.total()) continue;
    declined.insert(declined.end(), lines.begin(), lines.end());
  }
  if (declined.empty()) return {};
  Lines accepted = record->second.accepted;
  std::ranges::sort(declined);
  std::ranges::sort(accepted);
  return find_limits(op, declined, accepted);
}

SupportTable SupportSurvey::table_of(const std::string& label, const SubjectRecord& subject) const {
  const std::string prefix = subject_prefix(header_, label);
  const std::string& declared = header_.text(prefix + "profile.precision");
  SupportTable table{.subject = label, .types = subject.tally.types()};
  std::map<std::string, uint64_t> operators_by_class;
  for (const auto& [op, cells] : subject.tally.rows()) {
    SupportRow& row = table.rows.emplace_back(SupportRow{.op = op});
    for (const std::string& type : table.types) {
      row.cells.push_back(cells.contains(type) ? cells.at(type).counts : VerdictCounts{});
    }
    const std::string delivered = class_of(op, cells, subject.needs, declared);
    state_precision(row, delivered, subject.needs);
    if (!delivered.empty() && is_one_operator(row)) ++operators_by_class[delivered];
  }
  std::ranges::sort(table.rows, {}, &SupportRow::op);

  table.precision = {fmt::format("Declared: {}.", describe_profile(header_, prefix))};
  if (!operators_by_class.empty()) {
    table.precision.push_back(delivery_sentence(operators_by_class));
    if (declared != name_of(Precision::fp32)) {
      table.precision.emplace_back("No tighter class was tried.");
    }
  }
  for (const auto& [flags, rows] : subject.needs) {
    table.precision.push_back(need_sentence(flags, rows));
  }

  // A model's nodes are too few and too alike to show a limit.
  if (header_.text("command") == "model") return table;
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> threads(usable_cores());
  for (std::future<void>& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      for (size_t i = next++; i < table.rows.size(); i = next++) {
        table.rows[i].limits = limits_of(table.rows[i].op, subject);
      }
    });
  }
  for (std::future<void>& thread : threads) thread.get();
  return table;
}

std::vector<SupportTable> SupportSurvey::tables() const {
  std::vector<SupportTable> tables;
  tables.reserve(subjects_.size());
  for (const auto& [label, subject] : subjects_) tables.push_back(table_of(label, subject));
  return tables;
}

}  // namespace opvet
