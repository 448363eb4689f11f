#pragma once

#include <memory>
#include <optional>
#include <span>
#include <stdexcept>

#include "subjects/job.h"
#include "subjects/subject_spec.h"

namespace opvet {

// A call into the runtime or the subject returned an error status.
class StepFailed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The runtime has no way to do what was asked, whatever the subject.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Memory of the caller's, aligned to 64 bytes and readable for 16 bytes past its end.
struct TensorMemory {
  ElementType type;
  Shape shape;
  std::span<uint8_t> bytes;
};

// One model on one subject. Destroying it releases it. Calls throw StepFailed or Unsupported.
class LoadedModel {
 public:
  virtual ~LoadedModel() = default;

  // How many nodes the subject holds. Preparing after a resize can change it.
  virtual int delegated_nodes() const = 0;

  // As in Outcome.
  virtual std::vector<int32_t> partitions() const { return {}; }

  virtual void resize(int input, const Shape& shape) = 0;

  // Needed before the first `bind`, and after a resize.
  virtual void prepare() = 0;

  virtual void read_output_shapes(std::span<Shape> shapes) = 0;
  // Nothing if the subject rewrote the model, so that its tensors have other numbers.
  virtual std::optional<Shape> shape_of(TensorId tensor) const = 0;

  // The memory must stay until the next `bind`, a resize, or the model's release.
  virtual void bind(std::span<const TensorMemory> inputs,
                    std::span<const TensorMemory> outputs) = 0;

  virtual void run() = 0;

  // Returns once the last run has ended and, but for the case below, its outputs are in the bound
  // memory.
  virtual void sync() = 0;

  // A model that was compiled to be timed may keep transfers out of its runs. Then `bind` uploads
  // the inputs, and the outputs reach the bound memory only with `download`.
  virtual bool computes_in_own_memory() const { return false; }
  virtual void download() {}

  // After `sync`: how long the last run took by the device's own clock, if it has one.
  virtual std::optional<int64_t> device_nanoseconds() { return std::nullopt; }
};

struct ModelSource {
  std::span<const uint8_t> file;  // Must outlive the model.
  int node_count = 0;             // Later nodes are not counted as the subject's.
  int output_count = 0;
  int threads = 0;  // 0 leaves the subject's own setting.
  // What a plug-in takes in place of the file, and where it finds the shapes after a resize. These
  // too must outlive the model.
  const Call* call = nullptr;
  std::span<const DataSet> data_sets;
  bool timed = false;
  bool may_fall_back = false;
};

// What the runtime does with its own kernels for the nodes that the subject takes.
enum class OwnKernels : uint8_t {
  kNone,  // There is no runtime.
  kAreTheSubject,
  kLookedUp,       // They must exist, no more.
  kPrepared,       // They work out the shapes whenever the model is prepared.
  kPreparedFirst,  // They are prepared before the subject sees the model, and no shape may be
                   // dynamic.
};

// A back end on a runtime. It must outlive its models.
class Subject {
 public:
  virtual ~Subject() = default;

  virtual const SubjectInfo& info() const = 0;
  virtual OwnKernels own_kernels() const = 0;

  // Loads a model and offers it to the subject. Throws StepFailed.
  virtual std::unique_ptr<LoadedModel> compile(const ModelSource& source) = 0;
};

// Throws Error unless the subject opens and proves to be the one that was asked for.
std::unique_ptr<Subject> open_subject(const SubjectSpec& spec);

// The runtime of `spec` alone, treating its own kernels as it would beside such a subject. What
// fails here too is not the subject's fault. It touches no device.
std::unique_ptr<Subject> open_stand_in(const SubjectSpec& spec, OwnKernels own_kernels);

}  // namespace opvet
