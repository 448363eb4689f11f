#include "subjects/log_clues.h"

namespace opvet {
namespace {

// The rest of the first line that holds `label`.
std::string_view text_after(std::string_view log, std::string_view label) {
  const size_t found = log.find(label);
  if (found == std::string_view::npos) return "";
  log.remove_prefix(found + label.size());
  return log.substr(0, log.find_first_of("\r\n"));
}

}  // namespace

void read_clues(std::string_view log, SubjectInfo& info) {
  if (info.adapter.empty()) info.adapter = text_after(log, "Selected adapter: ");
}

void read_clues(SubjectKind kind, Outcome& outcome) {
  if (kind != SubjectKind::npu || outcome.status != Outcome::kDeclined) return;
  // "Plugin errs" alone may be a plug-in that refuses the whole model before it claims a node.
  if (text_after(outcome.log, "A compiler plugin failed after modifying").empty()) return;
  outcome.status = Outcome::kError;
  outcome.message = "the compiler plug-in failed";
}

}  // namespace opvet
