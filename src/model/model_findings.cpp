#include "model/model_findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "cases/layer_line.h"
#include "check/outcome_judge.h"
#include "check/trial.h"
#include "findings/symptom.h"
#include "model/exact_run.h"
#include "model/piece_run.h"
#include "model/synthetic.h"
#include "report/escape.h"
#include "report/finding_file.h"
#include "report/text_table.h"
#include "report/verdict_names.h"

namespace opvet {
namespace {

constexpr size_t kMostLinesTried = 8;  // Of one group.
// The magnitude of synthetic inputs, and whether another invocation comes first. Many faults, and
// overflow in fp16, take large values.
constexpr std::pair<double, bool> kAttempts[] = {
    {1, false}, {1, true}, {300, false}, {30000, false}};

std::string title_of(const Result& failure) {
  return fmt::format("{} {} {}", failure.op, failure.type, symptom_of(failure).phrase(false));
}

Reproducer reproducer_for(const Graph& graph, const Job& job, const Result& result,
                          const Outcome& outcome) {
  Reproducer reproducer{.graph = graph, .model = job.model, .judged = !why_not_judged(graph)};
  const size_t count = result.worst ? result.worst->invocation : job.invocations.size();
  for (size_t i = 0; i < count; ++i)
    reproducer.inputs.push_back(job.data_sets[job.invocations[i]].inputs);
  if (count <= outcome.invocations.size())
    reproducer.actual = outcome.invocations[count - 1].outputs;
  return reproducer;
}

}  // namespace

ModelFindings::ModelFindings(Rig& rig, const Model& model, FindingSettings settings,
                             std::string model_command, bool keep_weights)
    : rig_(rig),
      model_(model),
      settings_(std::move(settings)),
      model_command_(std::move(model_command)),
      keep_weights_(keep_weights),
      investigation_(settings_) {}

void ModelFindings::add(const Specimen& specimen, const SubgraphVerdicts& verdicts) {
  for (size_t node = 0; node < verdicts.nodes.size(); ++node) {
    const Result& result = verdicts.nodes[node].result;
    if (is_failure(result.verdict)) add(specimen, PieceVerdict{{node}, result});
  }
  for (const PieceVerdict& piece : verdicts.pieces) add(specimen, piece);
}

void ModelFindings::add(const Specimen& specimen, const PieceVerdict& failure) {
  Piece piece = specimen.cut(failure.nodes);
  Group& group = groups_[title_of(failure.result)];
  NodeSet all(piece.nodes.size());
  std::iota(all.begin(), all.end(), 0);
  const bool as_a_case =
      !keep_weights_ && !failure.in_fp32 && failure.max_error == 0 && !why_not_judged(piece.graph);
  group.lines.push_back(as_a_case ? LayerLines(piece.graph).line_of(all).line : "");
  size_t size = 0;
  for (const Tensor& tensor : piece.graph.tensors) size += tensor.size();
  if (size >= group.size) return;
  group.size = size;
  group.graph = std::move(piece.graph);
  group.verdict = failure;
}

// A case line holds nothing of the model, and can be shrunk. False unless one fails.
bool ModelFindings::hand_over_lines(const Group& group) {
  const Verdict verdict = group.verdict.result.verdict;
  std::map<std::string, size_t> counts;
  for (const std::string& line : group.lines) {
    if (!line.empty()) ++counts[line];
  }
  size_t tried = 0;
  size_t confirmed = 0;
  for (const auto& [line, count] : counts) {
    if (++tried > (verdict == Verdict::hang ? 1 : kMostLinesTried)) break;
    const Trial trial(parse_case(line), rig_.profile(), false);
    rig_.subject.begin_case(line);
    const Result result = trial.judge(rig_.subject.run(trial.job()));
    if (!is_failure(result.verdict)) continue;
    for (size_t i = 0; i < count; ++i) investigation_.add(result);
    ++confirmed;
  }
  return confirmed != 0;
}

// As the piece was judged in the model.
Result ModelFindings::retry(Rig& rig, const Group& group, const Graph& graph, const Job& job,
                            const Outcome& outcome) const {
  const bool judged = !why_not_judged(graph);
  Result result =
      judged ? judge_piece(graph, job, outcome, rig.profile()) : result_of(job, outcome);
  if (result.verdict != Verdict::pass || (judged && group.verdict.max_error == 0)) return result;

  std::vector<Bytes> references;
  if (judged) {
    references = exact_outputs(graph);
  } else if (Outcome builtin = rig.builtin.run(job); builtin.status == Outcome::kRan) {
    for (Buffer& output : builtin.invocations.back().outputs)
      references.push_back(std::move(output.bytes));
  }
  const Invocation& last = outcome.invocations.back();
  result.reason = misbehaviour(last, job.data_sets.front());
  Deviation apart;
  for (size_t i = 0; i < references.size() && result.reason.empty(); ++i) {
    if (references[i].size() != last.outputs[i].bytes.size()) continue;
    apart += deviation_of(graph.tensors[graph.outputs[i]], last.outputs[i].bytes, references[i]);
  }
  const double limit = group.verdict.max_error != 0 ? group.verdict.max_error
                                                    : rig.usual_max_error(is_quantized(graph));
  if (apart.error > limit || apart.new_non_finite != 0) result.reason = describe(apart);
  if (!result.reason.empty()) result.verdict = group.verdict.result.verdict;
  return result;
}

// The first attempt that fails, or else the very first.
std::pair<Result, Reproducer> ModelFindings::reproduce(Rig& rig, const Group& group) const {
  std::vector<Graph> subgraphs;
  const auto calls = [](const Node& node) { return !called_subgraphs(node).empty(); };
  if (std::ranges::any_of(group.graph.nodes, calls)) {
    for (const Graph& graph : model_.subgraphs)
      subgraphs.push_back(keep_weights_ ? graph : synthetic_like(graph));
  }
  rig.subject.begin_case(group.verdict.result.line);
  Reproducer reproducer;
  Result result;
  for (const auto& [magnitude, after_decoy] : kAttempts) {
    if (keep_weights_ && magnitude != 1) break;
    Graph graph = keep_weights_ ? group.graph : synthetic_like(group.graph, magnitude);
    Job job = job_of(graph, subgraphs);
    job.may_fall_back = true;
    if (after_decoy) add_decoy(job, graph);
    Outcome outcome = rig.subject.run(job);
    const Result attempt = retry(rig, group, graph, job, outcome);
    if (!reproducer.model.empty() && !is_failure(attempt.verdict)) continue;
    result = attempt;
    reproducer = reproducer_for(graph, job, result, outcome);
    if (is_failure(result.verdict)) break;
  }
  return {std::move(result), std::move(reproducer)};
}

Finding ModelFindings::write_piece(Rig& rig, const Group& group) {
  const Result& real = group.verdict.result;
  auto [result, reproducer] = reproduce(rig, group);
  const bool fails = is_failure(result.verdict);
  if (!fails) result = {.verdict = real.verdict, .reason = "only with the model's own values"};
  result.line = real.line;
  result.op = real.op;
  result.type = real.type;
  Finding finding{.title = title_of(real), .count = group.lines.size(), .smallest = result};
  finding.name = free_finding_name(settings_.out, finding.title);
  if (keep_weights_) {
    finding.details = {
        "The reproducer holds the model's own weights and activations.",
        fails ? "It fails when it is run again." : "It did not fail when it was run again."};
  } else {
    finding.details = {
        "The reproducer is part of a model, with synthetic weights and inputs.",
        fails ? "It still fails."
              : "It does not fail: that takes the model's own values, which --keep-weights keeps."};
  }
  if (group.verdict.in_fp32)
    finding.details.emplace_back("The subject was asked to compute in fp32.");
  const std::string folder = finding_folder(settings_.out, finding.name);
  finding.rerun = fmt::format("{} {}", model_command_, shell_quoted(folder + "/model.tflite"));
  for (size_t i = 0; i < reproducer.graph.inputs.size(); ++i) {
    finding.rerun += " --input " + shell_quoted(fmt::format("t{}={}/input_{}.npy",
                                                            reproducer.graph.inputs[i], folder, i));
  }
  if (group.verdict.max_error != 0)
    finding.rerun += fmt::format(" --max-error {}", group.verdict.max_error);
  FindingSettings settings = settings_;
  settings.subject = rig.choice.spec;
  settings.profile = rig.profile();
  write_finding(finding, reproducer, settings);
  remarks_.push_back(
      fmt::format("{}: {} {}", finding.title, finding.details[0], finding.details[1]));
  return finding;
}

Conclusion ModelFindings::conclude(double run_seconds, std::atomic<bool>& stop) {
  std::vector<Finding> of_pieces;
  for (const auto& [title, group] : groups_) {
    if (hand_over_lines(group)) {
      remarks_.push_back(title +
                         ": It still fails as a case line, with synthetic weights and inputs.");
    } else if (group.verdict.in_fp32) {
      rig_.in_fp32([&, &failures = group](Rig& rerun) {
        of_pieces.push_back(write_piece(rerun, failures));
      });
    } else {
      of_pieces.push_back(write_piece(rig_, group));
    }
  }
  rig_.subject.close();
  rig_.builtin.close();
  rig_.subject.require_not_wedged();
  if (const auto& canary = rig_.subject.canary_case()) investigation_.add(*canary);
  Conclusion conclusion = investigation_.conclude(run_seconds, true, stop);
  std::ranges::move(of_pieces, std::back_inserter(conclusion.findings));
  return conclusion;
}

}  // namespace opvet
