#pragma once

#include "cli/flags.h"

namespace opvet {

CLI::App& add_bench_command(CLI::App& app, CommandLine& line);

// Once `bench` has been parsed: deals the subject and profile flags out among the subjects.
void finish_bench_command(const char* program, const CLI::App& bench, CommandLine& line);

}  // namespace opvet
