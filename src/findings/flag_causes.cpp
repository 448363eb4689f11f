#include "findings/flag_causes.h"

#include <algorithm>
#include <map>

namespace opvet {
namespace {

constexpr size_t kReruns = 24;
constexpr double kSeldom = 0.05;

struct Gathered {
  FlagGroup group;
  uint64_t count = 0;
  std::map<size_t, uint64_t> near_findings;
  std::map<std::string, std::string> examples;  // A line for each operator, or shape of graph.
};

// For each cause, whether few cases of its operator and types are imprecise. Those few are then its
// milder cases, whereas many are the subject's ordinary precision.
std::vector<bool> seldom_imprecise(const Evidence& evidence, std::span<const Cause> causes) {
  std::vector<Rate> rates(causes.size());
  evidence.for_each([&](const Result& result) {
    for (size_t i = 0; i < causes.size(); ++i) {
      if (!causes[i].types.contains(result.type) || !holds_operator(result.op, causes[i].op()))
        continue;
      rates[i].add(result.verdict == Verdict::imprecise);
    }
  });
  std::vector<bool> seldom(causes.size());
  for (size_t i = 0; i < causes.size(); ++i) seldom[i] = rates[i].share() < kSeldom;
  return seldom;
}

bool has_operator_and_type(const Case& test_case, const Cause& cause) {
  return std::ranges::any_of(test_case.nodes, [&](const CaseNode& node) {
    return node.op->name == cause.op() && cause.types.contains(std::string(name_of(node.type)));
  });
}

void gather(Gathered& all, const Result& result, std::span<const Cause> causes,
            const std::vector<bool>& seldom) {
  const auto rank = [](const Result& of) {
    return std::tuple(is_graph(of), of.line.size(), of.line);
  };
  if (all.count++ == 0 || rank(result) < rank(all.group.simplest)) all.group.simplest = result;
  if (!is_graph(result)) all.group.operators.insert(result.op);
  if (all.examples.size() < kReruns) all.examples.emplace(result.op + result.type, result.line);
  Exhibit exhibit(result.line);
  std::set<size_t> near;
  for (size_t i = 0; i < causes.size(); ++i) {
    const Cause& cause = causes[i];
    if (!cause.symptom.of_values() || !holds_operator(result.op, cause.op())) continue;
    if (!has_operator_and_type(exhibit.test_case(), cause)) continue;
    const bool by_luck = seldom[i] && (is_graph(result) || cause.certainty != Cause::kWhen);
    if (by_luck || cause.covers(exhibit, true)) near.insert(cause.finding);
  }
  for (const size_t finding : near) ++all.near_findings[finding];
}

bool all_pass(const Gathered& all, const Profile& profile, Prober& prober) {
  return std::ranges::all_of(all.examples, [&](const auto& example) {
    if (!prober.may_probe()) return false;
    const auto seen = prober.probe(parse_case(example.second), &profile);
    return seen && seen->result.verdict == Verdict::pass;
  });
}

}  // namespace

std::vector<FlagGroup> flag_groups(const Evidence& evidence, std::span<const Cause> causes,
                                   Prober& prober, const FindingSettings& settings) {
  const std::vector<bool> seldom = seldom_imprecise(evidence, causes);
  std::map<std::string, Gathered> by_flags;
  evidence.for_each([&](const Result& result) {
    if (result.verdict == Verdict::imprecise)
      gather(by_flags[result.flags], result, causes, seldom);
  });

  std::vector<LooserProfile> profiles = looser_profiles(settings.profile);
  std::ranges::reverse(profiles);
  for (const auto& [flags, all] : by_flags) {
    if (std::ranges::count(profiles, flags, &LooserProfile::flags) == 0)
      profiles.push_back({settings.profile, flags});
  }
  prober.begin_cause(1, causes.size());
  std::vector<FlagGroup> groups;
  std::vector<const LooserProfile*> named;
  for (const LooserProfile& looser : profiles) {
    if (!by_flags.contains(looser.flags)) continue;
    const Gathered& all = by_flags.at(looser.flags);
    FlagGroup& group = groups.emplace_back(all.group);
    for (const auto& [finding, count] : all.near_findings) {
      if (10 * count < 8 * all.count) continue;
      group.milder_side_of = std::ranges::find(causes, finding, &Cause::finding) - causes.begin();
    }
    if (group.milder_side_of) continue;
    const auto wider = std::ranges::find_if(named, [&](const LooserProfile* other) {
      // fp16 allows all that mixed does.
      const bool both_precisions = looser.profile.precision != settings.profile.precision;
      return both_precisions || all_pass(all, other->profile, prober);
    });
    if (wider == named.end()) {
      named.push_back(&looser);
    } else {
      group.within = (*wider)->flags;
    }
  }
  return groups;
}

}  // namespace opvet
