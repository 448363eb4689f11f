#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "graph/function_ref.h"
#include "report/result.h"

namespace opvet {

// A run's passes and failures, in their order. They lie in a file without a name, so that memory
// does not grow with the run. Every call throws Error if the disk fails.
class Evidence {
 public:
  explicit Evidence(std::string folder) : folder_(std::move(folder)) {}

  void add(const Result& result);

  void for_each(FunctionRef<void(const Result&)> visit) const;

 private:
  void check(bool succeeded) const;

  std::string folder_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, std::fclose};
  size_t count_ = 0;
};

// Whether a result's `op`, such as "PAD+CONV_2D", names that operator.
bool holds_operator(std::string_view label, std::string_view op);

inline bool is_graph(const Result& result) { return result.op.find('+') != std::string::npos; }

}  // namespace opvet
