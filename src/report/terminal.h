#pragma once

#include <cstdio>
#include <string>

namespace opvet {

// Flushes, so that the two streams and the progress bar keep their order.
inline void print(const std::string& text, FILE* stream = stdout) {
  std::fputs(text.c_str(), stream);
  std::fflush(stream);
}

}  // namespace opvet
