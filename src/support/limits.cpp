#include "support/limits.h"

#include <algorithm>
#include <numeric>

#include "findings/inference.h"
#include "graph/error.h"

namespace opvet {
namespace {

constexpr size_t kMostSearches = 12;
constexpr size_t kMostTerms = 4;
constexpr size_t kLeastCases = 5;
// Of each side, for the search. What it finds is then tested on all rows.
constexpr size_t kSample = 400;

using Rows = std::vector<size_t>;

class LimitSearch {
 public:
  LimitSearch(std::string_view op, std::span<const std::string_view> declined,
              std::span<const std::string_view> accepted)
      : declined_(declined.size()) {
    for (const std::string_view line : declined) table_.add(features_of(parse_case(line)));
    for (const std::string_view line : accepted) {
      const Case test_case = parse_case(line);
      for (size_t node = 0; node < test_case.nodes.size(); ++node) {
        if (test_case.nodes[node].op->name == op) table_.add(features_of(test_case, node));
      }
    }
    std::iota(declined_.begin(), declined_.end(), 0);
    accepted_.resize(table_.rows() - declined_.size());
    std::iota(accepted_.begin(), accepted_.end(), declined_.size());
  }

  // Each search takes the declines that it describes away from the next.
  Limits run() const {
    std::vector<Condition> conditions;
    Rows left = declined_;
    for (size_t search = 0; search < kMostSearches && left.size() >= kLeastCases; ++search) {
      const Condition condition = narrowed(left);
      if (condition.terms.empty()) break;
      if (is_limit(condition) && meeting(condition, left).size() >= kLeastCases) {
        conditions.push_back(shortened(condition));
        left = meeting(conditions.back(), left, false);
      } else {
        left = meeting(condition, left, false);
      }
    }
    return stated(std::move(conditions));
  }

 private:
  Rows meeting(const Condition& condition, Rows rows, bool wanted = true) const {
    const std::vector<bool> holds = table_.where(condition);
    std::erase_if(rows, [&](size_t row) { return holds[row] != wanted; });
    return rows;
  }

  bool is_limit(const Condition& condition) const {
    return condition.terms.size() <= kMostTerms && meeting(condition, accepted_).empty();
  }

  Condition infer(const Rows& yes, const Rows& no) const {
    std::vector<Label> labels(table_.rows(), Label::unknown);
    for (const auto& [rows, label] : {std::pair(&yes, Label::yes), std::pair(&no, Label::no)}) {
      const size_t count = std::min(rows->size(), kSample);
      for (size_t i = 0; i < count; ++i) labels[(*rows)[i * rows->size() / count]] = label;
    }
    return infer_condition(table_, labels);
  }

  // Inference bears with exceptions, and a limit has none. So it is applied again to the rows that
  // meet the condition, for as long as some of them were accepted and it finds more to say.
  Condition narrowed(Rows yes) const {
    Condition condition;
    Rows no = accepted_;
    while (!no.empty() && condition.terms.size() <= kMostTerms) {
      const Condition further = infer(yes, no);
      if (further.terms.empty()) break;
      condition.terms.insert(condition.terms.end(), further.terms.begin(), further.terms.end());
      yes = meeting(further, std::move(yes));
      no = meeting(further, std::move(no));
    }
    return condition;
  }

  Condition shortened(Condition condition) const {
    for (size_t i = 0; i < condition.terms.size();) {
      Condition shorter = condition;
      shorter.terms.erase(shorter.terms.begin() + static_cast<ptrdiff_t>(i));
      if (is_limit(shorter)) {
        condition = std::move(shorter);
      } else {
        ++i;
      }
    }
    return condition;
  }

  Rows meeting_none(const std::vector<Condition>& conditions) const {
    Rows rows = declined_;
    for (const Condition& condition : conditions) rows = meeting(condition, std::move(rows), false);
    return rows;
  }

  // Without those that the others make needless, and the widest first.
  Limits stated(std::vector<Condition> conditions) const {
    Limits limits{.unexplained = meeting_none(conditions).size()};
    for (size_t i = conditions.size(); i-- > 0;) {
      std::vector<Condition> others = conditions;
      others.erase(others.begin() + static_cast<ptrdiff_t>(i));
      if (meeting_none(others).size() == limits.unexplained) conditions = std::move(others);
    }
    for (const Condition& condition : conditions) {
      limits.found.push_back({condition.text(), meeting(condition, declined_).size()});
    }
    std::ranges::stable_sort(limits.found, std::greater(), &Limit::cases);
    return limits;
  }

  FeatureTable table_;
  Rows declined_;
  Rows accepted_;
};

}  // namespace

Limits find_limits(std::string_view op, std::span<const std::string_view> declined,
                   std::span<const std::string_view> accepted) {
  if (declined.size() < kLeastCases) return {.unexplained = declined.size()};
  try {
    return LimitSearch(op, declined, accepted).run();
  } catch (const Error&) {
    // A line that this release cannot read might contradict any limit.
    return {.unexplained = declined.size()};
  }
}

}  // namespace opvet
