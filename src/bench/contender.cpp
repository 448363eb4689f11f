#include "bench/contender.h"

#include <fmt/core.h>

#include <cstring>
#include <map>

namespace opvet {
namespace {

// A new worker would not have the timed model.
SubjectChoice never_recycled(SubjectChoice choice) {
  choice.worker.recycle_growth = uint64_t{1} << 60;
  return choice;
}

}  // namespace

Contender::Contender(SubjectChoice subject_choice, std::string recover)
    : choice(never_recycled(std::move(subject_choice))),
      backend(choice, std::move(recover)),
      info(backend.info()) {}

std::string Contender::emulated() const {
  if (choice.worker.launcher.find("qemu") != std::string::npos) return "qemu";
  const std::string device = info.backend + " " + info.adapter;
  for (const char* name : {"SwiftShader", "llvmpipe", "lavapipe", "softpipe", "PoCL"}) {
    if (strcasestr(device.c_str(), name) != nullptr) return name;
  }
  for (const auto& [key, value] : choice.spec.options) {
    if (key.starts_with("intel_openvino.") && key.ends_with(".graph_backend") && value == "0") {
      return "OpenVINO's CPU device";
    }
  }
  return info.emulated ? "software" : "";
}

void Contender::close() {
  backend.close();
  const std::vector<std::string> incidents = backend.take_incidents();
  if (first_incident.empty() && !incidents.empty()) first_incident = incidents.front();
}

void give_labels(Contenders& contenders) {
  std::map<std::string, int> uses;
  for (Contender& contender : contenders) {
    const SubjectSpec& spec = contender.choice.spec;
    std::string& label = contender.label;
    label = contender.info.name;
    if (spec.threads != 1) label += fmt::format("/{}t", spec.threads);
    if (const int use = ++uses[label]; use > 1) label += fmt::format("#{}", use);
  }
}

}  // namespace opvet
