#include "bench/contender.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "check/confirmation.h"
#include "report/escape.h"

namespace opvet {

Contender::Contender(SubjectChoice choice, const Suite& suite, std::string recover,
                     std::atomic<bool>& stop)
    : choice_(std::move(choice)),
      settings_{.profile = choice_.profile, .recover = std::move(recover), .may_give_up = false},
      state_(suite, settings_, *this, stop) {
  WorkerSettings worker = choice_.worker;
  worker.stop = &stop;
  worker.recycle_growth = uint64_t{1} << 60;  // A new worker would not have the timed model.
  executor_ = make_worker_executor(choice_.spec, worker);
  info_ = executor_->info();
}

std::string Contender::emulated() const {
  if (choice_.worker.launcher.find("qemu") != std::string::npos) return "qemu";
  const std::string device = info_.backend + " " + info_.adapter;
  for (const char* name : {"SwiftShader", "llvmpipe", "lavapipe", "softpipe", "PoCL"}) {
    if (strcasestr(device.c_str(), name) != nullptr) return name;
  }
  for (const auto& [key, value] : choice_.spec.options) {
    if (key.starts_with("intel_openvino.") && key.ends_with(".graph_backend") && value == "0") {
      return "OpenVINO's CPU device";
    }
  }
  return info_.emulated ? "software" : "";
}

Outcome Contender::run(const Job& job) {
  try {
    executor_->submit(job);
    return take_unless_stopping(state_, *executor_);
  } catch (...) {
    executor_->reset();  // Or it would keep the job's address.
    throw;
  }
}

void Contender::close() {
  executor_->reset();
  for (const std::string& incident : executor_->take_incidents()) state_.record_incident(incident);
}

Result Contender::confirm(const Trial& trial, Result failure) {
  if (is_death(failure.verdict)) state_.suspect(failure.line);
  return confirm_failure(state_, *executor_, trial, std::move(failure));
}

void Contender::on_notice(const std::string& text) {
  fmt::print(stderr, "opvet: {}\n", printable(text));
}

void give_labels(Contenders& contenders) {
  std::map<std::string, int> uses;
  for (Contender& contender : contenders) {
    const SubjectSpec& spec = contender.choice().spec;
    std::string& label = contender.label;
    label = contender.info().name;
    if (spec.threads != 1) label += fmt::format("/{}t", spec.threads);
    if (const int use = ++uses[label]; use > 1) label += fmt::format("#{}", use);
  }
}

}  // namespace opvet
