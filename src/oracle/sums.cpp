#include "oracle/sums.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "oracle/sums.cpp"
#include "oracle/highway_targets.h"
// Includes this file again for each target.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace opvet::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::CappedTag<double, 8>;
using Single = hn::CappedTag<double, 1>;
constexpr size_t kLanes = hn::MaxLanes(Wide());

// The terms of one block: its panel of the right-hand matrix stays in the first-level cache.
constexpr size_t kDepthBlock = 256;
// With fewer rows than this, transposing the panel costs more than the arithmetic.
constexpr size_t kLeastRowsForPanels = 4;

constexpr size_t kPrefetchDistance = 2048;  // In bytes.

HWY_INLINE hn::Vec<Wide> load_wide(const double* from) { return hn::LoadU(Wide(), from); }
HWY_INLINE hn::Vec<Wide> load_wide(const float* from) {
  return hn::PromoteTo(Wide(), hn::LoadU(hn::Rebind<float, Wide>(), from));
}

// One vector of running sums. `kSums` says how many of Σt, Σt² and Σ|t| are kept.
template <class Tag, int kSums>
struct Accumulator {
  using Vector = hn::Vec<Tag>;

  HWY_INLINE void clear() { total = magnitude = energy = hn::Zero(Tag()); }

  HWY_INLINE void add(Vector left, Vector right) {
    if constexpr (kSums > 1) {
      const Vector term = hn::Mul(left, right);
      total = hn::Add(total, term);
      energy = hn::MulAdd(term, term, energy);
      if constexpr (kSums > 2) magnitude = hn::Add(magnitude, hn::Abs(term));
    } else {
      total = hn::MulAdd(left, right, total);
    }
  }

  HWY_INLINE void add(const Accumulator& other) {
    total = hn::Add(total, other.total);
    energy = hn::Add(energy, other.energy);
    magnitude = hn::Add(magnitude, other.magnitude);
  }

  // Each of the first `count` lanes goes to an output of its own.
  HWY_INLINE void add_lanes_to(Sums sums, size_t count) const {
    if (count == hn::MaxLanes(Tag())) {
      return each_sum(sums, [](Vector sum, double* out) HWY_ATTR {
        hn::StoreU(hn::Add(hn::LoadU(Tag(), out), sum), Tag(), out);
      });
    }
    each_sum(sums, [count](Vector sum, double* out) HWY_ATTR {
      std::array<double, kLanes> lanes;
      hn::StoreU(sum, Tag(), lanes.data());
      for (size_t lane = 0; lane < count; ++lane) out[lane] += lanes[lane];
    });
  }

  // All lanes go to one output.
  HWY_INLINE void add_across_to(Sums sums) const {
    each_sum(sums, [](Vector sum, double* out)
                       HWY_ATTR { *out += hn::GetLane(hn::SumOfLanes(Tag(), sum)); });
  }

  HWY_INLINE void each_sum(Sums sums, const auto& visit) const {
    visit(total, sums.total);
    if constexpr (kSums > 1) visit(energy, sums.energy);
    if constexpr (kSums > 2) visit(magnitude, sums.magnitude);
  }

  Vector total;
  Vector magnitude;
  Vector energy;
};

// kRows rows of the left matrix times one panel, all in registers.
template <int kSums, size_t kRows>
HWY_INLINE void multiply_panel(const double* left, size_t left_stride, const double* panel,
                               size_t depth, size_t columns, Sums sums, size_t stride) {
  Accumulator<Wide, kSums> accumulators[kRows];  // std::array is not compiled for the target.
#pragma GCC unroll 8
  for (auto& accumulator : accumulators) accumulator.clear();
  for (size_t k = 0; k < depth; ++k) {
    const auto right = hn::Load(Wide(), panel + k * kLanes);
#pragma GCC unroll 8
    for (size_t row = 0; row < kRows; ++row) {
      accumulators[row].add(hn::Set(Wide(), left[row * left_stride + k]), right);
    }
  }
#pragma GCC unroll 8
  for (size_t row = 0; row < kRows; ++row) {
    accumulators[row].add_lanes_to(sums.from(row * stride), columns);
  }
}

// A panel's columns lie far apart, where the processor does not foresee the next.
void prefetch_column(const MatrixProduct& product, size_t column, size_t k, size_t depth) {
  constexpr size_t kFloatsPerLine = 16;
  if (product.right_floats == nullptr || column >= product.columns) return;
  const float* first = product.right_floats + column * product.depth + k;
  for (size_t i = 0; i < depth; i += kFloatsPerLine) __builtin_prefetch(first + i);
}

template <int kSums>
void multiply_by_panels(const MatrixProduct& product, Sums sums, size_t stride) {
  // As many as the vector registers hold: 32 of the widest, else 16.
  constexpr size_t kRows = std::min(8, (kLanes == 8 ? 24 : 12) / kSums);
  HWY_ALIGN std::array<double, kDepthBlock * kLanes> panel;
  std::array<std::array<double, kDepthBlock>, kLanes> unpacked;
  std::array<const double*, kLanes> lanes;
  for (size_t k = 0; k < product.depth; k += kDepthBlock) {
    const size_t depth = std::min(kDepthBlock, product.depth - k);
    for (size_t first = 0; first < product.columns; first += kLanes) {
      const size_t columns = std::min(kLanes, product.columns - first);
      for (size_t lane = 0; lane < columns; ++lane) {
        lanes[lane] = product.right(first + lane, k, {unpacked[lane].data(), depth});
        prefetch_column(product, first + kLanes + lane, k, depth);
      }
      std::fill(lanes.begin() + columns, lanes.end(), lanes[0]);  // These are not stored.
      for (size_t i = 0; i < depth; ++i) {
#pragma GCC unroll 8
        for (size_t lane = 0; lane < kLanes; ++lane) {
          panel[i * kLanes + lane] = lanes[lane][i];
        }
      }
      const auto multiply = [&]<size_t kCount>(size_t row) HWY_ATTR {
        multiply_panel<kSums, kCount>(product.left + row * product.depth + k, product.depth,
                                      panel.data(), depth, columns, sums.from(row * stride + first),
                                      stride);
      };
      size_t row = 0;
      for (; row + kRows <= product.rows; row += kRows) multiply.template operator()<kRows>(row);
      for (; row + 3 <= product.rows; row += 3) multiply.template operator()<3>(row);
      for (; row < product.rows; ++row) multiply.template operator()<1>(row);
    }
  }
}

template <int kSums, class Element>
HWY_INLINE void add_dot(const double* left, const Element* right, size_t depth, Sums sums) {
  // Several chains, so that one addition need not wait for the last.
  constexpr size_t kChains = 4;
  size_t k = 0;
  if (depth >= 2 * kLanes) {
    Accumulator<Wide, kSums> chains[kChains];
#pragma GCC unroll 8
    for (auto& accumulator : chains) accumulator.clear();
    for (; k + kChains * kLanes <= depth; k += kChains * kLanes) {
      __builtin_prefetch(right + k + kPrefetchDistance / sizeof(Element));
#pragma GCC unroll 4
      for (size_t chain = 0; chain < kChains; ++chain) {
        const size_t at = k + chain * kLanes;
        chains[chain].add(hn::LoadU(Wide(), left + at), load_wide(right + at));
      }
    }
    for (; k + kLanes <= depth; k += kLanes)
      chains[0].add(hn::LoadU(Wide(), left + k), load_wide(right + k));
#pragma GCC unroll 4
    for (size_t chain = 1; chain < kChains; ++chain) chains[0].add(chains[chain]);
    chains[0].add_across_to(sums);
  }
  Accumulator<Single, kSums> tail;
  tail.clear();
  for (; k < depth; ++k) tail.add(hn::Set(Single(), left[k]), hn::Set(Single(), right[k]));
  tail.add_lanes_to(sums, 1);
}

template <int kSums>
void multiply_by_dots(const MatrixProduct& product, Sums sums, size_t stride) {
  std::array<double, 4 * kDepthBlock> column;
  const auto add_dots = [&](size_t index, size_t k, const auto* right, size_t depth) HWY_ATTR {
    for (size_t row = 0; row < product.rows; ++row) {
      add_dot<kSums>(product.left + row * product.depth + k, right, depth,
                     sums.from(row * stride + index));
    }
  };
  for (size_t index = 0; index < product.columns; ++index) {
    if (product.right_floats != nullptr) {
      add_dots(index, 0, product.right_floats + index * product.depth, product.depth);
      continue;
    }
    for (size_t k = 0; k < product.depth; k += column.size()) {
      const size_t depth = std::min(column.size(), product.depth - k);
      add_dots(index, k, product.right(index, k, {column.data(), depth}), depth);
    }
  }
}

// kVectors vectors of lanes at a time. Returns the first lane that is left over.
template <class Tag, size_t kVectors, int kSums>
HWY_INLINE size_t add_taps_from(size_t lane, std::span<const Tap> taps, size_t lanes, Sums sums) {
  constexpr size_t kStep = hn::MaxLanes(Tag());
  for (; lane + kVectors * kStep <= lanes; lane += kVectors * kStep) {
    Accumulator<Tag, kSums> accumulators[kVectors];
#pragma GCC unroll 8
    for (auto& accumulator : accumulators) accumulator.clear();
    for (const Tap& tap : taps) {
#pragma GCC unroll 4
      for (size_t i = 0; i < kVectors; ++i) {
        const size_t at = lane + i * kStep;
        accumulators[i].add(hn::LoadU(Tag(), tap.left + at), hn::LoadU(Tag(), tap.right + at));
      }
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < kVectors; ++i)
      accumulators[i].add_lanes_to(sums.from(lane + i * kStep), kStep);
  }
  return lane;
}

template <int kSums>
void add_all_taps(std::span<const Tap> taps, size_t lanes, Sums sums) {
  size_t lane = add_taps_from<Wide, 4, kSums>(0, taps, lanes, sums);
  lane = add_taps_from<Wide, 1, kSums>(lane, taps, lanes, sums);
  lane = add_taps_from<hn::CappedTag<double, 4>, 1, kSums>(lane, taps, lanes, sums);
  lane = add_taps_from<hn::CappedTag<double, 2>, 1, kSums>(lane, taps, lanes, sums);
  add_taps_from<Single, 1, kSums>(lane, taps, lanes, sums);
}

// Calls the template `kernel` for as many sums as are wanted.
HWY_INLINE void for_wanted_sums(Sums sums, const auto& kernel) {
  if (sums.magnitude == nullptr) return kernel.template operator()<1>();
  if (!sums.needs_magnitude) return kernel.template operator()<2>();
  kernel.template operator()<3>();
}

}  // namespace

void add_product_on_target(const MatrixProduct& product, Sums sums, size_t stride) {
  for_wanted_sums(sums, [&]<int kSums>() HWY_ATTR {
    if (product.rows < kLeastRowsForPanels) return multiply_by_dots<kSums>(product, sums, stride);
    multiply_by_panels<kSums>(product, sums, stride);
  });
}

void add_taps_on_target(std::span<const Tap> taps, size_t lanes, Sums sums) {
  for_wanted_sums(sums, [&]<int kSums>() HWY_ATTR { add_all_taps<kSums>(taps, lanes, sums); });
}

}  // namespace opvet::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opvet {

void add_product(const MatrixProduct& product, Sums sums, size_t stride) {
  OPVET_ON_WIDEST(add_product_on_target)(product, sums, stride);
}

void add_taps(std::span<const Tap> taps, size_t lanes, Sums sums) {
  OPVET_ON_WIDEST(add_taps_on_target)(taps, lanes, sums);
}

}  // namespace opvet
#endif
