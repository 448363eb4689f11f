#pragma once

#include <optional>

#include "subjects/counting_delegate.h"
#include "subjects/hosted_delegate.h"

namespace opvet {

// What a model has in common on both runtimes.
class TfliteModel : public LoadedModel {
 public:
  int delegated_nodes() const override {
    return on_own_kernels_ ? counter_.node_count() : counter_.delegated_nodes();
  }
  std::vector<int32_t> partitions() const override {
    return on_own_kernels_ ? std::vector<int32_t>(counter_.node_count()) : counter_.partitions();
  }
  std::optional<Shape> shape_of(TensorId tensor) const override {
    return counter_.shape_of(tensor);
  }
  KernelIdentity first_kernel() const { return counter_.first_kernel(); }

 protected:
  struct Setup {
    ModelSource source;
    bool on_own_kernels;
    bool static_shapes;
    std::shared_ptr<tflite::Delegate> delegate;  // To apply first, if there is one.
  };
  friend class TfliteSubject;

  explicit TfliteModel(const Setup& setup)
      : delegate_(setup.delegate),
        counter_(setup.source.node_count, setup.static_shapes),
        on_own_kernels_(setup.on_own_kernels) {}

  // These outlive the runtime's model, which a derived class holds.
  std::shared_ptr<tflite::Delegate> delegate_;
  CountingDelegate counter_;

 private:
  bool on_own_kernels_;
};

// What a subject has in common on both runtimes.
class TfliteSubject : public Subject {
 public:
  const SubjectInfo& info() const override { return info_; }
  OwnKernels own_kernels() const override { return own_kernels_; }
  std::unique_ptr<LoadedModel> compile(const ModelSource& source) override { return load(source); }

  // Runtimes ignore options that they do not know, so this looks at what runs a one-node model.
  // Throws Error if that is not what was asked for.
  void prove();

  // The delegate of a stable, external or `xnnpack` subject, which must outlive it. Throws Error.
  std::shared_ptr<tflite::Delegate> delegate();

  // Makes a `builtin` subject the stand-in for one with such needs.
  void stand_in_for(OwnKernels own_kernels) {
    static_shapes_ = own_kernels == OwnKernels::kPreparedFirst;
  }

 protected:
  using Setup = TfliteModel::Setup;

  explicit TfliteSubject(SubjectSpec spec);

  // `setup.source.threads` is never 0 here.
  virtual std::unique_ptr<TfliteModel> load_with(Setup setup) = 0;

  SubjectSpec spec_;
  SubjectInfo info_;

 private:
  std::unique_ptr<TfliteModel> load(ModelSource source);
  std::unique_ptr<TfliteModel> load_probe();

  std::optional<HostedDelegate> hosted_;
  OwnKernels own_kernels_ = OwnKernels::kPreparedFirst;
  bool static_shapes_ = false;
};

// Opens a stable, external or `xnnpack` subject, which lasts as long as its delegate. Throws Error.
std::shared_ptr<tflite::Delegate> open_delegate(const SubjectSpec& spec);

// These throw Error for a subject that the runtime cannot offer.
std::unique_ptr<TfliteSubject> open_litert(const SharedLibrary& runtime, const SubjectSpec& spec);
std::unique_ptr<TfliteSubject> open_classic(const SharedLibrary& runtime, const SubjectSpec& spec);

}  // namespace opvet
