#include "cli/shard_variables.h"

#include <cstdlib>
#include <fstream>

#include "cli/flags.h"

namespace opvet {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

void read_shard_variables(Selection& selection) {
  const std::string total = variable("GTEST_TOTAL_SHARDS");
  const std::string index = variable("GTEST_SHARD_INDEX");
  if (selection.shard_count > 1 || (total.empty() && index.empty())) return;
  const auto count = parse_number<uint64_t>(total, 1, UINT32_MAX);
  const auto shard = count ? parse_number<uint64_t>(index, 0, *count - 1) : std::nullopt;
  if (!count || !shard) {
    fail("GTEST_SHARD_INDEX='{}' and GTEST_TOTAL_SHARDS='{}' are not I and N with I from 0 to N-1",
         index, total);
  }
  selection.shard = *shard;
  selection.shard_count = *count;
  // Its existence tells the scheduler that this program does shard.
  const std::string status = variable("GTEST_SHARD_STATUS_FILE");
  require(status.empty() || std::ofstream(status, std::ios::app).is_open(),
          "cannot write GTEST_SHARD_STATUS_FILE, {}", status);
}

}  // namespace opvet
