#include "report/progress_bar.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "report/text_table.h"

namespace opvet {
namespace {

constexpr int kBarColumns = 20;

// A line that wraps could not be drawn over.
size_t usable_columns() {
  winsize size = {};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col == 0 ? 79 : size.ws_col - 1;
}

void draw(const std::string& line) { std::fputs(("\r" + line + "\x1b[K").c_str(), stderr); }

}  // namespace

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressBar::show(double done, double seconds, const Tally& tally) {
  if (!on_terminal_) return;
  std::string line = fmt::format(
      "[{:{}}] {:3}%  {}, {} failed", std::string(static_cast<size_t>(done * kBarColumns), '#'),
      kBarColumns, static_cast<int>(done * 100), count_of(tally.counts().total(), "case"),
      with_commas(tally.failed()));
  if (done > 0) line += fmt::format(", {} left", format_duration(seconds * (1 - done) / done));
  draw(line.substr(0, usable_columns()));
  shown_ = true;
}

void ProgressBar::show_shrinking(double done) {
  const auto percent = static_cast<int>(done * 100);
  if (!on_terminal_ || std::exchange(shrinking_percent_, percent) == percent) return;
  draw(fmt::format("Shrinking the failures: {}%", percent).substr(0, usable_columns()));
  shown_ = true;
}

void ProgressBar::hide() {
  if (std::exchange(shown_, false)) draw("");
}

}  // namespace opvet
