#include "cli/stop_signals.h"

#include <csignal>

namespace opvet {
namespace {

std::atomic<bool> stop_requested = false;
std::atomic<int> caught_signal = 0;

void request_stop(int signal) {
  caught_signal = signal;
  stop_requested = true;
}

// Unlike SIG_IGN, this is not passed on to workers and launchers.
void do_nothing(int /*signal*/) {}

}  // namespace

std::atomic<bool>& catch_stop_signals() {
  std::signal(SIGINT, request_stop);
  std::signal(SIGTERM, request_stop);
  if (std::signal(SIGHUP, request_stop) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // Under nohup.
  std::signal(SIGPIPE, do_nothing);
  std::signal(SIGXFSZ, do_nothing);
  return stop_requested;
}

void raise_caught_signal() {
  if (caught_signal == 0) return;
  std::signal(caught_signal, SIG_DFL);
  std::raise(caught_signal);
}

}  // namespace opvet
