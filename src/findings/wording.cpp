#include "findings/wording.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/escape.h"
#include "report/text_table.h"
#include "report/verdict_names.h"

namespace opvet {
namespace {

constexpr size_t kMostNames = 4;
constexpr size_t kMostRelatives = 8;

using Causes = std::span<const Cause* const>;

std::string listed(const std::vector<std::string>& names, std::string_view noun) {
  if (names.size() <= kMostNames) return fmt::format("{}", fmt::join(names, ", "));
  return fmt::format("{} and {} more {}s", fmt::join(std::span(names).first(kMostNames - 1), ", "),
                     names.size() - kMostNames + 1, noun);
}

template <class Text>
void add_once(std::vector<std::string>& names, const Text& name) {
  if (std::ranges::find(names, name) == names.end()) names.emplace_back(name);
}

std::vector<std::string> types_of(Causes causes) {
  std::vector<std::string> types;
  for (const TypeInfo& type : all_types()) {
    for (const Cause* cause : causes) {
      if (cause->types.contains(std::string(type.name))) add_once(types, type.name);
    }
  }
  return types;
}

std::string when(const Cause& cause) {
  const std::string condition = cause.condition.text();
  if (cause.certainty == Cause::kGuess) return cause.types.empty() ? "" : " in some cases";
  if (cause.certainty == Cause::kWhen) return condition.empty() ? "" : " when " + condition;
  return condition.empty() ? " in some cases" : " in some cases, only when " + condition;
}

// "CONV_2D f32 is wrong when pad=same".
std::string statement(Causes causes) {
  const Cause& lead = *causes.front();
  std::vector<std::string> operators;
  for (const Cause* cause : causes) {
    // A condition speaks of one node, and may name its neighbours itself.
    const bool by_node = lead.certainty != Cause::kGuess &&
                         std::ranges::any_of(lead.condition.terms, [](const Term& term) {
                           return term.test == Term::kOneOf &&
                                  (term.feature == "previous" || term.feature == "next");
                         });
    if (cause->of_graph() && !lead.of_graph()) continue;
    add_once(operators, by_node ? std::string(cause->op()) : cause->result.op);
  }
  const std::vector<std::string> types = types_of(causes);
  return fmt::format("{}{}{} {}{}", listed(operators, "operator"), types.empty() ? "" : " ",
                     fmt::join(types, "/"), lead.symptom.phrase(operators.size() > 1), when(lead));
}

std::string title_of(Causes causes) {
  const Cause& lead = *causes.front();
  const std::string cure = lead.symptom.verdict == Verdict::imprecise ? lead.symptom.detail : "";
  if (lead.any_operator) {
    if (!cure.empty()) return "The subject is less precise than declared, and passes with " + cure;
    return fmt::format("{} {}", listed({lead.labels.begin(), lead.labels.end()}, "operator"),
                       lead.symptom.phrase(lead.labels.size() > 1));
  }
  // A title that states a condition names only the operators that have it.
  const bool conditional = lead.certainty != Cause::kGuess && !lead.condition.terms.empty();
  std::vector<const Cause*> alike;
  std::ranges::copy_if(causes, std::back_inserter(alike), [&](const Cause* cause) {
    return cause->symptom == lead.symptom && (!conditional || when(*cause) == when(lead));
  });
  const bool has_others = std::ranges::any_of(causes, [&](const Cause* cause) {
    return cause->symptom == lead.symptom && when(*cause) != when(lead);
  });
  return statement(alike) + (has_others && conditional ? ", and in related cases" : "") +
         (cure.empty() ? "" : "; it passes with " + cure);
}

std::string evidence_of(const Cause& cause) {
  const auto of = [](const Rate& rate) {
    return fmt::format("{} of {}", with_commas(rate.failed), with_commas(rate.all));
  };
  const auto both = [&](const Rate& inside, const Rate& outside, std::string_view rest) {
    return of(inside) + " such cases" +
           (outside.all == 0 ? "" : fmt::format(", {} {}", of(outside), rest));
  };
  const std::string probes = both(cause.probes_inside, cause.probes_outside, "near misses");
  if (cause.run_inside.all == 0) return fmt::format("Failed in fresh probes: {}.", probes);
  return fmt::format(
      "Failed in the run: {}. In fresh probes: {}.",
      both(cause.run_inside, cause.run_outside, fmt::format("others of {}", cause.op())), probes);
}

}  // namespace

Finding finding_of(Causes causes, const FindingSettings& settings,
                   std::string_view why_unfinished) {
  const Cause& lead = *causes.front();
  Finding finding{
      .name = lead.any_operator
                  ? fmt::format("{} {}", name_of(lead.symptom.verdict), lead.symptom.detail)
                  : fmt::format("{} {}", lead.result.op, name_of(lead.symptom.verdict)),
      .title = title_of(causes),
      .smallest = lead.result,
      .error_map = lead.pattern.map,
      .finished = lead.finished,
      .rerun = settings.rerun_command + " --case " + shell_quoted(lead.result.line)};
  for (const Case& earlier : lead.before) finding.sequence.push_back(earlier.line);
  std::vector<std::string>& details = finding.details;
  if (lead.certainty != Cause::kGuess) details.push_back(evidence_of(lead));
  std::ranges::copy(lead.remarks, std::back_inserter(details));

  uint64_t strays = 0;
  for (size_t i = 0; i < causes.size(); ++i) {
    const Cause& cause = *causes[i];
    finding.count += cause.count;
    strays += cause.presumed ? cause.count : cause.strays;
    if (cause.certainty != Cause::kGuess) {
      StatedCondition& stated = finding.conditions.emplace_back(
          StatedCondition{std::string(cause.op()), types_of(causes.subspan(i, 1))});
      for (const Term& term : cause.condition.terms) stated.terms.push_back(term.text());
    }
    if (i == 0 || i > kMostRelatives) continue;
    details.push_back(cause.symptom.verdict == Verdict::imprecise && cause.symptom != lead.symptom
                          ? fmt::format("In {} the errors are small enough to pass with {}.",
                                        count_of(cause.count, "case"), cause.symptom.detail)
                          : fmt::format("Also {}: {}, such as '{}'.",
                                        statement(causes.subspan(i, 1)),
                                        count_of(cause.count, "case"), cause.result.line));
  }
  if (causes.size() > kMostRelatives + 1) {
    details.push_back(fmt::format("And {} like these.",
                                  count_of(causes.size() - kMostRelatives - 1, "more group")));
  }
  if (strays != 0) {
    details.push_back(
        fmt::format("Counted here for their symptom alone, and perhaps of another cause: {}.",
                    count_of(strays, "case")));
  }
  if (!lead.finished) {
    details.push_back(fmt::format("Unfinished: {}.", why_unfinished));
  } else if (lead.certainty == Cause::kGuess && !lead.any_operator &&
             lead.symptom.verdict != Verdict::unstable) {
    details.emplace_back("Probes confirmed no condition.");
  }
  return finding;
}

}  // namespace opvet
