#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <random>

#include "graph/error.h"
#include "report/junit_file.h"
#include "report/results_file.h"

namespace opvet {
namespace {

class Files : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::vector<nlohmann::json> read_results() const {
    std::ifstream file(folder_ + "/results.jsonl");
    std::vector<nlohmann::json> lines;
    for (std::string line; std::getline(file, line);) lines.push_back(nlohmann::json::parse(line));
    return lines;
  }

  std::string folder_ = testing::TempDir() + "opvet-XXXXXX";
};

TEST_F(Files, ResultsAreReadableBeforeTheFileIsClosed) {
  ResultsFile file(folder_);
  file.begin(ResultsFile::new_header());
  file.add({.line = "ADD f32",
            .op = "ADD",
            .type = "f32",
            .verdict = Verdict::wrong,
            .log = "\"é\"\\\n\x1b\xff",
            .worst = WorstElement{2, 0, {1, 3}, NAN, -INFINITY, 0.1, 4, 8}});
  const auto lines = read_results();
  ASSERT_EQ(lines.size(), 2);
  EXPECT_EQ(lines[0]["format"], 1);
  EXPECT_EQ(lines[1]["case"], "ADD f32");
  EXPECT_EQ(lines[1]["verdict"], "wrong");
  EXPECT_EQ(lines[1]["log"], "\"é\"\\\n\x1b\uFFFD");
  EXPECT_EQ(lines[1]["worst"], nlohmann::json::parse(R"({"invocation": 2, "output": 0,
      "index": [1, 3], "got": "nan", "expected": "-inf", "bound": 0.1, "outside": 4, "total": 8})"));
}

TEST_F(Files, AnyBytesGiveValidJsonAndValidTextIsKept) {
  // The bytes at which UTF-8's rules change, so that short strings meet every rule.
  const std::string alphabet =
      std::string(1, '\0') +
      "\x1f\"\\a\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc2\xe0\xed\xef\xf0\xf4\xf5";
  std::mt19937 random(1);
  std::vector<std::string> logs(3000);
  ResultsFile file(folder_);
  file.begin(ResultsFile::new_header());
  for (std::string& log : logs) {
    for (size_t left = 1 + random() % 4; left > 0; --left)
      log += alphabet[random() % alphabet.size()];
    file.add({.log = log});
  }
  const auto lines = read_results();
  ASSERT_EQ(lines.size(), logs.size() + 1);
  for (size_t i = 0; i < logs.size(); ++i) {
    using Handler = nlohmann::json::error_handler_t;
    const nlohmann::json log = logs[i];
    const bool valid =
        log.dump(-1, ' ', false, Handler::replace) == log.dump(-1, ' ', false, Handler::ignore);
    EXPECT_EQ(lines[i + 1]["log"] == log, valid) << testing::PrintToString(logs[i]);
  }
}

TEST_F(Files, AnEarlierRunIsReplacedButAForeignFileIsNot) {
  for (int run = 0; run < 2; ++run) {
    ResultsFile file(folder_);
    file.begin(ResultsFile::new_header());
    if (run == 0) file.add(Result{});
  }
  EXPECT_EQ(read_results().size(), 1);

  std::ofstream(folder_ + "/results.jsonl") << "{\"mine\": 1}\n";
  EXPECT_THROW(ResultsFile{folder_}, Error);
  EXPECT_EQ(read_results().at(0)["mine"], 1);
}

TEST_F(Files, TwoRunsCannotShareAFolder) {
  const ResultsFile first(folder_);
  EXPECT_THROW(ResultsFile{folder_}, Error);
}

TEST_F(Files, JunitCountsEachOutcome) {
  const std::string path = folder_ + "/junit.xml";
  JunitFile file(path, "opvet check");
  file.begin();
  file.add({.line = "a"}, false);
  file.add({.line = "b", .verdict = Verdict::declined}, false);
  file.add({.line = "c", .verdict = Verdict::declined, .log = "</failure>]]>&\x01"}, true);
  pugi::xml_document document;
  EXPECT_FALSE(document.load_file(path.c_str())) << "an unfinished run must not look green";
  file.end(1.5, "interrupted");

  ASSERT_TRUE(document.load_file(path.c_str()));
  const pugi::xml_node suite = document.child("testsuites").child("testsuite");
  EXPECT_EQ(suite.attribute("tests").as_int(), 4);
  for (const char* count : {"failures", "skipped", "errors"}) {
    EXPECT_EQ(suite.attribute(count).as_int(), 1) << count;
  }
  EXPECT_STREQ(suite.find_child_by_attribute("name", "c").child_value("failure"),
               "declined\nlog: </failure>]]>&\\x01\nrerun: opvet check --case c");
}

}  // namespace
}  // namespace opvet
