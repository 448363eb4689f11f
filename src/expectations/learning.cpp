#include "expectations/learning.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "findings/inference.h"
#include "report/verdict_names.h"

namespace opvet {
namespace {

// Of one operator. More would tell little, and take long.
constexpr size_t kMostPasses = 12000;
constexpr size_t kMostFailingRows = 4000;

// Failures that depend on the data leave some cases passing. With fewer failures than one in so
// many, an entry would hide more than it tells, and the case is listed alone.
constexpr size_t kLoosest = 10;
// Fewer say nothing of a whole operator.
constexpr size_t kFewestWithoutCondition = 3;

// The more a case does, the more could be to blame, so plain ones are explained first.
enum class Kind : uint8_t { plain, resized, graph };

Kind kind_of(std::string_view line) {
  if (line.find('|') != line.npos) return Kind::graph;
  return line.find(" resize=") != line.npos ? Kind::resized : Kind::plain;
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
      const bool good = declines ? own != Verdict::declined : own == Verdict::pass;
      open_[sample] = own == verdict;
      if (!good && own != verdict) continue;
      const std::vector<NodeHeading> nodes = headings_of(samples_[sample].line);
      for (size_t node = 0; node < nodes.size(); ++node) {
        Group& group = groups_[nodes[node].op];
        (good ? group.good : group.bad).push_back({sample, node});
      }
    }
  }

  void run(std::vector<Lesson>& lessons) {
    for (kind_ = Kind::plain; kind_ <= Kind::graph;
         kind_ = static_cast<Kind>(static_cast<int>(kind_) + 1)) {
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
        if (open_[sample] && is_open(sample)) explain(sample, lessons);
      }
      tables_.clear();
    }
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

  const std::string& line(size_t sample) const { return samples_[sample].line; }

  bool is_open(size_t sample) {
    const std::vector<Expectation>& entries = learner_.index_.entries();
    const auto excuses = [&](size_t place) {
      return entries[place].allows(samples_[sample].verdict) || entries[place].skips();
    };
    return open_[sample] = learner_.index_.find(line(sample), excuses).empty();
  }

  void add_row(Table& table, const Row& row) const {
    const std::optional<Case> test_case = try_parse_case(line(row.sample));
    if (!test_case) return;
    table.features.add(features_of(*test_case, row.node));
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
      if (open_[row.sample] && kind_of(line(row.sample)) == kind_) add_row(table, row);
    }
    return table;
  }

  Guess guess(const Operator& op, const Row& anchor) {
    Table& table = table_of(op.name);
    const size_t place = std::ranges::find(table.rows, anchor) - table.rows.begin();
    if (place == table.rows.size()) add_row(table, anchor);

    Guess guess{{blank_}};
    Expectation& entry = guess.lesson.entry;
    entry.operators = {&op};
    std::vector<bool> inside(table.rows.size(), true);
    std::vector<Label> labels(table.rows.size());
    // A condition bears with exceptions, so each round looks for those of the round before.
    do {
      for (size_t row = 0; row < labels.size(); ++row) {
        labels[row] = !inside[row]                    ? Label::unknown
                      : row < table.good              ? Label::no
                      : open_[table.rows[row].sample] ? Label::yes
                                                      : Label::unknown;
      }
      const Condition more = infer_condition(table.features, labels, place);
      std::ranges::copy(more.terms, std::back_inserter(entry.condition.terms));
      const std::vector<bool> before = std::exchange(inside, table.features.where(entry.condition));
      if (before == inside) break;
    } while (true);

    std::set<ElementType> types;
    for (size_t row = 0; row < labels.size(); ++row) {
      guess.lesson.exceptions += labels[row] == Label::no;
      if (labels[row] != Label::yes) continue;
      const auto [sample, node] = table.rows[row];
      guess.samples.push_back(sample);
      types.insert(parse_type(headings_of(line(sample))[node].type));
    }
    guess.lesson.covered = guess.samples.size() + guess.lesson.exceptions;
    // What is inferred from nothing but a verdict holds only for the types that had it.
    if (entry.condition.terms.empty()) entry.types.assign(types.begin(), types.end());
    move_types_out_of_condition(entry);
    return guess;
  }

  bool is_sound(const Guess& guess) const {
    const Lesson& lesson = guess.lesson;
    if (lesson.covered > kLoosest * guess.samples.size()) return false;
    if (guess.samples.size() >= kFewestWithoutCondition) return true;
    return lesson.exceptions <= 1 &&
           (!lesson.entry.condition.terms.empty() ||
            (lesson.exceptions == 0 && kind_ != Kind::graph && blank_.allows(Verdict::declined)));
  }

  void explain(size_t sample, std::vector<Lesson>& lessons) {
    const std::optional<Case> test_case = try_parse_case(line(sample));
    if (!test_case) return;
    std::optional<Guess> best;
    for (size_t node = 0; node < test_case->nodes.size(); ++node) {
      Guess next = guess(*test_case->nodes[node].op, {sample, node});
      if (is_sound(next) && (!best || next.worth() > best->worth())) best = std::move(next);
    }
    if (!best) {
      best = {{blank_, 1}, {sample}};
      best->lesson.entry.only_case = line(sample);
    }
    for (const size_t covered : best->samples) open_[covered] = false;
    learner_.index_.add(best->lesson.entry);
    lessons.push_back(std::move(best->lesson));
  }

  Learner& learner_;
  const std::vector<Sample>& samples_;
  const Expectation blank_;
  std::vector<bool> open_;  // Has the verdict, and no entry so far.
  std::map<std::string_view, Group> groups_;
  std::map<std::string_view, Table> tables_;
  Kind kind_ = Kind::plain;
};

Learner::Learner(std::vector<Expectation> known) {
  for (Expectation& entry : known) index_.add(std::move(entry));
}

void Learner::add(const Result& result) {
  if (result.verdict == Verdict::unchecked) return;
  if (result.verdict == Verdict::pass && ++passes_[result.op] > kMostPasses) return;
  samples_.push_back({result.line, result.verdict});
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
