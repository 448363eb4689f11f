#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oracle/profile.h"
#include "subjects/subject_spec.h"
#include "worker/worker_executor.h"

namespace opvet {

// The subject and profile flags as the user gave them. Empty means not given.
struct SubjectFlags {
  std::string subject;
  std::string settings_file;
  std::string external_delegate_path;
  std::string external_delegate_options;
  std::string plugin;
  std::string plugin_dir;
  std::string dispatch_dir;
  std::string npu_options;
  std::string runtime;
  std::optional<int> threads;
  bool fresh_delegate = false;
  WorkerSettings worker;

  std::string precision;
  bool allow_fp16 = false;
  std::string rounding;
  std::vector<std::string> traits;

  bool names_a_subject() const {
    return !subject.empty() || !settings_file.empty() || !external_delegate_path.empty() ||
           !plugin.empty();
  }
};

// What those flags come to, with every default filled in.
struct SubjectChoice {
  SubjectSpec spec;
  WorkerSettings worker;
  Profile profile;

  bool on_cpu() const { return spec.kind <= SubjectKind::reference; }
};

// The names that --subject takes, the default first.
std::vector<std::string> subject_names();

// Throws Error for flags that conflict or do not parse. For a local `gpu`, adds the software Vulkan
// driver to this process's environment, so call it before starting threads. A plug-in is opened
// for a moment, to learn its profile; `stop` interrupts that.
SubjectChoice choose_subject(const SubjectFlags& flags, const std::atomic<bool>* stop = nullptr);

// "gpu (WebGPU on SwiftShader), LiteRT 2.5.1". Not yet printable.
std::string describe(const SubjectInfo& info);

}  // namespace opvet
