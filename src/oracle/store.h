#pragma once

#include "oracle/operand.h"
#include "oracle/profile.h"
#include "oracle/sink.h"

namespace opvet {

// Keeps an inner tensor's estimates for the nodes that read it, as they are once a back end has
// stored them in the tensor's type.
class Store : public Sink {
 public:
  Store(const Tensor& tensor, const Profile& profile) : operand_(tensor), profile_(profile) {}

  Operand take();

 private:
  void consume(size_t first, const Tile& tile) override;
  Estimate choose(size_t /*position*/, std::span<const Estimate> candidates) override {
    return hull(candidates);
  }

  Operand operand_;
  Profile profile_;
};

// The values that the oracle can stand behind in a tensor that is not quantised. Beyond them a
// float overflows and an integer wraps, and correct back ends differ.
struct Limits {
  Limits(const Tensor& tensor, Precision precision);
  bool hold(Estimate x) const { return x.low() >= lowest && x.high() <= highest; }

  double lowest;
  double highest;
};

}  // namespace opvet
