#include "expectations/learning.h"

#include <algorithm>
#include <limits>
#include <set>

#include "expectations/lone_test.h"
#include "findings/inference.h"
#include "report/verdict_names.h"

namespace opvet {
namespace {

// Of one operator. More would tell little, and take long.
constexpr size_t kMostPasses = 12000;
constexpr size_t kMostFailingRows = 4000;

// Failures that depend on the data leave some cases passing. With fewer failures than one in so
// many, an entry would hide more than it tells, and the case is listed alone.
constexpr size_t kLoosest = 5;
// Fewer failures fit too many conditions, and are listed alone.
constexpr size_t kFewestForARule = 3;
// Shares of an entry's cases that must fail: for a term to be dropped (unless that costs little),
// and for the entry to take in a failure that is left over.
constexpr double kHalf = 0.5;
constexpr double kLittleLoss = 0.8;
constexpr double kQuarter = 0.25;
// Good cases that an entry may come to cover for each such failure.
constexpr size_t kMostHidden = 12;

// The more a case does, the more could be to blame, so plain ones are explained first.
enum class Kind : uint8_t { plain, resized, graph };

Kind kind_of(std::string_view line) {
  if (line.find('|') != line.npos) return Kind::graph;
  return line.find(" resize=") != line.npos ? Kind::resized : Kind::plain;
}

// The first kind of case in which a feature varies. Earlier, it would only say which kind is being
// explained.
Kind kind_with(std::string_view feature) {
  for (const char* start : {"previous", "next", "readers", "exposed", "input_shared"}) {
    if (feature.starts_with(start)) return Kind::graph;
  }
  return feature.starts_with("resize") ? Kind::resized : Kind::plain;
}

bool has_all_types(const Operator& op, const std::set<ElementType>& types) {
  for (int code = 0; code < std::numeric_limits<uint32_t>::digits; ++code) {
    const auto type = static_cast<ElementType>(code);
    if (op.types.has(type) && !types.contains(type)) return false;
  }
  return true;
}

// So that an entry reads "ADD i8,u8", and needs no features to be ruled out.
void move_types_out_of_condition(Expectation& entry) {
  std::erase_if(entry.condition.terms, [&](const Term& term) {
    if (term.feature != "type" || !entry.types.empty() || term.test != Term::kOneOf) return false;
    for (const std::string& word : term.words) entry.types.push_back(parse_type(word));
    return true;
  });
  std::ranges::sort(entry.types);
}

}  // namespace

// Covers the samples of one verdict: takes one that no entry covers yet, infers the condition
// that sets it and its like apart from the good ones, and repeats.
class Learner::Study {
 public:
  Study(Learner& learner, Verdict verdict)
      : learner_(learner),
        samples_(learner.samples_),
        blank_{.verdicts = {verdict}},
        open_(samples_.size()) {
    for (size_t sample = 0; sample < samples_.size(); ++sample) {
      const Verdict own = samples_[sample].verdict;
      const bool declines = verdict == Verdict::declined;
      // On special data, wrong values are only a note.
      const bool telling = !blank_.allows(Verdict::imprecise) ||
                           line(sample).find(" data=special") == std::string::npos;
      const bool good = declines ? own != Verdict::declined : own == Verdict::pass && telling;
      open_[sample] = own == verdict;
      if (!good && !blank_.allows(own)) continue;
      const std::vector<NodeHeading> nodes = headings_of(samples_[sample].line);
      for (size_t node = 0; node < nodes.size(); ++node) {
        Group& group = groups_[nodes[node].op];
        (good ? group.good : group.bad).push_back({sample, node});
      }
    }
  }

  void run(std::vector<Lesson>& lessons) {
    for (const Kind kind : {Kind::plain, Kind::resized, Kind::graph}) {
      kind_ = kind;
      std::vector<size_t> queue;
      for (size_t sample = 0; sample < samples_.size(); ++sample) {
        if (open_[sample] && kind_of(line(sample)) == kind_ && is_open(sample))
          queue.push_back(sample);
      }
      // Operator by operator, so that few tables are needed at once.
      std::ranges::sort(queue, {}, [&](size_t sample) {
        const std::string_view text = line(sample);
        return std::tuple(text.substr(0, text.find(' ')), text.size(), text);
      });
      for (const size_t sample : queue) {
        if (open_[sample] && is_open(sample)) explain(sample);
      }
      tables_.clear();
    }
    drop_needless(lessons);
  }

 private:
  struct Row {
    size_t sample;
    size_t node;

    friend bool operator==(const Row&, const Row&) = default;
  };

  struct Group {
    std::vector<Row> good;
    std::vector<Row> bad;
  };

  struct Table {
    FeatureTable features;
    std::vector<Row> rows;  // The good ones first.
    size_t good = 0;
  };

  struct Guess {
    Lesson lesson;
    std::vector<size_t> samples;  // The open ones that it covers.

    double worth() const {
      const auto hits = static_cast<double>(samples.size());
      return hits * hits / (hits + static_cast<double>(lesson.exceptions) + 1);
    }
  };

  bool of_declines() const { return blank_.allows(Verdict::declined); }
  const std::string& line(size_t sample) const { return samples_[sample].line; }

  // Imprecise cases help to place a `wrong` entry, which covers them.
  bool is_unexplained(size_t sample) const {
    return open_[sample] ||
           !(samples_[sample].verdict == blank_.verdicts[0] || taken_.contains(sample));
  }

  bool is_open(size_t sample) {
    const std::vector<Expectation>& entries = learner_.index_.entries();
    const auto excuses = [&](size_t place) {
      const Expectation& entry = entries[place];
      return (entry.allows(samples_[sample].verdict) && entry.saying.empty()) || entry.skips();
    };
    const std::vector<size_t> found = learner_.index_.find(line(sample), excuses);
    if (!found.empty() && work_.contains(found.front()))
      work_.at(found.front()).samples.push_back(sample);
    return open_[sample] = found.empty();
  }

  void add_row(Table& table, const Row& row) const {
    const std::optional<Case> test_case = try_parse_case(line(row.sample));
    if (!test_case) return;
    Features features = features_of(*test_case, row.node);
    std::erase_if(features,
                  [&](const Feature& feature) { return kind_with(feature.name) > kind_; });
    table.features.add(features);
    table.rows.push_back(row);
  }

  Table& table_of(std::string_view op) {
    if (kind_ != Kind::graph && !tables_.contains(op)) tables_.clear();
    const auto [place, is_new] = tables_.try_emplace(op);
    Table& table = place->second;
    if (!is_new) return table;
    for (const Row& row : groups_[op].good) add_row(table, row);
    table.good = table.rows.size();
    for (const Row& row : groups_[op].bad) {
      if (table.rows.size() == table.good + kMostFailingRows) break;
      const bool telling = open_[row.sample] || (!of_declines() && kind_ == Kind::plain);
      if (telling && kind_of(line(row.sample)) == kind_) add_row(table, row);
    }
    return table;
  }

  std::vector<Label> labels_within(const Table& table, const Condition& condition) const {
    const std::vector<bool> inside = table.features.where(condition);
    std::vector<Label> labels(table.rows.size(), Label::unknown);
    for (size_t row = 0; row < labels.size(); ++row) {
      if (inside[row] && row < table.good) labels[row] = Label::no;
      if (inside[row] && row >= table.good && is_unexplained(table.rows[row].sample))
        labels[row] = Label::yes;
    }
    return labels;
  }

  // An inferred condition bears with exceptions, so each round looks for those of the one before.
  Condition narrowed(const Table& table, Condition condition, size_t anchor) const {
    std::vector<Label> labels = labels_within(table, condition);
    while (true) {
      Condition next = condition;
      std::ranges::copy(infer_condition(table.features, labels, anchor).terms,
                        std::back_inserter(next.terms));
      const std::vector<Label> before = std::exchange(labels, labels_within(table, next));
      if (before == labels) return condition;
      condition = std::move(next);
    }
  }

  // Of the cases that a condition covers, the share that have the verdict.
  static double share_within(const Table& table, const Condition& condition) {
    const std::vector<bool> inside = table.features.where(condition);
    const auto bad = std::count(inside.begin() + table.good, inside.end(), true);
    return static_cast<double>(bad) / std::max<double>(std::ranges::count(inside, true), 1);
  }

  // Whether a fault shows is partly luck of the data. A term that only describes this run's luck
  // would turn the next seed's failures into news.
  static Condition loosened(const Table& table, Condition condition) {
    const double least = std::min(kHalf, kLittleLoss * share_within(table, condition));
    while (condition.terms.size() > 1) {
      std::vector<Condition> shorter(condition.terms.size(), condition);
      for (size_t i = 0; i < shorter.size(); ++i)
        shorter[i].terms.erase(shorter[i].terms.begin() + i);
      Condition best = std::ranges::max(
          shorter, {}, [&](const Condition& each) { return share_within(table, each); });
      if (share_within(table, best) < least) break;
      condition = std::move(best);
    }
    return condition;
  }

  // A failure that is left over may be the far end of a fault that has an entry already.
  static std::optional<Condition> widened(const Table& table, size_t anchor) {
    std::vector<Label> labels(table.rows.size(), Label::yes);
    std::fill_n(labels.begin(), table.good, Label::no);
    Condition condition = loosened(table, infer_condition(table.features, labels, anchor));
    const std::vector<bool> inside = table.features.where(condition);
    const bool sound =
        !condition.terms.empty() && share_within(table, condition) >= kQuarter &&
        std::count(inside.begin() + table.good, inside.end(), true) >= kFewestForARule;
    return sound ? std::optional(std::move(condition)) : std::nullopt;
  }

  Condition condition_for(const Table& table, size_t anchor) const {
    const std::vector<Label> labels = labels_within(table, {});
    Condition inferred = infer_condition(table.features, labels, anchor);
    const bool exact = std::ranges::count(labels_within(table, inferred), Label::no) == 0;
    if (exact && inferred.terms.size() <= 1) return inferred;
    if (const std::optional<Term> lone = lone_test(table.features, labels, anchor))
      return {{*lone}};
    return of_declines() ? narrowed(table, std::move(inferred), anchor)
                         : loosened(table, std::move(inferred));
  }

  // Empty unless it is sound.
  std::optional<Guess> guess(const Operator& op, const Row& anchor) {
    Table& table = table_of(op.name);
    const size_t place = std::ranges::find(table.rows, anchor) - table.rows.begin();
    if (place == table.rows.size()) add_row(table, anchor);

    Guess own = guess_with(table, op, condition_for(table, place));
    if (is_sound(own)) return own;
    if (of_declines() || kind_ != Kind::plain) return std::nullopt;
    const std::optional<Condition> wider = widened(table, place);
    if (!wider) return std::nullopt;
    Guess wide = guess_with(table, op, *wider);
    const bool cheap = newly_hidden(table, *wider) <= kMostHidden * wide.samples.size();
    return cheap ? std::optional(std::move(wide)) : std::nullopt;
  }

  // The good cases that a condition covers and no entry does.
  size_t newly_hidden(const Table& table, const Condition& condition) const {
    const std::vector<bool> inside = table.features.where(condition);
    const auto is_own = [&](size_t place) { return work_.contains(place); };
    size_t count = 0;
    for (size_t row = 0; row < table.good; ++row) {
      count += inside[row] && learner_.index_.find(line(table.rows[row].sample), is_own).empty();
    }
    return count;
  }

  Guess guess_with(const Table& table, const Operator& op, Condition condition) const {
    Guess guess{{blank_}};
    Expectation& entry = guess.lesson.entry;
    entry.operators = {&op};
    entry.condition = std::move(condition);
    const std::vector<Label> labels = labels_within(table, entry.condition);
    std::set<ElementType> types;
    for (size_t row = 0; row < labels.size(); ++row) {
      guess.lesson.exceptions += labels[row] == Label::no;
      if (labels[row] != Label::yes) continue;
      const auto [sample, node] = table.rows[row];
      guess.samples.push_back(sample);
      types.insert(parse_type(headings_of(line(sample))[node].type));
    }
    guess.lesson.covered = std::ranges::count(table.features.where(entry.condition), true);
    // What is inferred from nothing but a verdict holds only for the types that had it.
    if (entry.condition.terms.empty() && !has_all_types(op, types))
      entry.types.assign(types.begin(), types.end());
    move_types_out_of_condition(entry);
    return guess;
  }

  bool is_sound(const Guess& guess) const {
    const Lesson& lesson = guess.lesson;
    if (guess.samples.size() + lesson.exceptions > kLoosest * guess.samples.size()) return false;
    if (guess.samples.size() >= kFewestForARule) return true;
    return lesson.exceptions == 0 && kind_ == Kind::plain &&
           lesson.entry.condition.terms.size() <= 1 && of_declines();
  }

  // An early entry is often a part of a later one.
  void drop_needless(std::vector<Lesson>& lessons) {
    std::set<size_t> dropped;
    for (auto& [place, work] : work_) {
      std::vector<std::pair<size_t, size_t>> heirs;
      for (const size_t sample : work.samples) {
        const std::vector<size_t> others = learner_.index_.find(line(sample), [&](size_t other) {
          return other != place && work_.contains(other) && !dropped.contains(other);
        });
        if (others.empty()) break;
        heirs.emplace_back(others.front(), sample);
      }
      if (heirs.size() < work.samples.size()) {
        lessons.push_back(work.lesson);
        continue;
      }
      dropped.insert(place);
      for (const auto& [heir, sample] : heirs) work_.at(heir).samples.push_back(sample);
    }
  }

  void explain(size_t sample) {
    const std::optional<Case> test_case = try_parse_case(line(sample));
    if (!test_case) return;
    std::optional<Guess> best;
    for (size_t node = 0; node < test_case->nodes.size(); ++node) {
      std::optional<Guess> next = guess(*test_case->nodes[node].op, {sample, node});
      if (next && (!best || next->worth() > best->worth())) best = std::move(next);
    }
    if (!best) {
      best = {{blank_, 1}, {sample}};
      best->lesson.entry.only_case = line(sample);
    }
    for (const size_t covered : best->samples) {
      open_[covered] = false;
      if (samples_[covered].verdict != blank_.verdicts[0]) taken_.insert(covered);
    }
    work_[learner_.index_.entries().size()] = *best;
    learner_.index_.add(best->lesson.entry);
  }

  Learner& learner_;
  const std::vector<Sample>& samples_;
  const Expectation blank_;
  std::vector<bool> open_;  // Has the verdict, and no entry so far.
  std::map<std::string_view, Group> groups_;
  std::map<std::string_view, Table> tables_;
  std::map<size_t, Guess> work_;  // By their places in the index, with all that they excuse.
  std::set<size_t> taken_;        // Imprecise cases that a `wrong` entry covers.
  Kind kind_ = Kind::plain;
};

Learner::Learner(std::vector<Expectation> known) {
  for (Expectation& entry : known) index_.add(std::move(entry));
}

void Learner::add(const Result& result) {
  if (result.verdict == Verdict::unchecked) return;
  if (result.verdict == Verdict::pass && ++passes_[result.op] > kMostPasses) return;
  // A sample keeps no log, so this cannot wait.
  const auto quotes = [&](size_t place) {
    const Expectation& entry = index_.entries()[place];
    return !entry.saying.empty() && entry.allows(result);
  };
  if (index_.find(result.line, quotes).empty()) samples_.push_back({result.line, result.verdict});
}

std::vector<Learner::Lesson> Learner::learn() {
  // With several jobs the order of results varies, and the file must not.
  std::ranges::sort(samples_, {}, [](const Sample& sample) {
    return std::pair(std::hash<std::string>()(sample.line), sample.verdict);
  });
  std::vector<Lesson> lessons;
  // `wrong` comes before `imprecise`, which it covers.
  for (const Verdict verdict : {Verdict::crash, Verdict::hang, Verdict::error, Verdict::wrong,
                                Verdict::imprecise, Verdict::unstable, Verdict::declined}) {
    Study(*this, verdict).run(lessons);
  }
  std::ranges::stable_sort(lessons, {}, [](const Lesson& lesson) {
    const Expectation& entry = lesson.entry;
    return std::pair(entry.allows(Verdict::declined), entry.operators.empty()
                                                          ? headings_of(entry.only_case)[0].op
                                                          : entry.operators[0]->name);
  });
  return lessons;
}

}  // namespace opvet
