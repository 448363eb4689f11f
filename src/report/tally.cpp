#include "report/tally.h"

#include <algorithm>
#include <numeric>

namespace opvet {
namespace {

constexpr size_t kMaxNotes = 1000;

void keep_if_short(std::vector<Result>& examples, const Result& result) {
  const auto key = [](const Result& each) {
    return std::pair(each.line.size(), std::string_view(each.line));
  };
  const auto place = std::ranges::upper_bound(examples, key(result), {}, key);
  if (place - examples.begin() >= Tally::kExamples) return;
  examples.insert(place, result);
  if (examples.size() > Tally::kExamples) examples.pop_back();
}

}  // namespace

uint64_t VerdictCounts::total() const { return std::accumulate(begin(), end(), uint64_t{0}); }

std::string row_name(const std::string& op) {
  const auto operators = std::ranges::count(op, '+') + 1;
  return operators == 1 ? op : "graphs of " + std::to_string(operators);
}

std::vector<std::string> Tally::types() const {
  std::map<std::string, size_t> uses;
  for (const auto& [op, row] : rows_) {
    for (const auto& [type, cell] : row) ++uses[type];
  }
  std::vector<std::string> types;
  types.reserve(uses.size());
  for (const auto& [type, count] : uses) types.push_back(type);
  std::ranges::stable_sort(types, std::greater(), [&](const auto& type) { return uses[type]; });
  return types;
}

void Tally::add(const Result& result, bool failed) {
  if (result.verdict != Verdict::declined) {
    declined_example_.reset();
  } else if (counts_.total() == 0) {
    declined_example_ = result;
  }
  Cell& cell = rows_[row_name(result.op)][result.type];
  ++cell.counts[static_cast<size_t>(result.verdict)];
  ++counts_[static_cast<size_t>(result.verdict)];
  if (failed) {
    ++failed_;
    keep_if_short(cell.examples[result.verdict], result);
  }
  if (!result.note.empty()) {
    ++notes_[notes_.size() < kMaxNotes || notes_.contains(result.note) ? result.note : "others"];
  }
}

}  // namespace opvet
