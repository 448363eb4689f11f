#include "model/node_visit.h"

#include <algorithm>

#include "cases/layer_line.h"
#include "check/outcome_judge.h"
#include "graph/error.h"
#include "model/exact_run.h"
#include "model/helper_verdicts.h"
#include "model/node_shapes.h"
#include "model/piece_run.h"
#include "ops/core/operator.h"
#include "report/failure_text.h"

namespace opvet {
namespace {

// The worst case of a long fp16 sum exceeds the sum. A result this far off is never a pass.
constexpr double kLargestPassingError = 0.1;

using Values = std::vector<Bytes>;

bool ran(const Outcome& outcome) { return outcome.status == Outcome::kRan; }

bool has_values(const Job& job, const Outcome& outcome) {
  return ran(outcome) && std::ranges::all_of(outcome.invocations, [&](const Invocation& each) {
           return misbehaviour(each, job.data_sets.front()).empty();
         });
}

Values values_of(Invocation invocation) {
  Values values;
  for (Buffer& output : invocation.outputs) values.push_back(std::move(output.bytes));
  return values;
}

// One node, with the helpers that unpack its constants.
class Visit {
 public:
  Visit(Walk& walk, size_t node, NodeVerdict& verdict)
      : walk_(walk),
        rig_(walk.rig),
        specimen_(walk.specimen),
        node_(node),
        verdict_(verdict),
        result_(verdict.result),
        piece_(specimen_.cut({&node, 1})) {}

  void run() {
    const ShapeInference shapes = infer_shapes(specimen_, piece_);
    obstacle_ = shapes.obstacle ? shapes.obstacle : why_not_judged(piece_.graph);
    note_facts();
    make_job();
    if (obstacle_) run_on_builtin();
    const bool misfit = walk_.resized && shapes.rejects_resized_operand;
    require(!misfit || reference_, "the inputs' shapes do not fit node {} of subgraph {}, {}: {}",
            node_, specimen_.number(), operator_name(own_node()), obstacle_.value_or(""));
    run_on_subject();
    if (!obstacle_ && !reference_) compute_reference();
    if (!verdict_.taken) {
      follow_fallback();
    } else if (obstacle_) {
      compare_with_builtin();
    } else {
      judge();
    }
    if (result_.verdict == Verdict::hang) walk_.hanging.insert(operator_name(own_node()));
    const bool helper_at_fault = judge_helpers(walk_, piece_, verdict_, outcome_, !obstacle_);
    if (helper_at_fault)
      result_ = {.note = "it was judged with its constants unpacked by the oracle"};
    pass_on(helper_at_fault || is_failure(result_.verdict));
  }

 private:
  const Node& own_node() const { return piece_.graph.nodes.back(); }

  void note_facts() {
    const Graph& graph = piece_.graph;
    if (!obstacle_) verdict_.layer = LayerLines(graph).line_of(graph.nodes.size() - 1).line;
    verdict_.work =
        cost_of(obstacle_ ? Operator{} : *operator_with_code(own_node().code), {graph, own_node()});
    for (const Tensor& tensor : graph.tensors) {
      if (!tensor.data.empty() && tensor.type == ElementType::f32)
        note_magnitude(tensor, tensor.data);
    }
  }

  void note_magnitude(const Tensor& tensor, const Bytes& bytes) {
    const Magnitude magnitude = magnitude_of(tensor, bytes);
    verdict_.magnitude.largest = std::max(verdict_.magnitude.largest, magnitude.largest);
    verdict_.magnitude.all_finite &= magnitude.all_finite;
  }

  // The second invocation is on what the nodes before it gave, and shows how error grows.
  void make_job() {
    job_ = job_of(piece_.graph, specimen_.model().subgraphs);
    const auto has_drifted = [&](TensorId id) { return walk_.drifted.contains(id); };
    if (std::ranges::none_of(piece_.inputs, has_drifted) ||
        std::ranges::count(piece_.graph.tensors, Role::variable, &Tensor::role) != 0) {
      return;
    }
    DataSet drifted{.output_shapes = job_.data_sets[0].output_shapes};
    for (size_t i = 0; i < piece_.inputs.size(); ++i) {
      const Buffer& exact = job_.data_sets[0].inputs[i];
      const TensorId id = piece_.inputs[i];
      drifted.inputs.push_back({exact.shape, has_drifted(id) ? walk_.drifted.at(id) : exact.bytes});
    }
    job_.data_sets.push_back(std::move(drifted));
    job_.invocations = {0, 1};
  }

  void compute_reference() {
    try {
      reference_ = exact_outputs(piece_.graph);
      verdict_.reference = Reference::oracle;
    } catch (const Error& error) {
      obstacle_ = error.what();
    }
  }

  void adopt(const Invocation& invocation, Reference source) {
    for (size_t i = 0; i < invocation.outputs.size(); ++i) {
      set_output_shape(specimen_, piece_, i, invocation.outputs[i].shape,
                       specimen_.tensor(piece_.outputs[i]).shape_from_data);
    }
    reference_ = values_of(invocation);
    verdict_.reference = source;
  }

  const Outcome& run_on_builtin() {
    if (builtin_) return *builtin_;
    builtin_ = obstacle_ ? rig_.builtin.run_for_any_shapes(job_) : rig_.builtin.run(job_);
    if (obstacle_ && has_values(job_, *builtin_))
      adopt(builtin_->invocations[0], Reference::builtin);
    return *builtin_;
  }

  void run_on_subject() {
    const bool surveyed = !walk_.survey.partitions.empty();
    if (surveyed && !verdict_.taken) return;
    if (walk_.hanging.contains(operator_name(own_node()))) {
      verdict_.taken = true;
      outcome_ = {.status = Outcome::kDeclined, .message = "an earlier node of this operator hung"};
      return;
    }
    const auto meanwhile = [&] {
      if (!obstacle_) compute_reference();
    };
    outcome_ = obstacle_ && !reference_ ? rig_.subject.run_for_any_shapes(job_)
                                        : rig_.subject.run(job_, meanwhile);
    // It may take the node and leave its helpers to the runtime.
    if (outcome_.status == Outcome::kDeclined && outcome_.delegated_nodes != 0) {
      job_.may_fall_back = true;
      Outcome partly = rig_.subject.run(job_);
      if (!partly.partitions.empty() && partly.partitions.back() != kFallsBack)
        outcome_ = std::move(partly);
    }
    verdict_.taken |= outcome_.status != Outcome::kDeclined;
  }

  // The invocation on drifted values is not the oracle's to judge.
  Result judge_first(Outcome& outcome, const Profile& profile) const {
    std::optional<Invocation> second;
    if (outcome.invocations.size() == 2) {
      second = std::move(outcome.invocations.back());
      outcome.invocations.pop_back();
    }
    Result result = judge_piece(piece_.graph, job_, outcome, profile);
    if (second) outcome.invocations.push_back(std::move(*second));
    return result;
  }

  // False if there is nothing to judge: the subject declines, or the data is at fault.
  bool subject_answers() {
    if (outcome_.status == Outcome::kDeclined) {
      leave_unchecked(result_, "it was not run alone: " + outcome_.message);
      return false;
    }
    if (ran(outcome_) || run_on_builtin().status != Outcome::kDeclined ||
        !builtin_->step.starts_with("invoke")) {
      return true;
    }
    leave_unchecked(result_,
                    "the builtin kernel fails on these values too; give real ones with --input");
    return false;
  }

  void judge() {
    if (!subject_answers()) return;
    result_ = rig_.subject.confirm(judge_first(outcome_, rig_.profile()), [&] {
      Outcome again = rig_.subject.run(job_);
      return judge_first(again, rig_.profile());
    });
    if (!has_values(job_, outcome_)) return;
    const double error = measure(outcome_).error;
    size_t elements = 0;
    for (const TensorId id : piece_.outputs) elements += specimen_.tensor(id).size();
    if (result_.worst && !verdict_.magnitude.all_finite) {
      leave_unchecked(result_, "back ends may differ on the infinity or NaN among its operands");
    } else if (result_.verdict != Verdict::pass) {
      return;
    } else if (elements != 0 && result_.open_elements >= elements) {
      leave_unchecked(result_, "on these values every element may overflow, or is not defined");
    } else if (error > kLargestPassingError) {
      leave_unchecked(result_,
                      fmt::format("it is off by {:.2g}, which its worst-case bound allows", error));
    }
  }

  Result compare(const Outcome& outcome) {
    Result result = result_of(job_, outcome);
    if (!ran(outcome)) return result;
    result.reason = misbehaviour(outcome.invocations[0], job_.data_sets[0]);
    if (result.reason.empty() && verdict_.reference == Reference::builtin) {
      const Deviation apart = distance(outcome.invocations[0]);
      if (apart.error > rig_.usual_max_error(is_quantized(piece_.graph)) ||
          (apart.new_non_finite != 0 && !rig_.computes_in_half())) {
        result.reason = "against the builtin kernel, " + describe(apart);
      }
    }
    if (!result.reason.empty()) result.verdict = Verdict::wrong;
    return result;
  }

  bool builtin_repeats_itself() {
    rig_.builtin.close();
    return rig_.builtin.run(job_).invocations == builtin_->invocations;
  }

  void compare_with_builtin() {
    run_on_builtin();
    if (!subject_answers()) return;
    if (!reference_ && has_values(job_, outcome_))
      adopt(outcome_.invocations[0], Reference::subject);
    result_ =
        rig_.subject.confirm(compare(outcome_), [&] { return compare(rig_.subject.run(job_)); });
    if (has_values(job_, outcome_)) measure(outcome_);
    const bool compared = verdict_.reference == Reference::builtin;
    if (result_.verdict == Verdict::pass) {
      leave_unchecked(result_, compared
                                   ? "it agrees with the builtin kernel"
                                   : "it ran, and there is no builtin kernel to compare it with");
    } else if (compared && ran(outcome_) && !builtin_repeats_itself()) {
      leave_unchecked(result_, "its result is random");
    }
    result_.note = "the oracle does not cover it: " + *obstacle_;
  }

  void follow_fallback() {
    result_ = {.verdict = Verdict::declined,
               .reason = walk_.limits.probable(piece_.graph, job_, verdict_.layer)};
    if (!has_values(job_, run_on_builtin())) {
      result_.note = "the runtime does not run it either";
      return;
    }
    if (!obstacle_ && verdict_.magnitude.all_finite) {
      const Result fallback = judge_first(*builtin_, {});
      verdict_.fallback_is_off = is_failure(fallback.verdict);
      if (verdict_.fallback_is_off)
        result_.note = "the kernel that it falls back on is " + headline(fallback);
    }
    measure(*builtin_);
  }

  Deviation distance(const Invocation& invocation) const {
    Deviation worst;
    for (size_t i = 0; i < piece_.outputs.size(); ++i) {
      worst +=
          specimen_.deviation(piece_.outputs[i], invocation.outputs[i].bytes, (*reference_)[i]);
    }
    return worst;
  }

  Deviation measure(Outcome& outcome) {
    const Deviation alone = distance(outcome.invocations.front());
    verdict_.error = alone.error;
    verdict_.drift = outcome.invocations.size() == 1 ? alone : distance(outcome.invocations.back());
    last_ = &outcome.invocations.back();
    return alone;
  }

  // After a fault the next nodes start afresh, so that drift is what rounding explains.
  void pass_on(bool after_fault) {
    const bool drifts = last_ != nullptr && !after_fault;
    for (size_t i = 0; i < piece_.outputs.size(); ++i) {
      const TensorId id = piece_.outputs[i];
      const Bytes value = reference_ ? std::move((*reference_)[i]) : walk_.seeded(id);
      specimen_.set_value(id, value);
      note_magnitude(specimen_.tensor(id), value);
      if (!drifts || last_->outputs[i].bytes == value) continue;
      walk_.verdicts.drift[id] = verdict_.drift->error;
      if (!specimen_.readers_of(id).empty()) walk_.drifted[id] = std::move(last_->outputs[i].bytes);
    }
  }

  Walk& walk_;
  Rig& rig_;
  Specimen& specimen_;
  size_t node_;
  NodeVerdict& verdict_;
  Result& result_;
  Piece piece_;
  std::optional<std::string> obstacle_;  // Why the oracle cannot judge it.
  Job job_;
  Outcome outcome_;
  std::optional<Outcome> builtin_;
  std::optional<Values> reference_;
  Invocation* last_ = nullptr;  // Of whichever runs it in the model, if it gave values.
};

}  // namespace

void visit_node(Walk& walk, size_t node, NodeVerdict& verdict) { Visit(walk, node, verdict).run(); }

}  // namespace opvet
