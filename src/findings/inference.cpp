#include "findings/inference.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>

namespace opvet {
namespace {

using Column = FeatureTable::Column;

// What a term must add to the logarithm of the likelihood. There are more relations to choose from
// than thresholds or words, and so more that fit by chance.
constexpr double kWordPrice = 4;
constexpr double kThresholdPrice = 5;
constexpr double kRemainderPrice = 6;
constexpr double kRelationPrice = 6.5;

constexpr size_t kMostTerms = 6;
constexpr size_t kBeamWidth = 6;
constexpr size_t kMostThresholds = 16;

// The number with the fewest digits in [low, high).
double roundest_between(double low, double high) {
  if (low <= 0 && high > 0) return 0;
  const double reach = std::max(std::abs(low), std::abs(high));
  for (int exponent = std::ceil(std::log10(reach)), tries = 0; tries < 10; --exponent, ++tries) {
    const double unit = std::pow(10.0, std::abs(exponent));
    const auto scaled = [&](double x) { return exponent < 0 ? x / unit : x * unit; };
    const double candidate = scaled(std::ceil(exponent < 0 ? low * unit : low / unit));
    if (candidate >= low && candidate < high) return candidate;
  }
  return low;
}

// Of `hits` in `count`, at the rate that fits them best.
double log_likelihood(double hits, double count) {
  const auto part = [&](double share) { return share > 0 ? share * std::log(share / count) : 0; };
  return part(hits) + part(count - hits);
}

// A beam search for the conjunction that splits the rows into the two most uniform parts.
class Search {
 public:
  Search(const FeatureTable& table, std::span<const Label> labels, std::optional<size_t> anchor) {
    for (const Label label : {Label::yes, Label::no}) {
      for (size_t row = 0; row < labels.size(); ++row) {
        if (labels[row] == label) rows_.push_back(row);
      }
      if (label == Label::yes) yes_ = rows_.size();
    }
    yes_words_ = (yes_ + 63) / 64;
    words_ = yes_words_ + (rows_.size() - yes_ + 63) / 64;
    if (yes_ == 0 || yes_ == rows_.size()) return;
    anchored_ = anchor.has_value();
    anchor_ = anchor.value_or(0);

    std::vector<const Column*> sizes;
    for (const Column& column : table.columns()) {
      if (column.kind == Feature::kWord) {
        offer_words(column);
        continue;
      }
      if (!offer_thresholds(column) || column.kind != Feature::kSize) continue;
      offer_remainders(column);
      const auto twin = std::ranges::find_if(sizes, [&](const Column* known) {
        return std::ranges::equal(known->numbers, column.numbers, [](double a, double b) {
          return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b);
        });
      });
      if (twin == sizes.end()) sizes.push_back(&column);
    }
    for (size_t i = 0; i < sizes.size(); ++i) {
      for (size_t k = 0; k < i; ++k) offer_relations(*sizes[k], *sizes[i]);
    }
  }

  Condition best() const {
    if (candidates_.empty()) return {};
    Choice leader = choice_of({});
    std::vector<Choice> beam = {leader};
    for (size_t depth = 0; depth < kMostTerms && !beam.empty(); ++depth) {
      beam = best_extensions(beam, kBeamWidth);
      if (!beam.empty() && beam.front().score > leader.score) leader = beam.front();
    }
    while (std::optional<Choice> better = improved(leader)) leader = std::move(*better);

    std::ranges::sort(leader.terms);  // Into the order of a case line.
    Condition condition;
    for (const size_t term : leader.terms) condition.terms.push_back(candidates_[term].term);
    return condition;
  }

 private:
  // One bit for each row. Those labelled `yes` come first, in words of their own.
  using Bits = std::vector<uint64_t>;

  struct Candidate {
    Term term;
    double price;
    Bits bits;
  };

  struct Choice {
    std::vector<size_t> terms;
    Bits bits;
    double price = 0;
    double score = 0;
  };

  template <class Holds>
  Bits bits_where(const Holds& holds) const {
    Bits bits(words_);
    for (size_t i = 0; i < rows_.size(); ++i) {
      const size_t bit = i < yes_ ? i : i - yes_ + 64 * yes_words_;
      bits[bit / 64] |= uint64_t{holds(rows_[i])} << bit % 64;
    }
    return bits;
  }

  template <class Holds>
  void offer(Term term, double price, const Holds& holds) {
    if (anchored_ && !holds(anchor_)) return;
    Bits bits = bits_where(holds);
    const size_t hash = std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(bits.data()), bits.size() * sizeof(uint64_t)});
    const auto [place, is_new] = by_bits_.try_emplace(hash, candidates_.size());
    if (is_new) {
      candidates_.push_back({std::move(term), price, std::move(bits)});
    } else if (price < candidates_[place->second].price) {
      candidates_[place->second] = {std::move(term), price, std::move(bits)};
    }
  }

  void offer_word_set(const Column& column, const std::vector<bool>& chosen) {
    const auto count = static_cast<size_t>(std::ranges::count(chosen, true));
    if (count == 0) return;
    const bool by_exception = 2 * count > chosen.size() && count < chosen.size();
    Term term{column.name, by_exception ? Term::kNoneOf : Term::kOneOf};
    for (size_t i = 0; i < chosen.size(); ++i) {
      if (chosen[i] != by_exception) term.words.emplace_back(column.words[i]);
    }
    std::ranges::sort(term.words);
    const double price = kWordPrice + column.obscurity + 0.7 * (term.words.size() - 1.0);
    offer(std::move(term), price, [&](size_t row) {
      return !std::isnan(column.numbers[row]) && chosen[static_cast<size_t>(column.numbers[row])];
    });
  }

  void offer_words(const Column& column) {
    const size_t count = column.words.size();
    std::vector<double> hits(count);
    std::vector<double> uses(count, 1e-9);
    for (size_t i = 0; i < rows_.size(); ++i) {
      const double word = column.numbers[rows_[i]];
      if (std::isnan(word)) continue;
      uses[static_cast<size_t>(word)] += 1;
      hits[static_cast<size_t>(word)] += i < yes_ ? 1 : 0;
    }
    for (size_t word = 0; word < count; ++word) {
      std::vector<bool> chosen(count);
      chosen[word] = true;
      offer_word_set(column, chosen);
      chosen.flip();
      offer_word_set(column, chosen);
      if (hits[word] == 0) continue;
      for (size_t i = 0; i < count; ++i) chosen[i] = hits[i] / uses[i] >= hits[word] / uses[word];
      offer_word_set(column, chosen);
    }
  }

  void offer_test(const Column& column, Term::Test test, double value, double price) {
    offer({column.name, test, value}, price + column.obscurity,
          [&](size_t row) { return passes(column.numbers[row], test, value); });
  }

  // False if the column has one value throughout.
  bool offer_thresholds(const Column& column) {
    std::vector<double> all;
    std::vector<double> of_yes;
    for (size_t i = 0; i < rows_.size(); ++i) {
      const double number = column.numbers[rows_[i]];
      if (!std::isnan(number)) all.push_back(number);
      if (i + 1 == yes_) of_yes = all;
    }
    for (std::vector<double>* numbers : {&all, &of_yes}) {
      std::ranges::sort(*numbers);
      numbers->erase(std::unique(numbers->begin(), numbers->end()), numbers->end());
    }
    if (all.size() < 2) return false;
    const bool whole = std::ranges::all_of(all, [](double x) { return x == std::floor(x); });
    const size_t stride = of_yes.size() / kMostThresholds + 1;
    for (size_t i = 0; i < of_yes.size(); ++i) {
      const double number = of_yes[i];
      const bool near_an_end = i < 3 || i + 3 >= of_yes.size();
      if (!near_an_end && i % stride != 0 && number != column.numbers[anchor_]) continue;
      const auto place = std::ranges::lower_bound(all, number);
      if (place != all.begin()) {
        const double bound = whole ? number - 1 : roundest_between(place[-1], number);
        offer_test(column, Term::kAbove, bound, kThresholdPrice);
      }
      if (place + 1 != all.end()) {
        const double bound = whole ? number + 1 : 0 - roundest_between(-place[1], -number);
        offer_test(column, Term::kBelow, bound, kThresholdPrice);
      }
      if (number != std::floor(number)) continue;
      offer_test(column, Term::kEqual, number, kThresholdPrice + (number > 1 ? 0.5 : -0.1));
    }
    for (const double usual : {0, 1}) offer_test(column, Term::kUnequal, usual, kRemainderPrice);
    if (whole && column.kind == Feature::kNumber) offer_exception(column, of_yes);
    return true;
  }

  // Any but the value that most `no` rows have, as when a back end takes one zero point for all.
  void offer_exception(const Column& column, const std::vector<double>& of_yes) {
    std::map<double, int> counts;
    for (const size_t row : std::span(rows_).subspan(yes_)) {
      if (!std::isnan(column.numbers[row])) ++counts[column.numbers[row]];
    }
    const auto commonest =
        std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
    if (commonest == counts.end() || std::ranges::binary_search(of_yes, commonest->first)) return;
    offer_test(column, Term::kUnequal, commonest->first, kRemainderPrice);
  }

  void offer_remainders(const Column& column) {
    std::vector<double> rests(column.numbers.size());
    for (const int modulus : {2, 4, 8, 16, 32}) {
      for (size_t row = 0; row < rests.size(); ++row) {
        const double number = column.numbers[row];
        rests[row] = number - modulus * std::trunc(number / modulus);
      }
      std::set<double> of_yes;
      for (const size_t row : std::span(rows_).first(yes_)) {
        if (rests[row] >= 0) of_yes.insert(rests[row]);
      }
      const auto offer_rest = [&](Term::Test test, double rest) {
        offer({column.name, test, rest, "", modulus},
              kRemainderPrice + column.obscurity + modulus / 100.0,
              [&](size_t row) { return passes(rests[row], test, rest); });
      };
      for (const double rest : of_yes) offer_rest(Term::kEqual, rest);
      offer_rest(Term::kUnequal, 0);
    }
  }

  void offer_relations(const Column& a, const Column& b) {
    for (const Term::Test test : {Term::kAbove, Term::kBelow, Term::kEqual, Term::kUnequal}) {
      Term term{a.name, test, 0, b.name};
      if (test == Term::kBelow) term = {b.name, Term::kAbove, 0, a.name};
      offer(std::move(term), kRelationPrice + a.obscurity + b.obscurity,
            [&](size_t row) { return passes(a.numbers[row], test, b.numbers[row]); });
    }
  }

  // Of the split into the rows that are in both sets, and the rest.
  double fit(const Bits& a, const Bits& b) const {
    int yes = 0;
    int no = 0;
    for (size_t i = 0; i < yes_words_; ++i) yes += std::popcount(a[i] & b[i]);
    if (yes == 0) return -INFINITY;
    for (size_t i = yes_words_; i < words_; ++i) no += std::popcount(a[i] & b[i]);
    const auto all_yes = static_cast<double>(yes_);
    const auto all = static_cast<double>(rows_.size());
    if (yes * all < all_yes * (yes + no)) return -INFINITY;  // It would describe the `no` rows.
    return log_likelihood(yes, yes + no) + log_likelihood(all_yes - yes, all - yes - no);
  }

  Choice choice_of(std::vector<size_t> terms) const {
    Choice choice{std::move(terms), bits_where([](size_t) { return true; })};
    for (const size_t term : choice.terms) {
      for (size_t i = 0; i < words_; ++i) choice.bits[i] &= candidates_[term].bits[i];
      choice.price += candidates_[term].price;
    }
    choice.score = fit(choice.bits, choice.bits) - choice.price;
    return choice;
  }

  // The best that add a term to one of `choices`, no two of which select the same rows.
  std::vector<Choice> best_extensions(const std::vector<Choice>& choices, size_t count) const {
    std::vector<std::tuple<double, size_t, size_t>> ranking;
    for (size_t base = 0; base < choices.size(); ++base) {
      const Choice& choice = choices[base];
      for (size_t term = 0; term < candidates_.size(); ++term) {
        const double before_price = fit(choice.bits, candidates_[term].bits) - choice.price;
        if (before_price <= choice.score + 1) continue;
        ranking.emplace_back(candidates_[term].price - before_price, base, term);
      }
    }
    std::ranges::sort(ranking);
    std::vector<Choice> extensions;
    for (const auto& [loss, base, term] : ranking) {
      std::vector<size_t> terms = choices[base].terms;
      terms.push_back(term);
      Choice choice = choice_of(std::move(terms));
      if (std::ranges::count(extensions, choice.bits, &Choice::bits) != 0) continue;
      extensions.push_back(std::move(choice));
      if (extensions.size() == count) break;
    }
    return extensions;
  }

  // By leaving out a term, or putting another in its place. Early terms are often near misses.
  std::optional<Choice> improved(const Choice& choice) const {
    for (size_t i = 0; i < choice.terms.size(); ++i) {
      std::vector<size_t> others = choice.terms;
      others.erase(others.begin() + i);
      std::vector<Choice> variants = {choice_of(std::move(others))};
      if (variants.front().score > choice.score) return variants.front();
      variants = best_extensions(variants, 1);
      if (!variants.empty() && variants.front().score > choice.score + 1e-6)
        return variants.front();
    }
    return std::nullopt;
  }

  std::vector<size_t> rows_;  // Those with a label.
  size_t yes_ = 0;
  size_t yes_words_ = 0;
  size_t words_ = 0;
  bool anchored_ = false;
  size_t anchor_ = 0;
  std::vector<Candidate> candidates_;
  std::unordered_map<size_t, size_t> by_bits_;
};

}  // namespace

void FeatureTable::add(const Features& features) {
  ++rows_;
  for (Column& column : columns_) column.numbers.push_back(NAN);
  for (const Feature& feature : features) {
    const auto [place, is_new] = places_.try_emplace(feature.name, columns_.size());
    if (is_new) {
      columns_.push_back(
          {feature.name, feature.kind, feature.obscurity, std::vector<double>(rows_, NAN)});
    }
    Column& column = columns_[place->second];
    // As in Term::holds, the first of a name counts.
    if (!std::isnan(column.numbers.back())) continue;
    if ((column.kind == Feature::kWord) != (feature.kind == Feature::kWord)) continue;
    if (feature.kind != Feature::kWord) {
      column.numbers.back() = feature.number;
      continue;
    }
    const size_t word = std::ranges::find(column.words, feature.word) - column.words.begin();
    if (word == column.words.size()) column.words.push_back(feature.word);
    column.numbers.back() = static_cast<double>(word);
  }
}

std::vector<bool> FeatureTable::where(const Condition& condition) const {
  std::vector<const Column*> used;
  for (const Term& term : condition.terms) {
    for (const std::string& name : {term.feature, term.other}) {
      if (places_.contains(name)) used.push_back(&columns_[places_.at(name)]);
    }
  }
  std::vector<bool> holds(rows_);
  Features features;
  for (size_t row = 0; row < rows_; ++row) {
    features.clear();
    for (const Column* column : used) {
      const double number = column->numbers[row];
      if (std::isnan(number)) continue;
      features.push_back({column->name, column->kind, number});
      if (column->kind == Feature::kWord) {
        features.back().word = column->words[static_cast<size_t>(number)];
      }
    }
    holds[row] = condition.holds(features);
  }
  return holds;
}

std::vector<Label> labels_within(const FeatureTable& table, std::vector<Label> labels,
                                 const Condition& condition) {
  const std::vector<bool> inside = table.where(condition);
  for (size_t row = 0; row < labels.size(); ++row) {
    if (!inside[row]) labels[row] = Label::unknown;
  }
  return labels;
}

Condition infer_condition(const FeatureTable& table, std::span<const Label> labels,
                          std::optional<size_t> anchor) {
  return Search(table, labels, anchor).best();
}

}  // namespace opvet
