#include "expectations/allowances.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "expectations/entry_index.h"

namespace opvet {
namespace {

// A rule that fewer cases need may be an accident of this run.
constexpr size_t kFewestToTrust = 10;
// Fewer cases of an operator give no rate, and were probably listed by hand.
constexpr size_t kFewestForARate = 50;
// Room for the next run to have more stray cases than this one suggests.
constexpr double kMargin = 2;
constexpr double kMostPercent = 50;

// Verdicts that one cause gives by turns.
enum class Trouble : uint8_t { values, breakdown, decline };

Trouble trouble_of(Verdict verdict) {
  if (verdict == Verdict::declined) return Trouble::decline;
  return verdict == Verdict::wrong || verdict == Verdict::imprecise ? Trouble::values
                                                                    : Trouble::breakdown;
}

bool is_plain(const Lesson& lesson) {
  return lesson.exceptions == 0 && lesson.entry.only_case.empty() &&
         lesson.entry.condition.terms.size() <= 1;
}

// Whether it has probably found the whole of its cause.
bool is_firm(const Lesson& lesson) {
  if (!is_plain(lesson)) return false;
  if (lesson.entry.condition.terms.empty()) return true;
  const std::string& feature = lesson.entry.condition.terms[0].feature;
  return lesson.samples.size() >= kFewestToTrust && !is_about_data(feature);
}

// To 1, 2, 3 or 5 times a power of ten, so that entries share a line.
double rounded_up(double percent) {
  const double unit = std::pow(10, std::floor(std::log10(percent)));
  for (const double step : {1, 2, 3, 5}) {
    if (percent <= step * unit) return step * unit;
  }
  return 10 * unit;
}

// What one operator's lessons on one kind of trouble leave open.
struct Doubt {
  std::vector<Lesson> lessons;
  std::set<Verdict> verdicts;
  std::set<ElementType> types;
  size_t strays = 0;  // Cases that would have been news, had each been left out of the learning.
  bool is_open = false;
};

void note(Doubt& doubt, Lesson lesson, const Operator* op, const std::vector<Sample>& samples) {
  doubt.verdicts.insert(lesson.entry.verdicts[0]);
  // A subject with limits on an operator has more than one run meets.
  doubt.is_open |= lesson.entry.allows(Verdict::declined) && !lesson.entry.condition.terms.empty();
  if (!is_firm(lesson)) {
    doubt.is_open = true;
    // A rule's edge is set by its last case.
    doubt.strays += lesson.samples.size() < kFewestToTrust ? lesson.samples.size() : 1;
    for (const size_t sample : lesson.samples) {
      for (const NodeHeading& node : headings_of(samples[sample].line)) {
        if (op != nullptr && node.op == op->name) doubt.types.insert(parse_type(node.type));
      }
    }
  }
  doubt.lessons.push_back(std::move(lesson));
}

// With no operator, it is for graphs.
Expectation allowance_for(Doubt& doubt, const Operator* op, Trouble trouble) {
  if (doubt.verdicts.contains(Verdict::wrong)) doubt.verdicts.erase(Verdict::imprecise);
  Expectation entry{.verdicts = {doubt.verdicts.begin(), doubt.verdicts.end()}};
  if (op == nullptr) {
    entry.condition.terms = {{"previous", Term::kNoneOf, 0, "", 0, {"none"}}};
    return entry;
  }
  entry.operators = {op};
  // Arithmetic differs by type, while the code that checks shapes and moves memory is shared.
  if (trouble != Trouble::values) return entry;
  if (std::ranges::any_of(doubt.types, [](ElementType type) { return kQuantized.has(type); })) {
    for (const ElementType type : {ElementType::u8, ElementType::i8, ElementType::i16}) {
      if (op->types.has(type)) doubt.types.insert(type);
    }
  }
  entry.types.assign(doubt.types.begin(), doubt.types.end());
  return entry;
}

}  // namespace

void Census::add(std::string_view line) {
  ++total_;
  const std::vector<NodeHeading> nodes = headings_of(line);
  for (auto node = nodes.begin(); node != nodes.end(); ++node) {
    if (std::ranges::find(nodes.begin(), node, node->op, &NodeHeading::op) == node)
      ++counts_[std::string(node->op)][std::string(node->type)];
  }
}

size_t Census::count(const Expectation& entry) const {
  size_t sum = entry.operators.empty() ? total_ : 0;
  for (const Operator* op : entry.operators) {
    for (const auto& [type, count] : counts_.at(std::string(op->name))) {
      if (entry.has_type(type)) sum += count;
    }
  }
  return sum;
}

std::vector<Lesson> with_allowances(std::vector<Lesson> lessons, const std::vector<Sample>& samples,
                                    const Census& census) {
  std::map<std::pair<std::string_view, Trouble>, Doubt> doubts;
  for (Lesson& lesson : lessons) {
    const Operator* op = lesson.entry.operators.empty() ? nullptr : lesson.entry.operators[0];
    // Nothing tells which node of a lone graph is to blame.
    if (const auto nodes = headings_of(lesson.entry.only_case); nodes.size() == 1)
      op = &operator_named(nodes[0].op);
    Doubt& doubt = doubts[{op != nullptr ? op->name : "", trouble_of(lesson.entry.verdicts[0])}];
    note(doubt, std::move(lesson), op, samples);
  }
  std::vector<Lesson> kept;
  for (auto& [key, doubt] : doubts) {
    const auto [name, trouble] = key;
    Expectation entry =
        allowance_for(doubt, name.empty() ? nullptr : &operator_named(name), trouble);
    if (const size_t cases = census.count(entry); doubt.is_open && cases >= kFewestForARate) {
      std::erase_if(doubt.lessons, [](const Lesson& lesson) {
        return lesson.samples.size() < kFewestToTrust && !is_plain(lesson);
      });
      const double share = static_cast<double>(doubt.strays + 1) / static_cast<double>(cases);
      entry.most_percent = std::min(rounded_up(100 * kMargin * share), kMostPercent);
      doubt.lessons.push_back({std::move(entry)});
    }
    std::ranges::move(doubt.lessons, std::back_inserter(kept));
  }
  return kept;
}

}  // namespace opvet
