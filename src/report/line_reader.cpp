#include "report/line_reader.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "graph/error.h"

namespace opvet {
namespace {

constexpr size_t kBlock = size_t{1} << 16;
constexpr size_t kLineLimitMib = 16;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

LineReader::LineReader(std::string path) : path_(std::move(path)), file_(path_, std::ios::binary) {
  read_more();
  if (unread_.starts_with(kByteOrderMark)) {
    offset_ = kByteOrderMark.size();
    unread_.remove_prefix(offset_);
  }
}

bool LineReader::read_more() {
  if (file_.eof()) return false;
  const size_t kept = unread_.size();
  require(kept < kLineLimitMib << 20, "{}:{}: the line is longer than the limit of {} MiB", path_,
          number_ + 1, kLineLimitMib);
  if (kept > 0) std::memmove(buffer_.data(), unread_.data(), kept);
  const size_t wanted = std::max(kept, kBlock);
  buffer_.resize(std::max(buffer_.size(), kept + wanted + kPadding));
  file_.read(buffer_.data() + kept, static_cast<std::streamsize>(wanted));
  require(file_.good() || file_.eof(), "cannot read {}: {}", path_, std::strerror(errno));
  unread_ = {buffer_.data(), kept + file_.gcount()};
  return true;
}

std::optional<std::string_view> LineReader::next() {
  while (true) {
    const size_t end = unread_.find('\n');
    if (end == unread_.npos && read_more()) continue;
    if (unread_.empty()) return std::nullopt;
    ended_with_newline_ = end != unread_.npos;
    const std::string_view line = unread_.substr(0, end);
    unread_.remove_prefix(line.size() + ended_with_newline_);
    offset_ += line.size() + ended_with_newline_;
    ++number_;
    if (line.find_first_not_of(" \t\r") != line.npos) return line;
  }
}

}  // namespace opvet
