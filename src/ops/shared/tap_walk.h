#pragma once

#include "ops/shared/window.h"

namespace opvet {

// Goes through the output pixels in order, and finds the taps of each that meet the input.
class TapWalk {
 public:
  // Walks each axis once, so an empty output, whose other axes may be huge, should not get here.
  explicit TapWalk(const Windows& windows);

  // Along a row of the kernel: how far apart the taps of a run are, and their input pixels.
  size_t tap_step() const { return axes_[2].tap_step; }
  ptrdiff_t pixel_step() const { return axes_[2].source_step; }

  void go_to(size_t pixel);
  void advance() {
    for (int axis = 2; axis >= 0; --axis) {
      if (++axes_[axis].position < axes_[axis].reaches.size()) return;
      axes_[axis].position = 0;
    }
    ++image_;
  }

  // Calls visit(first tap, its input pixel, taps) for each row of the kernel.
  template <class Visitor>
  void for_each_run(const Visitor& visit) const {
    const auto& [z, y, x] = axes_;
    const Reach planes = z.reaches[z.position];
    const Reach rows = y.reaches[y.position];
    const Reach columns = x.reaches[x.position];
    for (int h = 0; h < planes.count && columns.count != 0; ++h) {
      for (int i = 0; i < rows.count; ++i) {
        const size_t tap = (planes.tap + h * z.tap_step) * y.kernel + rows.tap + i * y.tap_step;
        const size_t row = (image_ * z.inputs + planes.source + h * z.source_step) * y.inputs +
                           rows.source + i * y.source_step;
        visit(tap * x.kernel + columns.tap, row * x.inputs + columns.source, columns.count);
      }
    }
  }

  // Calls visit(tap, input pixel).
  template <class Visitor>
  void for_each_tap(const Visitor& visit) const {
    for_each_run([&](size_t tap, size_t pixel, int count) {
      for (int i = 0; i < count; ++i) visit(tap + i * tap_step(), pixel + i * pixel_step());
    });
  }

 private:
  // The taps that meet the input at one position along an axis. They are evenly spaced.
  struct Reach {
    int tap = 0;  // The first, and its position in the input.
    int source = 0;
    int count = 0;
  };

  struct Axis {
    explicit Axis(const Window& window);

    size_t kernel;
    size_t inputs;
    size_t tap_step;
    ptrdiff_t source_step;
    std::vector<Reach> reaches;
    size_t position = 0;
  };

  std::array<Axis, 3> axes_;
  size_t image_ = 0;
};

}  // namespace opvet
