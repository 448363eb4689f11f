#include "findings/evidence.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "graph/error.h"

namespace opvet {
namespace {

constexpr std::array kTexts{&Result::line,  &Result::op,   &Result::type,   &Result::reason,
                            &Result::flags, &Result::step, &Result::signal, &Result::log};
constexpr size_t kLongestLog = 2048;

// A record is this, then `worst` if there is one, then the texts.
struct Head {
  Verdict verdict;
  bool has_worst;
  int nodes;
  int delegated_nodes;
  std::array<uint32_t, kTexts.size()> lengths;
};

}  // namespace

void Evidence::check(bool succeeded) const {
  require(succeeded, "cannot keep a temporary file in {}: {}; choose another place with --out",
          folder_, succeeded ? "" : std::strerror(errno));
}

void Evidence::add(const Result& result) {
  if (!file_) {
    std::error_code ignored;  // Making the file names the cause.
    std::filesystem::create_directories(folder_, ignored);
    std::string path = folder_ + "/.evidence-XXXXXX";
    const int descriptor = mkostemp(path.data(), O_CLOEXEC | O_APPEND);
    check(descriptor >= 0 && unlink(path.c_str()) == 0);
    file_.reset(fdopen(descriptor, "a+"));
    check(file_ != nullptr);
  }
  std::array<std::string_view, kTexts.size()> texts;
  for (size_t i = 0; i < texts.size(); ++i) texts[i] = result.*kTexts[i];
  const size_t log_length = is_failure(result.verdict) ? kLongestLog : 0;
  texts.back().remove_prefix(texts.back().size() - std::min(texts.back().size(), log_length));

  Head head{result.verdict, result.worst.has_value(), result.nodes, result.delegated_nodes};
  for (size_t i = 0; i < texts.size(); ++i) head.lengths[i] = texts[i].size();
  const auto write = [&](const void* bytes, size_t size) {
    check(fwrite_unlocked(bytes, 1, size, file_.get()) == size);
  };
  write(&head, sizeof head);
  if (result.worst) write(&*result.worst, sizeof(WorstElement));
  for (const std::string_view text : texts) write(text.data(), text.size());
  ++count_;
}

void Evidence::for_each(FunctionRef<void(const Result&)> visit) const {
  if (!file_) return;
  check(std::fseek(file_.get(), 0, SEEK_SET) == 0);
  const auto read = [&](void* bytes, size_t size) {
    check(fread_unlocked(bytes, 1, size, file_.get()) == size);
  };
  Result result;
  for (size_t record = 0; record < count_; ++record) {
    Head head{};
    read(&head, sizeof head);
    result.verdict = head.verdict;
    result.nodes = head.nodes;
    result.delegated_nodes = head.delegated_nodes;
    result.worst.reset();
    if (head.has_worst) read(&result.worst.emplace(), sizeof(WorstElement));
    for (size_t i = 0; i < kTexts.size(); ++i) {
      std::string& text = result.*kTexts[i];
      text.resize(head.lengths[i]);
      read(text.data(), text.size());
    }
    visit(result);
  }
}

bool holds_operator(std::string_view label, std::string_view op) {
  for (size_t start = 0; start < label.size();) {
    const size_t end = std::min(label.find('+', start), label.size());
    if (label.substr(start, end - start) == op) return true;
    start = end + 1;
  }
  return false;
}

}  // namespace opvet
