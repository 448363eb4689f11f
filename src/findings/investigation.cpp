#include "findings/investigation.h"

#include <algorithm>
#include <map>

#include "findings/inquiry.h"
#include "findings/reproducer.h"
#include "findings/wording.h"
#include "report/finding_file.h"

namespace opvet {
namespace {

using Kin = std::vector<const Cause*>;

// In each, the cause that speaks for the rest comes first.
std::vector<Kin> by_finding(const std::vector<Cause>& causes) {
  std::map<size_t, Kin> numbered;
  for (const Cause& cause : causes) numbered[cause.finding].push_back(&cause);
  std::vector<Kin> all;
  for (auto& [number, kin] : numbered) {
    std::ranges::stable_sort(kin, std::greater(), [](const Cause* cause) {
      const Verdict verdict = cause->symptom.verdict;
      return std::tuple(verdict != Verdict::imprecise && verdict != Verdict::unstable,
                        cause->outcome.has_value(), !cause->of_graph(),
                        verdict == Verdict::imprecise ? 0 : cause->count);
    });
    all.push_back(std::move(kin));
  }
  const auto gravity = [](const Kin& kin) {
    uint64_t count = 0;
    for (const Cause* cause : kin) count += cause->count;
    return std::pair(kin.front()->symptom.verdict != Verdict::imprecise, count);
  };
  std::ranges::stable_sort(all, std::greater(), gravity);
  return all;
}

}  // namespace

Investigation::Investigation(FindingSettings settings)
    : settings_(std::move(settings)), evidence_(settings_.out) {
  remove_findings(settings_.out);
}

void Investigation::add(const Result& result) {
  if (result.verdict != Verdict::pass && !is_failure(result.verdict)) return;
  evidence_.add(result);
  failed_ = failed_ || is_failure(result.verdict);
  hung_ = hung_ || result.verdict == Verdict::hang;
  if (canary_.empty() && result.verdict == Verdict::pass) canary_ = result.line;
}

Conclusion Investigation::conclude(double run_seconds, bool subject_works,
                                   std::atomic<bool>& stop) {
  if (!failed_) return {};
  Prober prober(settings_, run_seconds,
                canary_.empty() ? std::nullopt : std::optional(parse_case(canary_)), stop);
  if (!subject_works) prober.give_up();
  if (hung_ && settings_.shrink) prober.be_impatient(true);
  const std::vector<Cause> causes = Inquiry(evidence_, prober, settings_).run();

  std::string_view why_unfinished = "the time and probes for shrinking ran out";
  if (prober.stopped()) why_unfinished = "the run ended before it was shrunk and explained";
  if (!settings_.shrink)
    why_unfinished = "--no-shrink groups failures only by operator and symptom";
  Conclusion conclusion{.problem = prober.problem()};
  for (const Kin& kin : by_finding(causes)) {
    const Cause& lead = *kin.front();
    Finding& finding = conclusion.findings.emplace_back(finding_of(kin, settings_, why_unfinished));
    Reproducer reproducer = reproducer_of(lead.smallest, settings_.profile, lead.result,
                                          lead.outcome ? &*lead.outcome : nullptr);
    for (const Case& earlier : lead.before) {
      reproducer.before.push_back(reproducer_of(earlier, settings_.profile, {}, nullptr));
    }
    write_finding(finding, reproducer, settings_);
  }
  return conclusion;
}

}  // namespace opvet
