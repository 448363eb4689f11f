#include "expectations/entry.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "expectations/vocabulary.h"
#include "graph/error.h"
#include "graph/text.h"
#include "report/verdict_names.h"
#include "settings/text_file.h"
#include "settings/text_lines.h"

namespace opvet {
namespace {

constexpr size_t kLimitMib = 64;

std::string lower_case(std::string text) {
  for (char& letter : text) letter = std::tolower(static_cast<unsigned char>(letter));
  return text;
}

std::optional<double> number_in(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const bool valid = error == std::errc() && end == text.end() && std::isfinite(value);
  return valid ? std::optional(value) : std::nullopt;
}

// Such as the 3 of "exponent=3".
bool is_word_of(std::string_view feature, std::string_view text) {
  const std::string_view field = feature.substr(feature.find('.') + 1);
  return std::ranges::any_of(all_operators(), [&](const Operator* op) {
    const auto parameter = std::ranges::find(op->parameters, field, &Parameter::name);
    return parameter != op->parameters.end() &&
           std::ranges::count(parameter->words, text, &Word::name) != 0;
  });
}

// "pad=same" names a word, and "in[0] = in[1]" another feature: spaces tell which, as in a finding.
Term parse_term(const std::string& text) {
  static const RE2 kTerm(
      R"(([^\s%<>=!]+)\s*(?:%\s*([1-9]\d{0,8})\s*)?(>|<|=|!=)(\s*)([^\s<>=!,]+(?:,\s*[^\s<>=!,]+)*))");
  std::string feature, modulus, sign, gap, right;
  require(RE2::FullMatch(text, kTerm, &feature, &modulus, &sign, &gap, &right),
          "'{:.100}' is not a test such as pad=same, rank(in) > 4 or in[-1] % 4 != 0", text);
  const Term::Test test = sign == ">"   ? Term::kAbove
                          : sign == "<" ? Term::kBelow
                          : sign == "=" ? Term::kEqual
                                        : Term::kUnequal;
  Term term{lower_case(feature), test};
  if (const std::optional<double> value = number_in(right);
      value && !(gap.empty() && is_word_of(term.feature, right))) {
    term.value = *value;
    term.modulus = modulus.empty() ? 0 : std::stoi(modulus);
    return term;
  }
  require(modulus.empty(), "'{:.100}': a remainder is compared with a number", text);
  if (test < Term::kEqual || !gap.empty()) {
    term.other = lower_case(right);
    return term;
  }
  term.test = test == Term::kEqual ? Term::kOneOf : Term::kNoneOf;
  const bool names_operators = names_a_neighbour(term.feature);
  for (const std::string_view word : split(right, ", \t")) {
    term.words.push_back(names_operators && !equal_ignoring_case(word, "none")
                             ? std::string(operator_named(word).name)
                             : lower_case(std::string(word)));
  }
  return term;
}

Condition parse_condition(std::string_view text) {
  std::vector<std::string> terms(1);
  for (const std::string_view word : split(text, " \t")) {
    if (equal_ignoring_case(word, "and")) {
      terms.emplace_back();
    } else {
      terms.back().append(terms.back().empty() ? "" : " ").append(word);
    }
  }
  Condition condition;
  for (const std::string& term : terms) condition.terms.push_back(parse_term(term));
  return condition;
}

void parse_verdicts(std::string_view text, Expectation& entry) {
  if (equal_ignoring_case(text, "skip")) return;
  for (const std::string_view name : split(text, ", \t")) {
    const std::optional<Verdict> verdict = verdict_named(name);
    require(verdict && (is_failure(*verdict) || verdict == Verdict::declined),
            "'{:.100}' cannot be expected; give skip, or some of declined, imprecise, wrong, "
            "error, crash, hang and unstable",
            name);
    entry.verdicts.push_back(*verdict);
  }
}

// Takes "up to 2%" off the end of a line.
std::optional<double> take_percent(std::string& line) {
  static const RE2 kLimited(R"((?i)(.*\S)\s+up\s+to\s+([^"]*))");
  std::string rest, limit;
  if (!RE2::FullMatch(line, kLimited, &rest, &limit)) return std::nullopt;
  const std::optional<double> percent =
      limit.ends_with('%') ? number_in(trimmed(limit.substr(0, limit.size() - 1))) : std::nullopt;
  require(percent && *percent >= 0 && *percent <= 100, "'{:.100}' is not a share such as 0.5%",
          limit);
  line = rest;
  return percent;
}

Expectation parse_entry(std::string line) {
  // A list's items may have spaces after their commas.
  static const std::string kList = R"([\w*]+(?:,\s*\w+)*)";
  static const RE2 kOneCase(fmt::format(R"((?i)({})\s*:\s*case\s+(.+))", kList));
  static const RE2 kRule(fmt::format(R"((?i)({0})\s*:\s*({0})(?:\s+({0}))??(?:\s+when\s+([^"]+?))?)"
                                     R"re((?:\s+saying\s+"([^"]+)")?)re",
                                     kList));
  Expectation entry{.most_percent = take_percent(line)};
  std::string verdicts, operators, types, rest;
  if (RE2::FullMatch(line, kOneCase, &verdicts, &rest)) {
    entry.only_case = parse_case(rest).line;
  } else {
    require(RE2::FullMatch(line, kRule, &verdicts, &operators, &types, &rest, &entry.saying),
            "expected 'VERDICTS: OPERATORS [TYPES] [when CONDITION]' or 'VERDICTS: case LINE'");
  }
  parse_verdicts(verdicts, entry);
  require(entry.saying.empty() || !entry.skips(), "a case that is skipped says nothing");
  require(!entry.most_percent || (!entry.skips() && entry.only_case.empty()),
          "'up to' goes with neither 'skip' nor 'case'");
  if (!entry.only_case.empty()) return entry;
  for (const std::string_view name :
       split(operators == "*" ? "" : std::string_view(operators), ", \t")) {
    entry.operators.push_back(&operator_named(name));
  }
  for (const std::string_view name : split(types, ", \t")) entry.types.push_back(parse_type(name));
  if (!rest.empty()) entry.condition = parse_condition(rest);
  for (const Term& term : entry.condition.terms) require_meaningful(term, entry.operators);
  return entry;
}

std::string_view without_comment(std::string_view line) {
  bool in_quotes = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"') in_quotes = !in_quotes;
    if (line[i] == '#' && !in_quotes) return line.substr(0, i);
  }
  return line;
}

// Text copied from a web page may have no-break spaces. Quoted text stays as it is.
std::string with_plain_spaces(std::string_view line) {
  static const RE2 kNoBreakSpace("\u00a0");
  const size_t quote = std::min(line.find('"'), line.size());
  std::string start(line.substr(0, quote));
  RE2::GlobalReplace(&start, kNoBreakSpace, " ");
  return start.append(line.substr(quote));
}

bool is_format_line(const std::string& line) {
  static const RE2 kFormat(R"((?i)opvet\s+expectations\s+(\d+))");
  uint64_t format = 0;
  if (!RE2::FullMatch(line, kFormat, &format)) return false;
  require(format <= kExpectationsFormat,
          "the file has format {}, and this opvet reads up to format {}; use a newer one", format,
          kExpectationsFormat);
  return true;
}

}  // namespace

bool Expectation::has_type(std::string_view type) const {
  return types.empty() ||
         std::ranges::any_of(types, [&](ElementType each) { return name_of(each) == type; });
}

bool Expectation::allows(Verdict verdict) const {
  // Whether a wrong result happens to lie within a looser profile depends on the data.
  return std::ranges::any_of(verdicts, [&](Verdict listed) {
    return listed == verdict || (listed == Verdict::wrong && verdict == Verdict::imprecise);
  });
}

bool Expectation::allows(const Result& result) const {
  return allows(result.verdict) && (result.reason.find(saying) != std::string::npos ||
                                    result.log.find(saying) != std::string::npos);
}

std::string Expectation::text() const {
  const auto listed = [](const auto& items, const auto& name) {
    std::string names;
    for (const auto& item : items) names.append(names.empty() ? "" : ",").append(name(item));
    return names;
  };
  const auto own_name = [](auto item) { return name_of(item); };
  std::string line = (skips() ? "skip" : listed(verdicts, own_name)) + ": ";
  if (!only_case.empty()) return line + "case " + only_case;
  line += operators.empty() ? "*" : listed(operators, [](const Operator* op) { return op->name; });
  if (!types.empty()) line += " " + listed(types, own_name);
  if (!condition.terms.empty()) line += " when " + condition.text();
  if (!saying.empty()) line += " saying \"" + saying + '"';
  return most_percent ? fmt::format("{} up to {:.6g}%", line, *most_percent) : line;
}

std::vector<Expectation> parse_expectations(std::string_view text, std::string_view source) {
  std::vector<Expectation> entries;
  std::string title;
  bool in_comment = false;
  for (const auto& [number, whole] : numbered_lines(text)) {
    const bool follows_comment = std::exchange(in_comment, whole.starts_with('#'));
    if (whole.empty() || (in_comment && !follows_comment)) title.clear();
    if (in_comment) title.append(title.empty() ? "" : " ").append(trimmed(whole.substr(1)));
    const std::string line(trimmed(with_plain_spaces(without_comment(whole))));
    const std::string place = fmt::format("{}:{}", source, number);
    try {
      if (line.empty() || is_format_line(line)) continue;
      entries.push_back(parse_entry(line));
    } catch (const Error& error) {
      fail("{}: {}", place, error.what());
    }
    entries.back().title = title.empty() ? line : title;
    entries.back().place = place;
  }
  return entries;
}

std::vector<Expectation> read_expectations(const std::string& path) {
  return parse_expectations(read_text_file(path, kLimitMib), path);
}

}  // namespace opvet
