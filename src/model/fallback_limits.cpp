#include "model/fallback_limits.h"

#include <fmt/format.h>

#include "cases/suite.h"
#include "check/workload.h"
#include "graph/error.h"
#include "graph/text.h"
#include "tflite/model_reader.h"

namespace opvet {
namespace {

constexpr size_t kOffersOfAnOperator = 32;
constexpr double kLargestOffer = 1e6;  // Multiply-adds.

// Delegates that say why print a line "OPERATOR: reason".
std::string_view stated_reason(std::string_view log, const std::string& op) {
  for (const std::string_view line : split(log, "\r\n")) {
    if (line.starts_with(op + ": ")) return line.substr(op.size() + 2);
  }
  return {};
}

bool is_taken(const Outcome& outcome) {
  return outcome.partitions.empty() ? outcome.status == Outcome::kRan
                                    : outcome.partitions.back() != kFallsBack;
}

int highest_rank(const Case& test_case) {
  int rank = 0;
  for (const Tensor& tensor : test_case.blueprint.graph.tensors)
    rank = std::max(rank, tensor.shape.size());
  return rank;
}

}  // namespace

Outcome FallbackLimits::offer(const Job& job) {
  return subject_.run({.model = job.model,
                       .node_count = job.node_count,
                       .input_types = job.input_types,
                       .outputs = job.outputs,
                       .may_fall_back = true});
}

bool FallbackLimits::takes(const Case& test_case) {
  return is_taken(offer(Workload(test_case, false, false).job));
}

int FallbackLimits::highest_rank_taken(const Operator& op, ElementType type) {
  const auto [known, is_new] = ranks_.try_emplace({op.code, type}, -1);
  if (!is_new) return known->second;
  const Suite suite({.operators = {std::string(op.name)}, .types = {std::string(name_of(type))}});
  size_t offers = 0;
  for (size_t slot = 0; slot < suite.slots() && offers < kOffersOfAnOperator; ++slot) {
    if (suite.heading_at(slot).op != &op) continue;
    const std::optional<Case> each = suite.at(slot);
    if (!each || cost_of(*each) > kLargestOffer) continue;
    ++offers;
    if (highest_rank(*each) > known->second && takes(*each)) known->second = highest_rank(*each);
  }
  return known->second;
}

std::string FallbackLimits::limit_of_line(const std::string& line) {
  const Case layer = parse_case(line);
  if (takes(layer)) return "its scales, constants or version, or a size that the model leaves open";

  const std::vector<std::string_view> words = split(line, " ");
  std::vector<std::string_view> limits;
  for (size_t left_out = 2; left_out < words.size(); ++left_out) {
    std::vector<std::string_view> rest = words;
    rest.erase(rest.begin() + left_out);
    std::optional<Case> simpler;
    try {
      simpler = parse_case(fmt::format("{}", fmt::join(rest, " ")));
    } catch (const Error&) {
      continue;  // The field is required.
    }
    if (takes(*simpler)) limits.push_back(words[left_out]);
  }
  if (!limits.empty()) return fmt::format("{}", fmt::join(limits, " with "));

  const Operator& op = *layer.nodes.front().op;
  const ElementType type = type_of(layer);
  const int rank = highest_rank_taken(op, type);
  if (rank >= highest_rank(layer)) return "its shapes or types, or several of its fields";
  if (rank >= 0) return fmt::format("a rank above {}", rank);
  if (type != ElementType::f32 && op.types.has(ElementType::f32) &&
      highest_rank_taken(op, ElementType::f32) >= 0) {
    return fmt::format("the type {}", name_of(type));
  }
  return "the operator";
}

std::string FallbackLimits::probable(const Graph& graph, const Job& job, const std::string& line) {
  const Outcome alone = offer(job);
  if (is_taken(alone)) return "the subject takes it alone, but leaves it out of its partitions";
  const std::string_view stated = stated_reason(alone.log, operator_name(graph.nodes.back()));
  if (!stated.empty()) return fmt::format("the subject says: {}", stated);
  if (line.empty()) {
    return operator_with_code(graph.nodes.back().code) == nullptr ? "probable limit: the operator"
                                                                  : "the subject did not take it";
  }
  const auto [known, is_new] = by_line_.try_emplace(line);
  if (is_new) known->second = "probable limit: " + limit_of_line(line);
  return known->second;
}

}  // namespace opvet
