#include "html/report_files.h"

#include <filesystem>

#include "html/html_report.h"
#include "report/escape.h"
#include "report/terminal.h"
#include "support/support_text.h"

namespace opvet {

namespace fs = std::filesystem;

ReportFiles::Claim::Claim(const std::string& path, std::string_view signature,
                          std::string_view flag)
    : is_new(!fs::exists(fs::symlink_status(path))), file(path, signature, flag) {}

ReportFiles::Claim::~Claim() {
  std::error_code ignored;
  if (is_new && fs::is_empty(file.path(), ignored)) fs::remove(file.path(), ignored);
}

ReportFiles::ReportFiles(const ReportChoice& choice) : support_(choice.support) {
  if (!choice.html.empty()) html_.emplace(choice.html, kHtmlSignature, "--html");
  if (!choice.markdown.empty())
    markdown_.emplace(choice.markdown, kMarkdownSignature, "--markdown");
}

void ReportFiles::write(const std::vector<std::string>& paths) {
  if (!support_ && !html_ && !markdown_) return;
  StoredRun run(paths);
  SupportSurvey survey(run.header());
  HtmlReport page;
  run.read([&](const StoredResult& result) {
    survey.add(result);
    if (html_) page.add(result);
  });
  const std::vector<SupportTable> tables = survey.tables();
  if (support_) print("\n" + support_text(tables));
  if (markdown_) {
    markdown_->file.clear();
    markdown_->file.append(support_markdown(run, tables));
    print("Support table: " + printable(markdown_->file.path()) + "\n");
  }
  if (html_) {
    page.write(html_->file, run, tables);
    print("Report: " + printable(html_->file.path()) + "\n");
  }
}

int run_and_report(const ReportChoice& choice, const std::string& out, FunctionRef<int()> command) {
  ReportFiles files(choice);
  const auto last_written = [&](std::string_view name) {
    std::error_code absent;
    return fs::last_write_time(fs::path(out) / name, absent);
  };
  const auto before = std::pair(last_written(kResultsName), last_written(kEndingName));
  const int status = command();
  // A run that did not start leaves an earlier one's results, which are not its own.
  if (before == std::pair(last_written(kResultsName), last_written(kEndingName))) return status;
  files.write({out});
  return status;
}

}  // namespace opvet
