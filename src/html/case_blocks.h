#pragma once

#include <array>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/results_reader.h"
#include "report/verdict_names.h"

namespace opvet {

// Packs cases into blocks that the page unpacks one at a time. Each has cases of one verdict, and
// stores what they have in common, such as a reason and a log, once.
class CaseBlocks {
 public:
  void add(const StoredResult& result);
  // The blocks' elements.
  const std::vector<std::string>& finish();

 private:
  struct Block {
    std::vector<std::string> lines;
    std::vector<size_t> outcome_of;
    std::vector<JsonObject> outcomes;
    std::unordered_map<std::string, size_t> places;  // In `outcomes`.
    size_t bytes = 0;
  };

  void pack(size_t verdict);

  std::array<Block, kVerdictNames.size()> open_;
  std::vector<std::string> elements_;
};

}  // namespace opvet
