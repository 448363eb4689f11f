#pragma once

#include <memory>
#include <string>
#include <vector>

namespace re2 {
class RE2;
}  // namespace re2

namespace opvet {

// A file in the format of TFLite's --acceleration_test_config_path: which cases must be delegated.
class Allowlist {
 public:
  // Throws Error, naming the file and the line.
  explicit Allowlist(const std::string& path);

  bool demands(const std::string& line) const;

 private:
  struct Rule {
    std::shared_ptr<const re2::RE2> pattern;
    bool denies;
  };

  std::vector<Rule> rules_;
};

}  // namespace opvet
