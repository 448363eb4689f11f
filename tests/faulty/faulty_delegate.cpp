// A delegate that misbehaves on request. settings.h lists the options.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "process_faults.h"
#include "settings.h"
#include "wrapper/wrapping_delegate.h"

namespace opvet::faulty {
namespace {

using tflite::Status;
using wrapper::Index;
using wrapper::Operand;
using wrapper::WrappedNode;

// Of the process and not of a delegate, so that a new delegate for each case does not reset it.
int models_begun = 0;

void spoil_last_element(const Operand& operand) {
  const Index last = operand.size() - 1;
  const double value = operand.stored(last);
  if (operand.is_float()) {
    operand.set_stored(last, std::isfinite(value) ? -value + (value > 0 ? -100 : 100) : 0);
    return;
  }
  // Integers saturate, so one of the two directions may be shut.
  operand.set_stored(last, value + std::max(100.0, std::abs(value)));
  if (operand.stored(last) < value + 50) operand.set_stored(last, value - 100);
  if (operand.stored(last) == value) operand.set_stored(last, value + 1);
}

void change_first_fed_input(const WrappedNode& node) {
  for (int position = 0; position < node.input_count(); ++position) {
    const Operand input = node.input(position);
    if (input.present() && !input.is_constant()) return spoil_last_element(input);
  }
}

class FaultyDelegate : public wrapper::WrappingDelegate {
 public:
  explicit FaultyDelegate(Settings settings) : settings_(std::move(settings)) {
    if (fails_at(Step::create)) throw std::runtime_error("planted failure");
    if (!settings_.lock_file.empty()) lock();
    log_event(settings_, "create", getpid());
  }

  ~FaultyDelegate() override {
    log_event(settings_, "destroy", getpid());
    fails_at(Step::destroy);
    if (lock_ >= 0) close(lock_);
  }

 private:
  void begin_model() override { ++models_begun; }

  bool claims(const WrappedNode& node) override {
    return settings_.decline != Settings::kAllOperators && settings_.decline != node.code();
  }

  Status compile(WrappedNode& node) override { return strike(node, Step::delegate); }

  Status prepare(WrappedNode& node) override {
    if (strike(node, Step::prepare) != Status::kOk) return Status::kError;
    const Status status = node.prepare_kernel();
    return status == Status::kOk && misshapes(node) ? misshape_output(node) : status;
  }

  Status invoke(WrappedNode& node) override {
    if (!settings_.wedge_file.empty() && access(settings_.wedge_file.c_str(), F_OK) == 0) {
      return fail(node, "the device is wedged");
    }
    if (strike(node, Step::invoke) != Status::kOk) return Status::kError;
    const bool chosen = is_chosen(node);
    if (chosen && settings_.fault == Fault::unwritten) return Status::kOk;
    if (misshapes(node) && !node.memory.empty()) {
      node.override_shape(node.output(), {node.memory.begin() + 1, node.memory.end()});
    }
    const Status status = node.invoke_kernel();
    if (status == Status::kOk && chosen) spoil_result(node);
    return status;
  }

  void release(WrappedNode& node) override {
    if (std::erase(chosen_for_release_, &node) > 0) fails_at(Step::release);
  }

  bool is_chosen(const WrappedNode& node) const {
    const Operand input = node.input();
    return (settings_.op == Settings::kAllOperators || settings_.op == node.code()) &&
           (settings_.type == wrapper::Type::kNone || settings_.type == input.type()) &&
           input.rank() >= settings_.min_rank && input.size() >= settings_.min_elements &&
           input.dim(-1) >= settings_.min_channels && models_begun > settings_.after_models &&
           node.invocations() >= settings_.after_invocations;
  }

  // Harms the process if this is the chosen step, and says whether the step should then fail.
  bool fails_at(Step step) const {
    if (step != settings_.step) return false;
    harm_process(settings_);
    return settings_.fault == Fault::error;
  }

  Status strike(const WrappedNode& node, Step step) {
    if (!is_chosen(node)) return Status::kOk;
    // Decided now, as a node that is being freed can no longer be inspected.
    if (std::ranges::count(chosen_for_release_, &node) == 0) chosen_for_release_.push_back(&node);
    return fails_at(step) ? fail(node, "planted failure") : Status::kOk;
  }

  static Status fail(const WrappedNode& node, const char* message) {
    node.context()->report_error(node.context(), "%s", message);
    return Status::kError;
  }

  bool misshapes(const WrappedNode& node) const {
    return (settings_.fault == Fault::wrong_shape || settings_.fault == Fault::wrong_size) &&
           is_chosen(node) && node.output().present() && !node.output().is_constant() &&
           node.output().raw().allocation != tflite::Allocation::kDynamic;
  }

  // Keeps the true shape, after a leading 1, in the node's memory for the kernel to see.
  Status misshape_output(WrappedNode& node) const {
    wrapper::Shape shape = node.output().shape();
    shape.insert(shape.begin(), 1);
    node.memory.assign(shape.begin(), shape.end());
    if (settings_.fault == Fault::wrong_size) shape = {static_cast<int>(node.output().size() + 1)};
    return node.context()->resize_tensor(node.context(), &node.output().raw(),
                                         tflite::new_int_array(shape));
  }

  void spoil_result(WrappedNode& node) const {
    const Operand output = node.output();
    if (output.size() == 0) return;
    switch (settings_.fault) {
      case Fault::wrong_value:
        return spoil_last_element(output);
      case Fault::input_changed:
        return change_first_fed_input(node);
      case Fault::fp16:
        for (Index i = 0; output.type() == wrapper::Type::kFloat32 && i < output.size(); ++i) {
          output.set_stored(i, wrapper::round_to_half(output.stored(i)));
        }
        return;
      case Fault::stale:
        if (std::ssize(node.memory) != output.size()) node.memory = output.stored_values();
        return output.set_stored_values(node.memory);
      case Fault::overrun:
        std::memset(static_cast<char*>(output.raw().data) + output.raw().bytes, 0x3c,
                    settings_.bytes);
        return;
      default:
        return;
    }
  }

  void lock() {
    lock_ = open(settings_.lock_file.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600);
    if (lock_ >= 0 && flock(lock_, LOCK_EX | LOCK_NB) == 0) return;
    if (lock_ >= 0) close(lock_);
    log_event(settings_, "locked_out", getpid());
    throw std::runtime_error("the device is in use");
  }

  Settings settings_;
  int lock_ = -1;
  std::vector<const WrappedNode*> chosen_for_release_;
};

using OptionList = std::vector<std::pair<std::string, std::string>>;

tflite::Delegate* create(const OptionList& options, tflite::ErrorReporter report_error) {
  try {
    Settings settings;
    for (const auto& [key, value] : options) settings.set(key, value);
    return (new FaultyDelegate(settings))->abi();
  } catch (const std::exception& error) {
    if (report_error != nullptr) report_error(error.what());
    return nullptr;
  }
}

tflite::Delegate* create_from_environment(const void* /*settings*/) {
  const char* text = std::getenv("FAULTY_DELEGATE_OPTIONS");
  std::istringstream stream(text != nullptr ? text : "");
  OptionList options;
  for (std::string key, value;
       std::getline(stream, key, ':') && std::getline(stream, value, ';');) {
    options.emplace_back(key, value);
  }
  return create(options, [](const char* message) { std::fprintf(stderr, "%s\n", message); });
}

// Python's loader destroys even a delegate whose creation failed.
void destroy(tflite::Delegate* delegate) {
  if (delegate != nullptr) delete FaultyDelegate::from(delegate);
}

constexpr tflite::StableDelegatePlugin kPlugin = {create_from_environment, destroy,
                                                  [](tflite::Delegate*) { return 0; }};

}  // namespace

extern "C" {

tflite::Delegate* tflite_plugin_create_delegate(const char* const* keys, const char* const* values,
                                                std::size_t count,
                                                tflite::ErrorReporter report_error) {
  OptionList options;
  for (std::size_t i = 0; i < count; ++i) options.emplace_back(keys[i], values[i]);
  return create(options, report_error);
}

void tflite_plugin_destroy_delegate(tflite::Delegate* delegate) { destroy(delegate); }

extern const tflite::StableDelegate TFL_TheStableDelegate = {tflite::kStableAbiVersion,
                                                             "faulty_delegate", "1.0.0", &kPlugin};

}  // extern "C"

}  // namespace opvet::faulty
