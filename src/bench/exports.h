// A benchmark's results as the text of its three files.
#pragma once

#include "bench/figures.h"
#include "report/json_object.h"

namespace opvet {

// A line of results.jsonl.
JsonObject to_json(const BenchResult& row);

inline constexpr std::string_view kCsvSignature = "case,subject,threads,verdict,";

std::string csv_heading();
std::string csv_row(const BenchResult& row);

inline constexpr std::string_view kGoogleBenchmarkSignature =
    R"({"context":{"executable":"opvet",)";

// The whole file, in Google Benchmark's format. Each result must have its figures.
std::string google_benchmark_json(const std::vector<BenchResult>& timed);

}  // namespace opvet
