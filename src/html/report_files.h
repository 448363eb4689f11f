#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/function_ref.h"
#include "report/output_file.h"

namespace opvet {

struct ReportChoice {
  std::string html;
  std::string markdown;
  bool support = false;  // Print the limits and the precision delivered.
};

// The reports that are made from a stored run. Every call throws Error.
class ReportFiles {
 public:
  // Refuses a file that cannot be written, and changes none.
  explicit ReportFiles(const ReportChoice& choice);
  ReportFiles(const ReportFiles&) = delete;
  ReportFiles& operator=(const ReportFiles&) = delete;

  // `paths` are those of one run's shards.
  void write(const std::vector<std::string>& paths);

 private:
  // A file that is removed again if it was made here and then stayed empty.
  struct Claim {
    Claim(const std::string& path, std::string_view signature, std::string_view flag);
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim();

    bool is_new;
    OutputFile file;
  };

  bool support_;
  std::optional<Claim> html_;
  std::optional<Claim> markdown_;
};

// Runs a command that writes its results to the folder `out`, then reports on them. A bad choice is
// refused before the run. Returns the command's exit status.
int run_and_report(const ReportChoice& choice, const std::string& out, FunctionRef<int()> command);

}  // namespace opvet
