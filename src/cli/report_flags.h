#pragma once

#include "cli/flags.h"
#include "html/report_files.h"

namespace opvet {

// For every command that writes or reads results.
inline void add_report_flags(CLI::App& command, ReportChoice& choice) {
  Group reports(command, "Reports");
  reports.text("--html", "FILE", choice.html, "Write a report as one self-contained page");
  reports.text("--markdown", "FILE", choice.markdown, "Write the support table as Markdown");
  reports.toggle("--support", choice.support, "Print the limits found and the precision delivered");
}

}  // namespace opvet
