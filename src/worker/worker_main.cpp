#include <unistd.h>

#include <cstdio>
#include <exception>

#include "worker/worker.h"

int main(int argument_count, char** /*arguments*/) {
  if (argument_count > 1 || isatty(STDIN_FILENO) != 0) {
    std::fputs(
        "opvet-worker is started by opvet, with no arguments, and talks to it over stdin and "
        "stdout.\nA launcher must not give it a terminal: use `ssh -T` or `adb shell -T`.\n",
        stderr);
    return 2;
  }
  try {
    opvet::supervise();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "opvet-worker: %s\n", error.what());
    return 2;
  }
  return 0;
}
