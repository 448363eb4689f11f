#include "findings/reproducer.h"

#include <fmt/format.h>

#include "check/graph_judge.h"
#include "check/outcome_judge.h"
#include "check/workload.h"
#include "findings/bug_report.h"
#include "graph/error.h"
#include "graph/npy_writer.h"
#include "report/escape.h"
#include "report/finding_file.h"

namespace opvet {
namespace {

size_t failing_invocation(const Job& job, const Result& result, const Outcome* outcome) {
  if (result.worst) return result.worst->invocation - 1;
  const size_t last = job.invocations.size() - 1;
  if (outcome == nullptr) return last;
  if (outcome->status > Outcome::kDeclined) return std::min(outcome->invocations.size(), last);
  for (size_t i = 0; i < outcome->invocations.size(); ++i) {
    if (!misbehaviour(outcome->invocations[i], job.data_sets[job.invocations[i]]).empty()) return i;
  }
  return 0;
}

std::vector<Allowed> allowed_outputs(const Reproducer& reproducer, const Profile& profile) {
  std::vector<Allowed> outputs;
  if (!reproducer.judged) return outputs;
  for (const Operand& estimates :
       estimate_outputs(reproducer.graph, reproducer.inputs.back(), {profile})) {
    outputs.emplace_back(estimates);
  }
  return outputs;
}

ErrorPattern worst_pattern(const Reproducer& reproducer, const std::vector<Allowed>& allowed) {
  ErrorPattern worst;
  for (size_t i = 0; i < std::min(allowed.size(), reproducer.actual.size()); ++i) {
    const Tensor& tensor = reproducer.graph.tensors[reproducer.graph.outputs[i]];
    ErrorPattern pattern =
        pattern_of(tensor, allowed[i], reproducer.actual[i].bytes,
                   i < reproducer.earlier.size() ? reproducer.earlier[i].bytes : Bytes());
    if (pattern.wrong > worst.wrong) worst = std::move(pattern);
  }
  return worst;
}

void add_model(NamedFiles& files, const Reproducer& reproducer, const std::string& prefix) {
  const auto add = [&](std::string_view name, const Bytes& model) {
    if (model.empty()) return;
    files.emplace_back(prefix + std::string(name), std::string(model.begin(), model.end()));
  };
  add("model.tflite", reproducer.model);
  add("companion.tflite", reproducer.companion);
  const Graph& graph = reproducer.graph;
  for (size_t run = 0; run < reproducer.inputs.size(); ++run) {
    const bool last = run + 1 == reproducer.inputs.size();
    for (size_t i = 0; i < reproducer.inputs[run].size(); ++i) {
      const Buffer& input = reproducer.inputs[run][i];
      files.emplace_back(
          fmt::format("{}{}input_{}.npy", prefix, last ? "" : fmt::format("run{}_", run + 1), i),
          to_npy(graph.tensors[graph.inputs[i]].type, input.shape, input.bytes));
    }
  }
}

}  // namespace

Reproducer reproducer_of(const Case& test_case, const Profile& profile, const Result& result,
                         const Outcome* outcome) {
  Workload workload(test_case, profile.precision != Precision::fp32, false);
  Job& job = workload.job;
  const size_t failing = failing_invocation(job, result, outcome);
  Reproducer reproducer{.graph = workload.graph_for(job.invocations[failing]),
                        .model = std::move(job.model),
                        .companion = std::move(job.companion),
                        .threads = job.threads};
  for (size_t i = 0; i <= failing; ++i) {
    reproducer.inputs.push_back(job.data_sets[job.invocations[i]].inputs);
  }
  if (outcome != nullptr && failing < outcome->invocations.size()) {
    reproducer.actual = outcome->invocations[failing].outputs;
    if (failing > 0) reproducer.earlier = outcome->invocations[failing - 1].outputs;
  }
  return reproducer;
}

ErrorPattern pattern_of(const Reproducer& reproducer, const Profile& profile) {
  return worst_pattern(reproducer, allowed_outputs(reproducer, profile));
}

void write_finding(Finding& finding, const Reproducer& reproducer,
                   const FindingSettings& settings) {
  NamedFiles files;
  add_model(files, reproducer, "");
  for (size_t i = 0; i < reproducer.before.size(); ++i) {
    add_model(files, reproducer.before[i], fmt::format("before{}_", i + 1));
  }
  const Graph& graph = reproducer.graph;
  const std::vector<Allowed> allowed = allowed_outputs(reproducer, settings.profile);
  for (size_t i = 0; i < graph.outputs.size(); ++i) {
    const Tensor& tensor = graph.tensors[graph.outputs[i]];
    const auto add = [&](std::string_view kind, std::string contents) {
      files.emplace_back(fmt::format("{}_{}.npy", kind, i), std::move(contents));
    };
    if (i < allowed.size()) {
      add("expected", to_npy(tensor.shape, allowed[i].values));
      add("bound", to_npy(tensor.shape, allowed[i].bounds));
    }
    if (i >= reproducer.actual.size()) continue;
    // One of the wrong shape comes back without its elements.
    const Buffer& actual = reproducer.actual[i];
    if (actual.bytes.size() == byte_size(tensor.type, element_count(actual.shape))) {
      add("actual", to_npy(tensor.type, actual.shape, actual.bytes));
    }
  }

  if (finding.error_map.rows == 0) {
    ErrorPattern pattern = worst_pattern(reproducer, allowed);
    if (!(pattern.place + pattern.look).empty()) finding.details.push_back(describe(pattern));
    finding.error_map = std::move(pattern.map);
  }
  finding.input_elements = 0;
  for (const Buffer& input : reproducer.inputs.back()) {
    finding.input_elements += element_count(input.shape);
  }
  finding.name = free_finding_name(settings.out, finding.name);
  if (!finding.sequence.empty()) {
    files.emplace_back("cases.txt", fmt::format("{}\n{}\n", fmt::join(finding.sequence, "\n"),
                                                finding.smallest.line));
    finding.rerun =
        fmt::format("{} --jobs 1 --cases {}", settings.rerun_command,
                    shell_quoted(finding_folder(settings.out, finding.name) + "/cases.txt"));
  }
  if (!reproducer.model.empty()) files.emplace_back("replay.py", replay_script());
  files.emplace_back("report.md", bug_report(finding, reproducer, settings));
  write_finding_folder(settings.out, finding, files);
}

}  // namespace opvet
