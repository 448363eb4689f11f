#pragma once

#include <string>

#include "report/tally.h"

namespace opvet {

// One line that is redrawn on stderr, and only if that is a terminal.
class ProgressBar {
 public:
  ProgressBar();

  // `done` goes from 0 to 1, and took `seconds`.
  void show(double done, double seconds, const Tally& tally);
  // May be called at any rate.
  void show_shrinking(double done);
  void hide();

 private:
  bool on_terminal_;
  bool shown_ = false;
  int shrinking_percent_ = -1;
};

}  // namespace opvet
