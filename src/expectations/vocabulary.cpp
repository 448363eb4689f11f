#include "expectations/vocabulary.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <map>
#include <set>

#include "cases/settings.h"
#include "graph/error.h"
#include "graph/text.h"

namespace opvet {
namespace {

// Every name that features_of may give, which a test checks.
class Vocabulary {
 public:
  struct Meaning {
    bool is_number = false;
    std::set<std::string_view> words;
  };

  const Meaning* find(const std::string& name) const {
    const auto found = meanings_.find(name);
    return found == meanings_.end() ? nullptr : &found->second;
  }

  void add_common() {
    numbers("inputs outputs readers constant_operands resized_axis resized_from resized_to");
    numbers("zoom_h zoom_w zoom_bits padding_d padding_h padding_w max(padding)");
    numbers("zero_point(out) scale(out) scale(in/out) scale(product/out) scale(sum/out)");
    numbers("scale(quotient/out) scale(larger/smaller) interior(out) distinct(out)");
    numbers(kOfValues, "out");
    words("exposed input_shared input_twice resized_output previous_shares_constant", "", "on off");
    words("equal_shapes", "", "on off");
    words("resize", "", "none larger smaller");
    numbers(kOfShape, "out");
    for (const char* input : {"input0", "input1", "input2"}) tensor(input);
    for (const Parameter& parameter : settings_parameters()) plain(parameter, "");
    words("previous", "", "none");
    for (const char* side : {"previous", "next"}) {
      numbers("{0}.constant_operands {0}.readers", side);
      words("{0}.exposed {0}.shares_input", side, "on off");
    }
    for (const Operator* op : all_operators()) {
      words("previous", "", op->name);
      for (const char* prefix : {"previous.", "next."}) {
        for (const Parameter& parameter : op->parameters) plain(parameter, prefix);
      }
    }
  }

  void add(const Operator& op) {
    for (const Parameter& parameter : op.parameters) {
      const std::string_view name = parameter.name;
      plain(parameter, "");
      if (name.ends_with("axis") || name == "axes") {
        numbers("length({0})", name);
        words("first({0}) last({0}) repeats({0}) gap({0})", name, "on off");
      }
      if (parameter.kind == Parameter::kOperand) {
        numbers(kOfShape, name);
        tensor(name);
        words("stretched({0})", name, "none all leading trailing middle ends alternate");
        words("smaller({0})", name, "on off");
      } else if (parameter.kind == Parameter::kList || parameter.kind == Parameter::kSizes) {
        numbers(parameter.length == 2 || parameter.length == 3
                    ? "{0}_d {0}_h {0}_w size({0}) min({0}) max({0})"
                    : "count({0}) zeros({0}) min({0}) max({0}) {0}[-1] {0}[0] {0}[1] {0}[2]",
                name);
      }
    }
  }

 private:
  static constexpr std::string_view kOfShape =
      "rank({0}) size({0}) long_axes({0}) longest({0}) rows({0}) {0}[-2] {0}[-1] {0}[0] {0}[1] "
      "{0}[2]";
  static constexpr std::string_view kOfValues =
      "lowest({0}) highest({0}) spread({0}) halves({0}) min|{0}| max|{0}|";

  void tensor(std::string_view name) {
    numbers("{0}[-1] scale({0}) scale({0}/out) zero_point({0})", name);
    numbers(kOfValues, name);
  }

  void numbers(std::string_view forms, std::string_view field = "") {
    for (const std::string_view form : split(forms, " "))
      meanings_[fmt::format(fmt::runtime(form), field)].is_number = true;
  }

  void words(std::string_view forms, std::string_view field, std::string_view values) {
    for (const std::string_view form : split(forms, " ")) {
      for (const std::string_view value : split(values, " "))
        meanings_[fmt::format(fmt::runtime(form), field)].words.insert(value);
    }
  }

  void plain(const Parameter& parameter, const std::string& prefix) {
    if (parameter.name == "seed") return;
    const std::string name = prefix + std::string(parameter.name);
    if (parameter.kind == Parameter::kWord) {
      for (const Word& word : parameter.words) meanings_[name].words.insert(word.name);
    } else if (parameter.kind == Parameter::kReal ||
               (parameter.kind == Parameter::kInteger && prefix.empty())) {
      meanings_[name].is_number = true;
    }
  }

  std::map<std::string, Meaning> meanings_;
};

Vocabulary::Meaning meaning_of(const std::string& name, std::vector<const Operator*> operators) {
  static const std::map<const Operator*, Vocabulary> kVocabularies = [] {
    std::map<const Operator*, Vocabulary> all;
    all[nullptr].add_common();
    for (const Operator* op : all_operators()) all[op].add(*op);
    return all;
  }();
  const std::string whose =
      operators.size() == 1 ? std::string(operators[0]->name) : "these operators";
  if (operators.empty()) std::ranges::copy(all_operators(), std::back_inserter(operators));
  operators.push_back(nullptr);
  Vocabulary::Meaning all;
  for (const Operator* op : operators) {
    const Vocabulary::Meaning* own = kVocabularies.at(op).find(name);
    if (own == nullptr) continue;
    all.is_number |= own->is_number;
    all.words.insert(own->words.begin(), own->words.end());
  }
  require(all.is_number || !all.words.empty(),
          "'{:.100}' is no feature of {}; docs/shrinking.md lists the features", name, whose);
  return all;
}

}  // namespace

bool names_a_neighbour(const std::string& feature) {
  static const RE2 kNames(R"(next|previous(\[\d+\])?)");
  return RE2::FullMatch(feature, kNames);
}

void require_meaningful(const Term& term, const std::vector<const Operator*>& operators) {
  if (term.feature == "type") {
    require(!term.words.empty(), "'type' is tested as in type=f32");
    for (const std::string& word : term.words) parse_type(word);
    return;
  }
  const Vocabulary::Meaning meaning =
      meaning_of(names_a_neighbour(term.feature) ? "previous" : term.feature, operators);
  for (const std::string& word : term.words) {
    require(!meaning.words.empty(),
            "'{}' is a number; to compare it with a feature, put spaces around the sign",
            term.feature);
    require(meaning.words.contains(word), "'{}' is never '{:.100}'; it is one of {}", term.feature,
            word, fmt::join(meaning.words, ", "));
  }
  if (!term.words.empty()) return;
  require(meaning.is_number, "'{0}' is a word; test it with no spaces, as in {0}={1}", term.feature,
          meaning.words.empty() ? "" : *meaning.words.begin());
  require(term.other.empty() || meaning_of(term.other, operators).is_number,
          "'{}' is a word, not a number", term.other);
}

}  // namespace opvet
