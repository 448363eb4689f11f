#include "ops/shared/tap_walk.h"

#include <utility>

namespace opvet {
namespace {

// The input position under a tap of an output, or -1 if there is none.
int64_t source_of(const Window& window, int output, int tap) {
  int64_t at = int64_t{output} * window.stride + int64_t{tap} * window.dilation - window.before;
  if (window.transposed) {
    const int64_t spread = output + window.before - int64_t{tap} * window.dilation;
    at = spread % window.stride == 0 ? spread / window.stride : -1;
  }
  return at >= 0 && at < window.inputs ? at : -1;
}

}  // namespace

TapWalk::Axis::Axis(const Window& window)
    : kernel(window.kernel),
      inputs(window.inputs),
      tap_step(window.tap_step()),
      source_step(window.transposed ? -int64_t{window.tap_step()} * window.dilation / window.stride
                                    : window.dilation),
      reaches(window.outputs) {
  for (int output = 0; output < window.outputs; ++output) {
    Reach& reach = reaches[output];
    for (int tap = 0; tap < window.kernel; ++tap) {
      const int64_t source = source_of(window, output, tap);
      if (source >= 0 && reach.count++ == 0) reach = {tap, static_cast<int>(source), 1};
    }
  }
}

TapWalk::TapWalk(const Windows& windows)
    : axes_{Axis(windows.z()), Axis(windows.y()), Axis(windows.x())} {}

void TapWalk::go_to(size_t pixel) {
  for (int axis = 2; axis >= 0; --axis) {
    const size_t outputs = axes_[axis].reaches.size();
    axes_[axis].position = std::exchange(pixel, pixel / outputs) % outputs;
  }
  image_ = pixel;
}

}  // namespace opvet
