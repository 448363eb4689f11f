#include "bench/model_events.h"

#include <numeric>

#include "check/outcome_judge.h"
#include "graph/error.h"
#include "model/examination.h"
#include "model/original_job.h"
#include "model/piece_run.h"
#include "ops/core/operator.h"

namespace opvet {
namespace {

Result with_verdict(const Result& named, Verdict verdict, std::string reason) {
  return {.line = named.line,
          .op = named.op,
          .type = named.type,
          .verdict = verdict,
          .reason = std::move(reason),
          .nodes = named.nodes,
          .delegated_nodes = named.delegated_nodes};
}

bool keeps_state(const Model& model) {
  return std::ranges::any_of(model.subgraphs, [](const Graph& graph) {
    return std::ranges::any_of(graph.tensors, [](const Tensor& tensor) {
      return tensor.role == Role::variable || tensor.type == ElementType::resource;
    });
  });
}

// Why the whole gets no time, if the examination says that it cannot.
std::optional<Result> objection(const Specimen& specimen, const SubgraphVerdicts& verdicts) {
  const Result& whole = verdicts.whole.value().result;
  if (is_failure(whole.verdict)) return whole;
  std::vector<const Result*> parts;
  parts.reserve(verdicts.nodes.size() + verdicts.pieces.size());
  for (const NodeVerdict& node : verdicts.nodes) parts.push_back(&node.result);
  for (const PieceVerdict& piece : verdicts.pieces) parts.push_back(&piece.result);
  for (const Result* part : parts) {
    if (is_failure(part->verdict))
      return with_verdict(whole, part->verdict, fmt::format("{}: {}", part->line, part->reason));
  }
  if (whole.delegated_nodes != whole.nodes) {
    return with_verdict(whole, Verdict::declined,
                        fmt::format("it takes {} of {} nodes", whole.delegated_nodes, whole.nodes));
  }
  if (whole.verdict != Verdict::pass) return whole;
  if (!keeps_state(specimen.model())) return std::nullopt;
  return with_verdict(whole, Verdict::unchecked,
                      "it keeps state, so the results of repeated runs cannot be verified");
}

// The job of a whole subgraph, with the reference's outputs. All subjects share it.
struct Whole {
  Job job;
  std::vector<TensorId> outputs;
  std::vector<Tensor> references;
  std::vector<double> least_magnitudes;
};

std::shared_ptr<const Whole> whole_of(const std::string& path, const Specimen& specimen,
                                      const WholeVerdict& verdict) {
  Whole whole;
  for (const OutputVerdict& output : verdict.outputs) whole.outputs.push_back(output.tensor);
  const Graph& graph = specimen.graph();
  const auto is_resized = [&](TensorId id) { return specimen.is_resized(id); };
  std::optional<Job> job;
  if (std::ranges::none_of(graph.inputs, is_resized))
    job = original_job(path, specimen, whole.outputs);
  if (!job) {
    NodeSet all(graph.nodes.size());
    std::iota(all.begin(), all.end(), 0);
    const Piece piece = specimen.cut(all);
    job = job_of(piece.graph, specimen.model().subgraphs);
    whole.outputs = piece.outputs;
  }
  whole.job = std::move(*job);
  whole.job.data_sets.resize(1);
  whole.job.invocations = {0};
  whole.job.may_fall_back = false;
  whole.job.file_shapes.clear();
  for (size_t i = 0; i < whole.outputs.size(); ++i) {
    const TensorId id = whole.outputs[i];
    whole.references.emplace_back(specimen.tensor(id)).data = specimen.value(id);
    whole.least_magnitudes.push_back(specimen.natural_magnitude(id));
    whole.job.data_sets.front().output_shapes[i] = specimen.tensor(id).shape;
  }
  return std::make_shared<const Whole>(std::move(whole));
}

// By the limits that the examination applied to this subject.
Result judge_whole(const Whole& whole, const WholeVerdict& examined, const Outcome& outcome) {
  Result result = result_of(whole.job, outcome);
  result.line = examined.result.line;
  result.op = examined.result.op;
  result.type = examined.result.type;
  if (result.verdict != Verdict::pass) return result;
  for (const Invocation& invocation : outcome.invocations) {
    result.reason = misbehaviour(invocation, whole.job.data_sets.front());
    for (size_t i = 0; i < whole.outputs.size() && result.reason.empty(); ++i) {
      const auto limit =
          std::ranges::find(examined.outputs, whole.outputs[i], &OutputVerdict::tensor);
      if (limit == examined.outputs.end()) continue;
      const Tensor& reference = whole.references[i];
      const Deviation apart = deviation_of(reference, invocation.outputs[i].bytes, reference.data,
                                           whole.least_magnitudes[i]);
      if (apart.error > limit->max_error || apart.new_non_finite != 0) {
        result.reason = fmt::format("output {} is off by {:.2g}, with {} new NaNs or infinities", i,
                                    apart.error, apart.new_non_finite);
      }
    }
    if (result.reason.empty()) continue;
    result.verdict = Verdict::wrong;
    break;
  }
  return result;
}

Work work_of(const Specimen& specimen, const SubgraphVerdicts& verdicts) {
  Work work{.bytes = bytes_moved(specimen.graph())};
  for (size_t node = 0; node < verdicts.nodes.size(); ++node) {
    const Operator* op = operator_with_code(specimen.graph().nodes[node].code);
    work.operations += verdicts.nodes[node].work * (op != nullptr && op->cost ? 2 : 1);
  }
  return work;
}

class Planner final : ExaminationObserver {
 public:
  Planner(const BenchOptions& options, size_t subjects)
      : options_(options),
        subjects_(subjects),
        model_(read_model_file(options.model)),
        inputs_(model_, options.inputs) {}

  // Without a place among the subjects, it serves only to find the layers.
  void examine_on(const SubjectChoice& choice, std::optional<size_t> place) {
    Rig rig(choice, options_.recover, options_.max_error);
    place_ = place;
    examine(rig, model_, options_.model, inputs_, *this);
    examined_ = true;
  }

  bool examined() const { return examined_; }

  ModelEvents finish() {
    for (auto& [number, event] : wholes_) plan_.events.push_back(std::move(event));
    for (const DistinctLayers::Unspelled& node : plan_.layers.unspelled()) {
      const Result named{.line = node.place.name(), .op = node.op, .type = node.type};
      plan_.events.push_back(
          settled(named, Verdict::unchecked, "it has no case line: " + node.obstacle));
    }
    return std::move(plan_);
  }

 private:
  void on_subgraph(const Specimen& specimen, const SubgraphVerdicts& verdicts) override {
    if (!examined_) plan_.layers.add(specimen, verdicts);
    if (verdicts.whole) add_whole(specimen, verdicts);
  }

  Event settled(const Result& named, Verdict verdict, std::string reason) const {
    const Task task{.settled = with_verdict(named, verdict, std::move(reason))};
    return {.tasks = std::vector(subjects_, task), .line = named.line};
  }

  void add_whole(const Specimen& specimen, const SubgraphVerdicts& verdicts) {
    const WholeVerdict& examined = verdicts.whole.value();
    if (!wholes_.contains(specimen.number())) {
      Result named = examined.result;
      named.delegated_nodes = 0;
      Event event = settled(named, Verdict::declined, "a plug-in runs single operators");
      event.work = work_of(specimen, verdicts);
      wholes_[specimen.number()] = std::move(event);
    }
    if (!place_) return;
    Task& task = wholes_[specimen.number()].tasks[*place_];
    task.settled = objection(specimen, verdicts);
    if (task.settled) return;
    std::shared_ptr<const Whole>& whole = jobs_[specimen.number()];
    if (!whole) whole = whole_of(options_.model, specimen, examined);
    task.job = {whole, &whole->job};
    task.judge = [whole, examined](const Outcome& outcome) {
      return judge_whole(*whole, examined, outcome);
    };
  }

  const BenchOptions& options_;
  size_t subjects_;
  Model model_;
  Inputs inputs_;
  std::optional<size_t> place_;  // Of the subject in hand.
  bool examined_ = false;
  // By subgraph.
  std::map<int, Event> wholes_;
  std::map<int, std::shared_ptr<const Whole>> jobs_;
  ModelEvents plan_;
};

}  // namespace

ModelEvents model_events(const BenchOptions& options, const std::vector<SubjectChoice>& subjects) {
  Planner planner(options, subjects.size());
  for (size_t place = 0; place < subjects.size(); ++place) {
    if (subjects[place].spec.kind != SubjectKind::plugin)
      planner.examine_on(subjects[place], place);
  }
  if (!planner.examined())
    planner.examine_on(choose_subject({.subject = "builtin"}, subjects.front().worker.stop),
                       std::nullopt);
  return planner.finish();
}

}  // namespace opvet
