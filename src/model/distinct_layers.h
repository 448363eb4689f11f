#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/node_place.h"
#include "model/verdicts.h"

namespace opvet {

// A model's nodes, grouped by the case line that rebuilds them.
class DistinctLayers {
 public:
  static constexpr std::string_view kSignature = "# opvet layers";

  struct Unspelled {
    NodePlace place;
    std::string op;
    std::string type;
    std::string obstacle;
  };

  // The nodes that the examination came to, at the shapes that they had in it.
  void add(const Specimen& specimen, const SubgraphVerdicts& verdicts);

  // In the order in which they first occur.
  const std::vector<std::string>& lines() const { return lines_; }
  // Empty for a line that is none of these.
  std::vector<NodePlace> nodes_of(const std::string& line) const;
  const std::vector<Unspelled>& unspelled() const { return unspelled_; }

  // A file for --cases, with the nodes that have no line as comments. It holds none of the model's
  // names.
  std::string case_file() const;

 private:
  std::vector<std::string> lines_;
  std::map<std::string, std::vector<NodePlace>> nodes_;
  std::vector<Unspelled> unspelled_;
};

}  // namespace opvet
