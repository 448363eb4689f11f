#include "model/whole_run.h"

#include <fmt/format.h>

#include <algorithm>

#include "check/outcome_judge.h"
#include "model/original_job.h"
#include "model/piece_run.h"
#include "model/piece_search.h"
#include "report/text_table.h"

namespace opvet {
namespace {

// A run may be this many times as far off as the chain of its nodes, each within its bound.
constexpr double kDriftMargin = 4;
constexpr int kSearchTrials = 300;
// Enough to bisect from both ends. A hang costs the time limit, and rounding adds up over long runs
// of nodes, so that trials stay large.
constexpr int kCostlyTrials = 20;

// With such a limit, an output of zeros would pass.
bool is_meaningless(const OutputVerdict& output) { return output.max_error >= 1; }

Deviation worst_of(const WholeVerdict& whole) {
  Deviation worst;
  for (const OutputVerdict& output : whole.outputs) worst += output.deviation;
  return worst;
}

}  // namespace

WholeRun::WholeRun(Rig& rig, const Specimen& specimen, std::string path, SubgraphVerdicts& verdicts)
    : rig_(rig), specimen_(specimen), path_(std::move(path)), verdicts_(verdicts) {
  for (const TensorId id : specimen.graph().outputs) {
    const Tensor& output = specimen.tensor(id);
    if (output.role == Role::computed && is_computable(output.type) &&
        std::ranges::count(outputs_, id) == 0) {
      outputs_.push_back(id);
    }
  }
  original_ = run_original(rig.subject, outputs_);
  if (original_) {
    survey_.partitions = original_->outcome.partitions;
    if (rig.subject.is_wedged()) verdicts.whole = {result_of(original_->job, original_->outcome)};
  }
  rig.subject.require_not_wedged();
  tap_builtin();
}

void WholeRun::tap_builtin() {
  std::vector<TensorId> taps;
  for (size_t node = 0; node < specimen_.graph().nodes.size(); ++node) {
    if (specimen_.can_run_alone(node)) continue;
    for (const TensorId id : specimen_.graph().nodes[node].outputs) {
      if (is_computable(specimen_.tensor(id).type)) taps.push_back(id);
    }
  }
  std::optional<Run> run = run_original(rig_.builtin, taps);
  if (!run || run->outcome.status != Outcome::kRan) return;
  Invocation& last = run->outcome.invocations.back();
  if (!misbehaviour(last, run->job.data_sets.front()).empty()) return;
  for (size_t i = 0; i < taps.size(); ++i) survey_.tapped[taps[i]] = std::move(last.outputs[i]);
}

std::optional<WholeRun::Run> WholeRun::run_original(Backend& backend,
                                                    const std::vector<TensorId>& outputs) const {
  std::optional<Job> job = original_job(path_, specimen_, outputs);
  if (!job) return std::nullopt;
  backend.begin_case(specimen_.case_of_whole());
  Outcome outcome = backend.run_for_any_shapes(*job);
  job->model = Bytes();
  return Run{std::move(*job), std::move(outcome), outputs};
}

WholeRun::Run WholeRun::run_piece(Backend& backend, const NodeSet& nodes) const {
  const Piece piece = specimen_.cut(nodes);
  Run run{piece_job(specimen_, piece), {}, piece.outputs};
  backend.begin_case(nodes == runnable_ ? specimen_.case_of_whole()
                                        : specimen_.case_of_piece(nodes));
  run.outcome = backend.run(run.job);
  run.job.model = Bytes();
  return run;
}

WholeRun::Run WholeRun::run_whole(Backend& backend) const {
  std::optional<Run> run = original_ ? run_original(backend, outputs_) : std::nullopt;
  return run ? std::move(*run) : run_piece(backend, runnable_);
}

// The file is of no use if the runtime cannot run it, or the reference has gaps.
void WholeRun::choose_form() {
  bool gaps = false;
  for (size_t node = 0; node < verdicts_.nodes.size(); ++node) {
    if (specimen_.is_helper(node)) continue;
    const NodeVerdict& alone = verdicts_.nodes[node];
    gaps |= alone.reference == Reference::seeded;
    if (specimen_.can_run_alone(node) && alone.reference != Reference::seeded) {
      runnable_.push_back(node);
    } else {
      ++left_out_;
    }
  }
  if (!original_) return;
  const Outcome::Status status = original_->outcome.status;
  const auto runtime_runs_it = [&] {
    return run_whole(rig_.builtin).outcome.status == Outcome::kRan;
  };
  const bool usable = status == Outcome::kRan ? !gaps : runtime_runs_it();
  if (usable) {
    left_out_ = 0;
  } else {
    original_.reset();
  }
}

// What half precision does to a float model is the very thing to report.
bool WholeRun::allows_for_drift(const Rig& rig) const {
  return !rig.max_error && (!rig_.computes_in_half() || specimen_.is_quantized());
}

double WholeRun::max_error(const Rig& rig, TensorId id) const {
  if (rig.max_error) return *rig.max_error;
  const double usual = rig.usual_max_error(specimen_.is_quantized());
  return allows_for_drift(rig) ? std::max(usual, kDriftMargin * verdicts_.drift[id]) : usual;
}

WholeVerdict WholeRun::assess(const Rig& rig, const Run& run) const {
  WholeVerdict whole{result_of(run.job, run.outcome)};
  if (run.outcome.status != Outcome::kRan) return whole;
  DataSet expected;
  for (const TensorId id : run.outputs)
    expected.output_shapes.push_back(specimen_.tensor(id).shape);
  const Invocation& last = run.outcome.invocations.back();
  std::string& fault = whole.result.reason;
  fault = misbehaviour(last, run.job.data_sets.front());
  if (fault.empty()) fault = misbehaviour(last, expected);
  const size_t comparable = fault.empty() ? run.outputs.size() : 0;
  for (size_t i = 0; i < comparable; ++i) {
    const TensorId id = run.outputs[i];
    const Deviation apart = specimen_.deviation(id, last.outputs[i].bytes, specimen_.value(id));
    const double limit = max_error(rig, id);
    whole.outputs.push_back({id, apart, limit});
    if (apart.new_non_finite != 0) {
      fault = fmt::format("output {} has new NaNs or infinities, {} of {}", i, apart.new_non_finite,
                          specimen_.tensor(id).size());
    } else if (apart.error > limit && fault.empty()) {
      fault = fmt::format("output {} is off by {:.2g}, above the limit of {:.2g}", i, apart.error,
                          limit);
    }
  }
  if (!fault.empty()) whole.result.verdict = Verdict::wrong;
  return whole;
}

// False unless some node or piece has failed already.
bool WholeRun::blame_parts(WholeVerdict& whole) const {
  std::vector<std::pair<size_t, const Result*>> failures;
  for (size_t node = 0; node < verdicts_.nodes.size(); ++node) {
    const Result& alone = verdicts_.nodes[node].result;
    if (is_failure(alone.verdict)) failures.emplace_back(node, &alone);
  }
  for (const PieceVerdict& piece : verdicts_.pieces)
    failures.emplace_back(piece.nodes.front(), &piece.result);
  if (failures.empty()) return false;
  const auto is_imprecise = [](const auto& failure) {
    return failure.second->verdict == Verdict::imprecise;
  };
  const bool imprecise = std::ranges::all_of(failures, is_imprecise);
  if (imprecise && whole.result.verdict == Verdict::wrong)
    whole.result.verdict = Verdict::imprecise;
  whole.cause = imprecise ? WholeVerdict::kPrecision : WholeVerdict::kDefect;
  whole.result.reason +=
      fmt::format("; the first fault is at node {}", std::ranges::min(failures).first);
  return true;
}

void WholeRun::retry_in_fp32(Rig& rerun, WholeVerdict& whole) {
  const WholeVerdict in_fp32 = assess(rerun, run_whole(rerun.subject));
  if (!in_fp32.outputs.empty()) whole.in_fp32 = worst_of(in_fp32);
  if (is_failure(in_fp32.result.verdict)) {
    whole.result.reason += "; it fails in fp32 too, so the cause is a defect";
    search(rerun, whole);
  } else {
    whole.cause = WholeVerdict::kPrecision;
  }
}

void WholeRun::explain(WholeVerdict& whole) {
  whole.cause = WholeVerdict::kDefect;
  const bool of_values = !whole.outputs.empty();
  if (of_values && rig_.can_ask_for_fp32()) {
    rig_.in_fp32([&](Rig& rerun) { retry_in_fp32(rerun, whole); });
    if (whole.cause == WholeVerdict::kDefect) return;
  } else if (of_values) {
    // Nodes that are each within their bounds may add up to as much.
    const bool overflows = std::ranges::any_of(verdicts_.nodes, [](const NodeVerdict& node) {
      return node.drift && node.drift->new_non_finite != 0;
    });
    const auto is_explained = [&](const OutputVerdict& output) {
      const double drift = kDriftMargin * verdicts_.drift[output.tensor];
      return overflows || (output.deviation.new_non_finite == 0 &&
                           output.deviation.error <= std::max(drift, output.max_error));
    };
    if (std::ranges::all_of(whole.outputs, is_explained)) whole.cause = WholeVerdict::kPrecision;
  }
  search(rig_, whole);
  if (whole.cause != WholeVerdict::kPrecision) return;
  whole.result.verdict = Verdict::imprecise;
  whole.result.reason +=
      rig_.can_ask_for_fp32()
          ? "; it passes in fp32, so the cause is precision"
          : "; the nodes' own rounding adds up to as much, so the cause is precision";
}

void WholeRun::search(Rig& rig, WholeVerdict& whole) {
  const auto trial = [&](const NodeSet& nodes) {
    return assess(rig, run_piece(rig.subject, nodes));
  };
  const auto fails = [&](const NodeSet& nodes) { return is_failure(trial(nodes).result.verdict); };
  if (runnable_.empty() || !fails(runnable_)) {
    whole.result.reason += "; no piece fails, so it takes the file's state, metadata or resizing";
    return;
  }
  const int budget =
      whole.result.verdict == Verdict::hang || whole.cause == WholeVerdict::kPrecision
          ? kCostlyTrials
          : kSearchTrials;
  PieceVerdict found{smallest_failing(runnable_, fails, budget), {}, &rig != &rig_};
  const Piece piece = specimen_.cut(found.nodes);
  const auto is_finite = [&](size_t node) { return verdicts_.nodes[node].magnitude.all_finite; };
  if (!why_not_judged(piece.graph) && std::ranges::all_of(found.nodes, is_finite)) {
    const Job job = piece_job(specimen_, piece);
    rig.subject.begin_case(specimen_.case_of_piece(found.nodes));
    found.result = judge_piece(piece.graph, job, rig.subject.run(job), rig.profile());
  }
  if (is_failure(found.result.verdict)) {
    whole.cause = WholeVerdict::kDefect;
  } else {
    const WholeVerdict measured = trial(found.nodes);
    found.result = measured.result;
    for (const OutputVerdict& output : measured.outputs)
      found.max_error = std::max(found.max_error, output.max_error);
    if (!is_failure(found.result.verdict)) {
      found.result = {.verdict = Verdict::unstable,
                      .reason = "it failed in the search, and then passed"};
    } else if (whole.cause == WholeVerdict::kPrecision) {
      found.result.verdict = Verdict::imprecise;
    }
  }
  if (found.in_fp32) found.result.reason += ", in fp32";
  whole.result.reason +=
      fmt::format("; the smallest piece that fails is node{} {}",
                  found.nodes.size() == 1 ? "" : "s", fmt::join(found.nodes, ", "));
  verdicts_.pieces.push_back(std::move(found));
}

// An output's drift is one draw of the model's noise, and may be small by luck. An error that is no
// larger than drift elsewhere in the model fails only with a piece that is outside its bounds.
void WholeRun::acquit_if_noise(WholeVerdict& whole) {
  const Deviation worst = worst_of(whole);
  if (!allows_for_drift(rig_) || whole.outputs.empty() || worst.new_non_finite != 0 ||
      worst.error > kDriftMargin * std::ranges::max(verdicts_.drift) || verdicts_.pieces.empty() ||
      verdicts_.pieces.back().max_error == 0) {
    return;
  }
  verdicts_.pieces.pop_back();
  whole.cause = WholeVerdict::kNone;
  whole.result = {
      .verdict = Verdict::unchecked,
      .reason = describe(worst) +
                ", but the model amplifies rounding as much, and no piece is outside its bounds"};
}

bool WholeRun::any_node(FunctionRef<bool(const NodeVerdict&)> test) const {
  return std::ranges::any_of(verdicts_.nodes, test);
}

// Then the failure is the runtime's, or that of a random operator.
bool WholeRun::builtin_fails_likewise(Verdict verdict) const {
  const auto leans_on_runtime = [](const NodeVerdict& node) {
    return !node.taken || node.reference != Reference::oracle;
  };
  if (rig_.max_error || !any_node(leans_on_runtime)) return false;
  const WholeVerdict builtin = assess(rig_, run_whole(rig_.builtin));
  const auto may_be_off = [](const NodeVerdict& node) {
    return node.fallback_is_off || node.reference == Reference::builtin;
  };
  return builtin.result.verdict == verdict && (builtin.outputs.empty() || any_node(may_be_off));
}

void WholeRun::trace_failure(WholeVerdict& whole) {
  if (blame_parts(whole)) return;
  Result& result = whole.result;
  if (builtin_fails_likewise(result.verdict)) {
    result.verdict = Verdict::unchecked;
    result.reason += "; the builtin kernels alone fail likewise";
    return;
  }
  result =
      rig_.subject.confirm(result, [&] { return assess(rig_, run_whole(rig_.subject)).result; });
  if (result.verdict != Verdict::unstable && !rig_.subject.is_wedged()) explain(whole);
  acquit_if_noise(whole);
}

// Why being within the limit proves nothing. Empty if it does.
std::string WholeRun::doubt_about(const WholeVerdict& passed) const {
  if (!rig_.max_error && std::ranges::any_of(passed.outputs, is_meaningless)) {
    return "rounding alone changes an output beyond recognition; real inputs may do better";
  }
  if (left_out_ != 0) {
    return fmt::format("it is within the limit without the {} that cannot be run",
                       count_of(left_out_, "node"));
  }
  if (any_node([](const NodeVerdict& node) { return node.reference == Reference::subject; })) {
    return "it is within the limit, but for some nodes the reference is the subject itself";
  }
  return "";
}

void WholeRun::judge() {
  choose_form();
  if (!original_ && runnable_.empty()) {
    verdicts_.whole = {{.verdict = Verdict::unchecked, .reason = "none of its nodes can be run"}};
    return;
  }
  WholeVerdict whole = assess(rig_, original_ ? *original_ : run_whole(rig_.subject));
  Result& result = whole.result;
  if (is_failure(result.verdict)) {
    trace_failure(whole);
  } else if (result.verdict == Verdict::pass) {
    result.reason = doubt_about(whole);
    if (!result.reason.empty()) result.verdict = Verdict::unchecked;
  }
  verdicts_.whole = std::move(whole);
}

}  // namespace opvet
