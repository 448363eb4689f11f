// An external delegate with a planted slowdown. The runtime's own kernel computes each node, which
// gives it real noise, and then it spins for `percent`, the only option, of the time that this
// took.
#include <chrono>
#include <cstdlib>
#include <string_view>

#include "wrapper/wrapping_delegate.h"

namespace opvet {
namespace {

class SpinDelegate : public wrapper::WrappingDelegate {
 public:
  explicit SpinDelegate(double percent) : slowdown_(1 + percent / 100) {}

 private:
  tflite::Status invoke(wrapper::WrappedNode& node) override {
    using Clock = std::chrono::steady_clock;
    const auto start = Clock::now();
    const tflite::Status status = node.invoke_kernel();
    const auto end = start + (Clock::now() - start) * slowdown_;
    while (Clock::now() < end) {
    }
    return status;
  }

  double slowdown_;
};

}  // namespace

extern "C" {

tflite::Delegate* tflite_plugin_create_delegate(const char* const* keys, const char* const* values,
                                                std::size_t count, tflite::ErrorReporter) {
  if (count != 1 || std::string_view(keys[0]) != "percent") return nullptr;
  return (new SpinDelegate(std::atof(values[0])))->abi();
}

void tflite_plugin_destroy_delegate(tflite::Delegate* delegate) {
  if (delegate != nullptr) delete SpinDelegate::from(delegate);
}

}  // extern "C"

}  // namespace opvet
