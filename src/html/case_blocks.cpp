#include "html/case_blocks.h"

#include <fmt/core.h>

#include "html/data_element.h"

namespace opvet {
namespace {

// A browser unpacks and searches this much between two keystrokes.
constexpr size_t kBlockBytes = 1 << 19;

JsonObject outcome_of(StoredResult result) {
  result.line.clear();
  JsonObject json = with_ruling(to_json(result), result.verdict, result.ruling);
  json.add_unless_empty("subject", result.subject).add_unless_empty("emulated", result.emulated);
  if (const auto& time = result.time_ns) {
    json.add("median_ns", time->median)
        .add("low_ns", time->low)
        .add("high_ns", time->high)
        .add("gflops", result.gflops)
        .add("gb_per_s", result.gigabytes_per_second)
        .add("noisy", result.noisy);
  }
  if (const auto& ratio = result.ratio) {
    json.add("baseline", result.baseline)
        .add("ratio", ratio->median)
        .add("ratio_low", ratio->low)
        .add("ratio_high", ratio->high)
        .add("comparison", result.comparison);
  }
  return json;
}

}  // namespace

void CaseBlocks::add(const StoredResult& result) {
  const auto verdict = static_cast<size_t>(result.verdict);
  Block& block = open_[verdict];
  JsonObject outcome = outcome_of(result);
  const auto [place, is_new] = block.places.try_emplace(outcome.line(), block.outcomes.size());
  if (is_new) block.outcomes.push_back(std::move(outcome));
  block.lines.push_back(result.line);
  block.outcome_of.push_back(place->second);
  block.bytes += result.line.size() + 1 + (is_new ? place->first.size() : 0);
  if (block.bytes >= kBlockBytes) pack(verdict);
}

const std::vector<std::string>& CaseBlocks::finish() {
  for (size_t verdict = 0; verdict < open_.size(); ++verdict) pack(verdict);
  return elements_;
}

void CaseBlocks::pack(size_t verdict) {
  const Block block = std::exchange(open_[verdict], {});
  if (block.lines.empty()) return;
  JsonObject json;
  json.add("lines", block.lines)
      .add("outcomes", block.outcomes)
      .add("outcome_of", block.outcome_of);
  elements_.push_back(data_element(
      fmt::format(R"(class="cases" data-of="{}")", kVerdictNames[verdict]), json.line()));
}

}  // namespace opvet
