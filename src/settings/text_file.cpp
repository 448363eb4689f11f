#include "settings/text_file.h"

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <string_view>

#include "graph/error.h"

namespace opvet {

std::string read_text_file(const std::string& path, size_t limit_mib) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 1 << 16> block;
  while (file.read(block.data(), block.size()).gcount() > 0) {
    text.append(block.data(), file.gcount());
    require(text.size() <= limit_mib << 20, "{} is larger than the limit of {} MiB", path,
            limit_mib);
  }
  require(file.eof(), "cannot read {}: {}", path, std::strerror(errno));
  require(text.find('\0') == std::string::npos, "{} is not UTF-8 text: it is binary, or UTF-16",
          path);
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

}  // namespace opvet
