#include "expectations/study.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "expectations/separation.h"

namespace opvet {
namespace {

// Of one operator. More would tell little, and take long.
constexpr size_t kMostFailingRows = 4000;

// Failures that depend on the data leave some cases passing. With fewer failures than one in so
// many, an entry would hide more than it tells, and the case is listed alone.
constexpr size_t kLoosest = 5;
// Fewer failures fit too many conditions, and are listed alone.
constexpr size_t kFewestForARule = 3;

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

// Takes a sample that no entry covers yet, infers the condition
// that sets it and its like apart from the good ones, and repeats.
class Study {
 public:
  Study(const std::vector<Sample>& samples, Verdict verdict, EntryIndex& learned)
      : learned_(learned),
        samples_(samples),
        blank_{.verdicts = {verdict}},
        open_(samples_.size()) {
    for (size_t sample = 0; sample < samples_.size(); ++sample) {
      const Verdict own = samples_[sample].verdict;
      const bool declines = verdict == Verdict::declined;
      // On special data, wrong values are only a note.
      const bool telling = !blank_.allows(Verdict::imprecise) ||
                           line(sample).find(" data=special") == std::string::npos;
      const bool good = declines ? own != Verdict::declined : own == Verdict::pass && telling;
      open_[sample] = own == verdict && samples_[sample].is_news;
      if (!good && !blank_.allows(own)) continue;
      const std::vector<NodeHeading> nodes = headings_of(samples_[sample].line);
      for (size_t node = 0; node < nodes.size(); ++node) {
        Group& group = groups_[nodes[node].op];
        (good ? group.good : group.bad).push_back({sample, node});
      }
    }
  }

  std::vector<Lesson> run() {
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
    return needed_lessons();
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

  bool of_declines() const { return blank_.allows(Verdict::declined); }
  const std::string& line(size_t sample) const { return samples_[sample].line; }

  // Imprecise cases help to place a `wrong` entry, which covers them.
  bool is_unexplained(size_t sample) const {
    return open_[sample] ||
           !(samples_[sample].verdict == blank_.verdicts[0] || taken_.contains(sample));
  }

  bool is_open(size_t sample) {
    const auto excuses = [&](size_t place) {
      return learned_.entries()[place].allows(samples_[sample].verdict);
    };
    const std::vector<size_t> found = learned_.find(line(sample), excuses);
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

  std::vector<Label> labels_of(const Table& table) const {
    std::vector<Label> labels(table.rows.size(), Label::no);
    for (size_t row = table.good; row < labels.size(); ++row)
      labels[row] = is_unexplained(table.rows[row].sample) ? Label::yes : Label::unknown;
    return labels;
  }

  Lesson guess(const Operator& op, const Row& anchor) {
    Table& table = table_of(op.name);
    const size_t place = std::ranges::find(table.rows, anchor) - table.rows.begin();
    if (place == table.rows.size()) add_row(table, anchor);

    Lesson lesson{blank_};
    Expectation& entry = lesson.entry;
    entry.operators = {&op};
    std::vector<Label> labels = labels_of(table);
    entry.condition =
        (of_declines() ? strict_condition : loose_condition)(table.features, labels, place);
    labels = labels_within(table.features, labels, entry.condition);
    std::set<ElementType> types;
    for (size_t row = 0; row < labels.size(); ++row) {
      lesson.exceptions += labels[row] == Label::no;
      if (labels[row] != Label::yes) continue;
      const auto [sample, node] = table.rows[row];
      lesson.samples.push_back(sample);
      types.insert(parse_type(headings_of(line(sample))[node].type));
    }
    lesson.covered = std::ranges::count(table.features.where(entry.condition), true);
    // What is inferred from nothing but a verdict holds only for the types that had it.
    if (entry.condition.terms.empty() && !has_all_types(op, types))
      entry.types.assign(types.begin(), types.end());
    move_types_out_of_condition(entry);
    return lesson;
  }

  static double worth(const Lesson& lesson) {
    const auto hits = static_cast<double>(lesson.samples.size());
    return hits * hits / (hits + static_cast<double>(lesson.exceptions) + 1);
  }

  bool is_sound(const Lesson& lesson) const {
    if (lesson.samples.size() + lesson.exceptions > kLoosest * lesson.samples.size()) return false;
    if (lesson.samples.size() >= kFewestForARule) return true;
    return lesson.exceptions == 0 && kind_ == Kind::plain &&
           lesson.entry.condition.terms.size() <= 1 && of_declines();
  }

  // An early entry is often a part of a later one.
  std::vector<Lesson> needed_lessons() {
    std::set<size_t> dropped;
    for (auto& [place, work] : work_) {
      std::vector<std::pair<size_t, size_t>> heirs;
      for (const size_t sample : work.samples) {
        const std::vector<size_t> others = learned_.find(line(sample), [&](size_t other) {
          return other != place && work_.contains(other) && !dropped.contains(other);
        });
        if (others.empty()) break;
        heirs.emplace_back(others.front(), sample);
      }
      if (heirs.size() < work.samples.size()) continue;
      dropped.insert(place);
      for (const auto& [heir, sample] : heirs) work_.at(heir).samples.push_back(sample);
    }
    std::vector<Lesson> lessons;
    for (auto& [place, work] : work_) {
      if (!dropped.contains(place)) lessons.push_back(std::move(work));
    }
    return lessons;
  }

  void explain(size_t sample) {
    const std::optional<Case> test_case = try_parse_case(line(sample));
    if (!test_case) return;
    std::optional<Lesson> best;
    for (size_t node = 0; node < test_case->nodes.size(); ++node) {
      Lesson next = guess(*test_case->nodes[node].op, {sample, node});
      if (is_sound(next) && (!best || worth(next) > worth(*best))) best = std::move(next);
    }
    if (!best) {
      best = {.entry = blank_, .covered = 1, .samples = {sample}};
      best->entry.only_case = line(sample);
    }
    for (const size_t covered : best->samples) {
      open_[covered] = false;
      if (samples_[covered].verdict != blank_.verdicts[0]) taken_.insert(covered);
    }
    work_[learned_.entries().size()] = *best;
    learned_.add(best->entry);
  }

  EntryIndex& learned_;
  const std::vector<Sample>& samples_;
  const Expectation blank_;
  std::vector<bool> open_;  // Has the verdict, and no entry so far.
  std::map<std::string_view, Group> groups_;
  std::map<std::string_view, Table> tables_;
  std::map<size_t, Lesson> work_;  // By their places in the index, with all that they excuse.
  std::set<size_t> taken_;         // Imprecise cases that a `wrong` entry covers.
  Kind kind_ = Kind::plain;
};

}  // namespace

std::vector<Lesson> study(const std::vector<Sample>& samples, Verdict verdict,
                          EntryIndex& learned) {
  return Study(samples, verdict, learned).run();
}

}  // namespace opvet
