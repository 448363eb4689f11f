#pragma once

#include <span>
#include <string_view>

#include "html/case_blocks.h"
#include "report/output_file.h"
#include "report/stored_run.h"
#include "support/support_table.h"

namespace opvet {

inline constexpr std::string_view kHtmlSignature = "<!doctype html><!-- opvet report -->";

// The page of page/, followed by the data that it shows.
class HtmlReport {
 public:
  void add(const StoredResult& result);
  // Once `run` has been read. Replaces what `file` holds.
  void write(OutputFile& file, const StoredRun& run, std::span<const SupportTable> tables);

 private:
  Tally tally_;
  CaseBlocks cases_;
};

}  // namespace opvet
