#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/results_file.h"

namespace opvet {

// The first line of a results file.
struct RunHeader {
  // Empty if it is absent. Names nest with dots: "subject.name", "subjects.0.label". A list of
  // plain values is one member, joined with commas.
  const std::string& text(std::string_view name) const;
  uint64_t number(std::string_view name, uint64_t otherwise) const;

  std::vector<std::pair<std::string, std::string>> members;  // In the file's order.
};

// Throws Error, naming `source`, unless this release can read a file that starts so.
RunHeader parse_header(std::string_view json, const std::string& source);

struct StoredInterval {
  double median = 0;
  double low = 0;
  double high = 0;
};

// A result with what its run made of it, and what `bench` adds.
struct StoredResult : Result {
  Ruling ruling;
  std::string subject;  // Its label.
  std::optional<StoredInterval> time_ns;
  std::optional<StoredInterval> ratio;  // To the baseline's time.
  std::string baseline;
  std::string comparison;
  std::string emulated;
  double gflops = 0;
  double gigabytes_per_second = 0;
  bool noisy = false;
};

// Reads a results file in memory that does not grow with it. Every call throws Error, naming the
// file and the line.
class ResultsReader {
 public:
  // `path` is the file or its folder.
  explicit ResultsReader(const std::string& path);
  ResultsReader(ResultsReader&&) noexcept;
  ResultsReader& operator=(ResultsReader&&) noexcept;
  ~ResultsReader();

  const std::string& path() const;
  const RunHeader& header() const;

  // Null at the end. The result holds until the next call.
  const StoredResult* next();

  // These hold once next() has reached the end.
  uint64_t cases() const;
  bool truncated() const;  // Its last line was cut short, and is left out.
  uint64_t whole_bytes() const;
  // Empty unless the run ended, and the file holds all that the run wrote.
  std::optional<RunEnding> ending() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace opvet
