// case_features NAME... < LINES: for each case line, a JSON object with those features of its
// nodes.
#include <algorithm>
#include <iostream>

#include "findings/cause.h"
#include "report/json_object.h"

int main(int argc, char** argv) try {
  using namespace opvet;
  const std::vector<std::string_view> wanted(argv + 1, argv + argc);
  const bool with_values = std::ranges::any_of(wanted, takes_values);
  for (std::string line; std::getline(std::cin, line);) {
    const Case test_case = parse_case(line);
    std::vector<JsonObject> nodes(test_case.nodes.size());
    for (size_t node = 0; node < nodes.size(); ++node) {
      nodes[node].add("op", test_case.nodes[node].op->name);
      for (const Feature& feature : features_of(test_case, node, with_values)) {
        if (std::ranges::count(wanted, feature.name) == 0) continue;
        if (feature.kind == Feature::kWord) {
          nodes[node].add(feature.name, feature.word);
        } else {
          nodes[node].add(feature.name, feature.number);
        }
      }
    }
    std::cout
        << JsonObject().add("shows_values", shows_values(test_case)).add("nodes", nodes).line();
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
