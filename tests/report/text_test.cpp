#include <gtest/gtest.h>

#include <algorithm>

#include "report/escape.h"
#include "report/failure_text.h"
#include "report/summary.h"
#include "report/text_table.h"

namespace opvet {
namespace {

Result result_of(const std::string& op, Verdict verdict, const std::string& rest = "") {
  return {.line = op + " f32" + rest, .op = op, .type = "f32", .verdict = verdict};
}

Tally tally_of(const std::vector<Result>& results) {
  Tally tally;
  for (const Result& result : results) tally.add(result, is_failure(result.verdict));
  return tally;
}

TEST(Escape, ControlsAndBrokenTextAreSpelledOut) {
  EXPECT_EQ(printable("é \"a\\b\"\t\n"), "é \"a\\b\"\t\n");
  EXPECT_EQ(printable("\x1b[2J\r\x7f"), "\\x1b[2J\\x0d\\x7f");
  EXPECT_EQ(printable("\xc2\x9b \xc3 \xed\xa0\x80"), "\\xc2\\x9b \\xc3 \\xed\\xa0\\x80");
}

TEST(Escape, ShellWordsAreQuotedOnlyIfNeeded) {
  EXPECT_EQ(shell_quoted("build/lib.so"), "build/lib.so");
  EXPECT_EQ(shell_quoted(""), "''");
  EXPECT_EQ(shell_quoted("it's $x;"), "'it'\\''s $x;'");
}

TEST(Numbers, ReadAtAGlance) {
  EXPECT_EQ(count_of(1, "case"), "1 case");
  EXPECT_EQ(count_of(1002003, "case"), "1,002,003 cases");
  EXPECT_EQ(format_duration(0.44), "0.4 s");
  EXPECT_EQ(format_duration(59.7), "1 min 00 s");
  EXPECT_EQ(format_duration(7800), "2 h 10 min");
}

TEST(Explain, GivesTheWorstElementTheEndOfTheLogAndTheCommand) {
  Result result = result_of("ADD", Verdict::imprecise);
  result.reason = "values differ";
  result.flags = "--precision fp16";
  result.worst = WorstElement{2, 0, {1, 3}, 2, 1, 0.5, 4, 8};
  result.log = "1\n2\n3\n4\r\n5\a\n";
  const std::vector<std::string> expected = {
      "imprecise: values differ; passes with --precision fp16",
      "worst: got 2, expected 1, bound 0.5 at [1,3] of output 0, invocation 2; 4 of 8 outside",
      "log: 2",
      "log: 3",
      "log: 4",
      "log: 5\\x07",
      "rerun: opvet check --case 'ADD f32'"};
  EXPECT_EQ(explain(result, "opvet check"), expected);
}

TEST(Summary, GraphsShareARowBySize) {
  const Tally tally = tally_of({result_of("ADD", Verdict::pass), result_of("ADD", Verdict::crash),
                                result_of("PAD+CONV_2D", Verdict::declined),
                                result_of("ADD+RELU", Verdict::declined)});
  EXPECT_EQ(verdict_table(tally),
            "operator     type  pass  declined  imprecise  wrong  error  crash  hang  unstable\n"
            "ADD          f32      1         .          .      .      .      1     .         .\n"
            "graphs of 2  f32      .         2          .      .      .      .     .         .\n");
  EXPECT_EQ(totals(tally), "4 cases: 1 pass, 2 declined, 1 crash");
}

TEST(Summary, ManyFailuresStayShortAndTheGraveOnesComeFirst) {
  std::vector<Result> results = {result_of("ZETA", Verdict::wrong),
                                 result_of("ZETA", Verdict::pass)};
  for (int i = 0; i < 1000; ++i) {
    results.push_back(result_of("OP" + std::to_string(i % 100), Verdict::imprecise));
  }
  const Tally tally = tally_of(results);
  EXPECT_NE(verdict_table(tally).find("\nZETA      1p 1W\n"), std::string::npos);
  const std::string list = failure_list(tally, "opvet check");
  EXPECT_TRUE(list.starts_with("ZETA f32: 1 wrong of 2 cases\n")) << list;
  EXPECT_TRUE(list.ends_with("61 more groups of failures.\n")) << list;
  EXPECT_LT(std::ranges::count(list, '\n'), 200);
}

TEST(Summary, ExamplesDoNotDependOnOrder) {
  std::vector<Result> results;
  for (const char* rest : {" in=100", " in=2", " in=30", " in=1", " in=4000"}) {
    results.push_back(result_of("ADD", Verdict::wrong, rest));
  }
  const std::string list = failure_list(tally_of(results), "opvet check");
  std::ranges::reverse(results);
  EXPECT_EQ(failure_list(tally_of(results), "opvet check"), list);
  EXPECT_NE(list.find("in=30"), std::string::npos);
  EXPECT_EQ(list.find("in=100"), std::string::npos);
}

TEST(Summary, NotesAreCounted) {
  Result noted = result_of("MAXIMUM", Verdict::pass);
  noted.note = "drops NaN";
  EXPECT_TRUE(note_list(tally_of({noted, noted})).ends_with("  2 cases: drops NaN\n"));
}

}  // namespace
}  // namespace opvet
