#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "subjects/shared_library.h"
#include "subjects/subject_spec.h"
#include "subjects/tflite_abi.h"

namespace opvet {

// A delegate from the user's library, through the stable or the external ABI, or one that is lent.
class HostedDelegate {
 public:
  // Throws Error unless the library loads and creates a delegate. The runtime must be open already.
  explicit HostedDelegate(const SubjectSpec& spec);

  const std::string& name() const { return name_; }
  const std::string& version() const { return version_; }
  int64_t flags() const { return flags_; }

  // The delegate for one more model. With `fresh_delegate` it lasts only as long as some model
  // holds it. Throws StepFailed.
  std::shared_ptr<tflite::Delegate> acquire();

 private:
  void open_stable(const SubjectSpec& spec);
  void open_external(const SubjectSpec& spec);

  std::optional<SharedLibrary> library_;
  std::string name_;
  std::string version_;
  int64_t flags_ = 0;
  std::function<tflite::Delegate*()> create_;
  void (*destroy_)(tflite::Delegate*) = nullptr;
  std::weak_ptr<tflite::Delegate> current_;
  std::shared_ptr<tflite::Delegate> kept_;
};

}  // namespace opvet
