#include "expectations/writer.h"

#include <fmt/core.h>

#include <filesystem>

#include "report/text_table.h"

namespace opvet {

namespace fs = std::filesystem;

ExpectationsWriter::ExpectationsWriter(const std::string& path)
    : path_(path),
      learner_(fs::exists(path) ? read_expectations(path) : std::vector<Expectation>()) {}

size_t ExpectationsWriter::write() {
  const std::vector<Learner::Lesson> lessons = learner_.learn();
  std::string text;
  std::optional<bool> in_declines;
  for (const auto& [entry, covered, exceptions] : lessons) {
    const bool declines = entry.allows(Verdict::declined);
    if (std::exchange(in_declines, declines) != declines) text += "\n";
    text += entry.text();
    if (exceptions != 0) {
      text +=
          fmt::format("  # {} of {}", with_commas(covered - exceptions), count_of(covered, "case"));
    }
    text += "\n";
  }
  // Having been read as expectations, the file needs no other signature.
  OutputFile file(path_, "", "--write-expectations");
  if (const size_t size = fs::file_size(path_); size == 0) {
    text.insert(0, fmt::format("opvet expectations {}\n", kExpectationsFormat));
  } else {
    file.keep_lines(size);
  }
  file.append(text);
  return lessons.size();
}

}  // namespace opvet
