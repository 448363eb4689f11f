#pragma once

#include <span>
#include <string>
#include <string_view>

#include "report/stored_run.h"
#include "support/support_table.h"

namespace opvet {

// The precision delivered and the limits found, for a terminal that already shows the verdicts.
std::string support_text(std::span<const SupportTable> tables);

inline constexpr std::string_view kMarkdownSignature = "<!-- Written by opvet";

// A whole page in GitHub's Markdown, of a run that has been read.
std::string support_markdown(const StoredRun& run, std::span<const SupportTable> tables);

}  // namespace opvet
