#include "check/outcome_judge.h"

#include <fmt/core.h>

#include <algorithm>

#include "check/graph_judge.h"
#include "graph/elements.h"

namespace opvet {
namespace {

// The first thing that is wrong with a subject's invocations, if anything is.
struct Judgement {
  std::string fault;
  bool of_values = false;  // A looser profile might accept it.
  std::optional<WorstElement> worst;
  std::string note;
  uint64_t open_elements = 0;
};

bool holds_marker(const Buffer& output, ElementType type, size_t element, size_t invocation) {
  const size_t width = byte_size(type, 1);
  const uint8_t* bytes = output.bytes.data() + element * info(type).bits / 8;
  const auto is_marker = [&](uint8_t byte) { return byte == output_marker(invocation); };
  // One byte may be the marker by chance.
  return width > 1 ? std::all_of(bytes, bytes + width, is_marker)
                   : output.bytes.size() > 2 && std::ranges::all_of(output.bytes, is_marker);
}

// In words that recur, so that a summary can count them.
std::string special_value_note(const Mismatch& element) {
  const auto kind = [](double value) {
    if (std::isnan(value)) return "NaN";
    if (std::isinf(value)) return value > 0 ? "infinity" : "-infinity";
    return value == 0 ? "zero" : "a finite number";
  };
  const std::string_view got = kind(element.got);
  const std::string_view expected = kind(element.expected);
  return fmt::format("on special values it gives {} where IEEE arithmetic gives {}", got,
                     got == expected ? "another" : expected);
}

// Overflow to infinity leaves elements open in fp16 that float32 judges. That explains a failure
// only if the failing element did overflow.
bool explains(const Judgement& looser, const Judgement& declared) {
  if (!looser.fault.empty()) return false;
  return looser.open_elements == 0 || !declared.worst ||
         !(std::abs(declared.worst->got) < arithmetic_of(Precision::fp16).largest) ||
         std::abs(declared.worst->got - declared.worst->expected) <
             std::abs(declared.worst->expected) / 8;
}

// Several profiles may accept the same errors. A result that is an fp16 number points to fp16.
std::vector<LooserProfile> likely_profiles(const Profile& declared, const Judgement& judgement) {
  std::vector<LooserProfile> profiles = looser_profiles(declared);
  if (!judgement.worst || round_to_half(judgement.worst->got) == judgement.worst->got) {
    std::ranges::stable_partition(profiles, [&](const LooserProfile& looser) {
      return looser.profile.precision != declared.precision ||
             looser.profile.rounding != declared.rounding;
    });
  }
  return profiles;
}

Verdict verdict_of(Outcome::Status status) {
  switch (status) {
    case Outcome::kRan:
      return Verdict::pass;
    case Outcome::kDeclined:
      return Verdict::declined;
    case Outcome::kError:
      return Verdict::error;
    case Outcome::kCrash:
      return Verdict::crash;
    default:
      return Verdict::hang;
  }
}

void judge_values(const Exam& exam, const Invocation& invocation, size_t number, const Profile& by,
                  Judgement& judgement) {
  const size_t set = exam.job.invocations[number];
  const Graph& graph = exam.graph_for(set);
  const std::vector<Agreement> agreements = judge_outputs(
      graph, exam.job.data_sets[set].inputs, invocation.outputs, {by, exam.independent_data});
  for (size_t i = 0; i < agreements.size() && judgement.fault.empty(); ++i) {
    const Agreement& agreement = agreements[i];
    const Tensor& tensor = graph.tensors[graph.outputs[i]];
    judgement.open_elements += agreement.open;
    if (exam.special_data) {
      if (judgement.note.empty() && agreement.outside + agreement.not_ieee != 0) {
        judgement.note = special_value_note(agreement.not_ieee != 0 ? agreement.first_not_ieee
                                                                    : agreement.worst);
      }
      continue;
    }
    if (agreement.holds()) continue;
    judgement.of_values = true;
    judgement.fault = agreement.statistic;
    if (agreement.outside == 0) continue;
    const Mismatch& worst = agreement.worst;
    judgement.of_values = !holds_marker(invocation.outputs[i], tensor.type, worst.element, number);
    judgement.fault = judgement.of_values ? "values are outside their bounds"
                                          : fmt::format("output {} was left unwritten", i);
    judgement.worst = {static_cast<int>(number + 1),
                       static_cast<int>(i),
                       index_at(tensor.shape, worst.element),
                       worst.got,
                       worst.expected,
                       worst.bound,
                       agreement.outside,
                       tensor.size()};
  }
}

Judgement judge(const Exam& exam, const std::vector<Invocation>& invocations, const Profile& by) {
  const Job& job = exam.job;
  Judgement judgement;
  for (size_t number = 0; number < invocations.size() && judgement.fault.empty(); ++number) {
    const size_t set = job.invocations[number];
    const size_t first_use = std::ranges::find(job.invocations, set) - job.invocations.begin();
    if (first_use < number && invocations[first_use] == invocations[number]) continue;
    judgement.fault = misbehaviour(invocations[number], job.data_sets[set]);
    if (judgement.fault.empty()) judge_values(exam, invocations[number], number, by, judgement);
    if (!judgement.fault.empty() && number > 0) {
      judgement.fault +=
          number < 3 ? fmt::format(" in invocation {}", number + 1) : " after a resize";
    }
  }
  return judgement;
}

}  // namespace

std::string misbehaviour(const Invocation& invocation, const DataSet& data) {
  if (invocation.changed_input >= 0)
    return fmt::format("input {} was changed", invocation.changed_input);
  if (invocation.overrun_output >= 0) {
    return fmt::format("memory beside output {} was written", invocation.overrun_output);
  }
  for (size_t i = 0; i < data.output_shapes.size(); ++i) {
    const Shape& shape = invocation.outputs.at(i).shape;
    if (shape != data.output_shapes[i]) {
      return fmt::format("output {} has shape {}, not {}", i, to_string(shape),
                         to_string(data.output_shapes[i]));
    }
  }
  return {};
}

Result result_of(const Job& job, const Outcome& outcome) {
  return {.verdict = verdict_of(outcome.status),
          .reason = outcome.message,
          .step = outcome.step,
          .signal = outcome.signal,
          .log = outcome.log,
          .nodes = job.node_count,
          .delegated_nodes = outcome.delegated_nodes};
}

Result judge_outcome(const Exam& exam, const Outcome& outcome, const Profile& profile) {
  Result result = result_of(exam.job, outcome);
  if (is_failure(result.verdict)) return result;

  // A subject that declines a resize still answers for the invocations before it.
  Judgement judgement = judge(exam, outcome.invocations, profile);
  result.note = std::move(judgement.note);
  result.open_elements = judgement.open_elements;
  if (judgement.fault.empty()) return result;

  result.verdict = Verdict::wrong;
  result.reason = judgement.fault;
  result.step.clear();
  result.worst = judgement.worst;
  if (!judgement.of_values) return result;
  for (LooserProfile& looser : likely_profiles(profile, judgement)) {
    if (explains(judge(exam, outcome.invocations, looser.profile), judgement)) {
      result.verdict = Verdict::imprecise;
      result.flags = std::move(looser.flags);
      break;
    }
  }
  return result;
}

}  // namespace opvet
