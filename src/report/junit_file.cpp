#include "report/junit_file.h"

#include <fmt/format.h>

#include <pugixml.hpp>

#include "report/escape.h"
#include "report/failure_text.h"
#include "report/verdict_names.h"

namespace opvet {
namespace {

constexpr std::string_view kSignature =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"opvet\"";

class TestCase : private pugi::xml_writer {
 public:
  TestCase(std::string_view group, std::string_view name)
      : node_(document_.append_child("testcase")) {
    node_.append_attribute("classname") = printable(group).c_str();
    node_.append_attribute("name") = printable(name).c_str();
  }

  pugi::xml_node mark(const char* kind, std::string_view type, std::string_view message) {
    pugi::xml_node child = node_.append_child(kind);
    if (!type.empty()) child.append_attribute("type") = std::string(type).c_str();
    child.append_attribute("message") = printable(message).c_str();
    return child;
  }

  const std::string& xml() {
    node_.print(*this, "  ");
    return xml_;
  }

 private:
  void write(const void* data, size_t size) override {
    xml_.append(static_cast<const char*>(data), size);
  }

  pugi::xml_document document_;
  pugi::xml_node node_;
  std::string xml_;
};

}  // namespace

JunitFile::JunitFile(const std::string& path, std::string rerun_command)
    : file_(path, kSignature, "--junit"), rerun_command_(std::move(rerun_command)) {}

// Padded to one length, so that the final counts can take the first ones' place.
std::string JunitFile::opening(double seconds) const {
  const std::string counts = fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")",
                                         tests_, failures_, errors_, seconds);
  return fmt::format("{} {:100}>\n<testsuite name=\"check\" {:120}>\n", kSignature, counts,
                     fmt::format(R"({} skipped="{}")", counts, skipped_));
}

void JunitFile::begin() {
  file_.clear();
  file_.append(opening(0));
}

void JunitFile::add(const Result& result, bool failed) {
  TestCase test(result.op + "." + result.type, result.line);
  if (failed) {
    const std::vector<std::string> lines = explain(result, rerun_command_);
    test.mark("failure", name_of(result.verdict), lines.front()).text() =
        fmt::format("{}", fmt::join(lines, "\n")).c_str();
    ++failures_;
  } else if (result.verdict != Verdict::pass) {
    test.mark("skipped", "", headline(result));
    ++skipped_;
  }
  file_.append(test.xml());
  ++tests_;
}

void JunitFile::end(double seconds, const std::string& problem) {
  if (!problem.empty()) {
    TestCase test("opvet", "run");
    test.mark("error", "run", problem);
    file_.append(test.xml());
    ++tests_;
    ++errors_;
  }
  file_.overwrite_start(opening(seconds));
  file_.append("</testsuite>\n</testsuites>\n");
}

}  // namespace opvet
