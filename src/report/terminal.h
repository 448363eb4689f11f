#pragma once

#include <cstdio>
#include <string>

#include "report/escape.h"

namespace opvet {

// Flushes, so that the two streams and the progress bar keep their order.
inline void print(const std::string& text, FILE* stream = stdout) {
  std::fputs(text.c_str(), stream);
  std::fflush(stream);
}

// One message of opvet's own, on stderr.
inline void print_notice(std::string_view text) {
  print("opvet: " + printable(text) + "\n", stderr);
}

}  // namespace opvet
