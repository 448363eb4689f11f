#pragma once

#include <array>
#include <string>

#include "graph/graph.h"
#include "oracle/profile.h"
#include "oracle/sink.h"

namespace opvet {

// One element, in the units in which it is stored.
struct Mismatch {
  size_t element = 0;
  double got = 0;
  double expected = 0;
  double bound = 0;
};

// How one output of a back end stands against the oracle.
struct Agreement {
  size_t outside = 0;  // Elements outside their bounds,
  Mismatch worst;      // and the one that is farthest out.
  // Not empty if the errors, taken together, are larger or more one-sided than rounding explains.
  std::string statistic;
  size_t open = 0;  // Elements that may have any value.
  // Those among them where IEEE arithmetic gives infinity or NaN and the back end did not.
  size_t not_ieee = 0;
  Mismatch first_not_ieee;

  bool holds() const { return outside == 0 && statistic.empty(); }
};

// Judges a back end's output as the estimates for it arrive.
class Comparison : public Sink {
 public:
  // `independent_data`: the inputs were drawn independently, so statistics on the errors hold.
  Comparison(const Tensor& tensor, const uint8_t* got, const Profile& profile,
             bool independent_data)
      : tensor_(tensor), got_(got), profile_(profile), independent_data_(independent_data) {}

  Agreement agreement() const;

 protected:
  void consume(size_t first, const Tile& tile) override;

 private:
  // Rounding errors of the quantised elements on one side of the zero point.
  struct Side {
    size_t count = 0;
    double error = 0;
    uint64_t fractions = 0;  // One bit for each 64th of a step in which an exact result fell.
  };

  Estimate choose(size_t position, std::span<const Estimate> candidates) override;
  void compare_plain(size_t first, const Tile& tile, std::span<const double> got);
  void compare_quantized(size_t first, const Tile& tile, std::span<const double> got);
  void record(const Mismatch& mismatch);

  const Tensor& tensor_;
  const uint8_t* got_;
  Profile profile_;
  bool independent_data_;
  Agreement agreement_;
  double worst_ratio_ = 0;
  double squared_errors_ = 0;  // In units of each element's sigma.
  double noisy_elements_ = 0;
  std::array<Side, 2> sides_;
};

}  // namespace opvet
