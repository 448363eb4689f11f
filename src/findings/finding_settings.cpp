#include "findings/finding_settings.h"

#include <fmt/core.h>

#include "check/installation.h"
#include "check/results_header.h"
#include "worker/worker_executor.h"

namespace opvet {

FindingSettings finding_settings(const SubjectChoice& subject, const SubjectInfo& info,
                                 std::string out, std::string rerun_command) {
  const auto make_executor = [spec = subject.spec, worker = subject.worker](double timeout) {
    WorkerSettings settings = worker;
    settings.timeout_seconds = timeout;
    return make_worker_executor(spec, settings);
  };
  return {.out = std::move(out),
          .subject = subject.spec,
          .profile = subject.profile,
          .subject_text =
              fmt::format("{}, judged as {} with {} rounding", describe(info),
                          name_of(subject.profile.precision), name_of(subject.profile.rounding)),
          .rerun_command = std::move(rerun_command),
          .make_executor = make_executor,
          .timeout_seconds = subject.worker.timeout_seconds};
}

}  // namespace opvet
