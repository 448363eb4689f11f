#include "cases/data.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>

#include "graph/elements.h"
#include "graph/vectorized.h"
#include "oracle/arithmetic.h"

namespace opvet {
namespace {

constexpr size_t kChunkSize = 512;  // Part of what a seed means: special values are drawn by chunk.
constexpr double kSparseDensity = 0.3;
constexpr Arithmetic kHalf = arithmetic_of(Precision::fp16);

// The choices for one element. Data is most of what a case costs to make, so each element takes one
// random number, and no branch depends on it.
struct Bits {
  double unit() const { return static_cast<double>(static_cast<int64_t>(bits >> 24)) * 0x1p-40; }
  double sign() const { return 1 - 2 * static_cast<double>(static_cast<int64_t>(bits & 1)); }
  int64_t coin() const { return static_cast<int64_t>(bits >> 1 & 1); }
  int64_t below(int64_t count) const {
    return static_cast<int64_t>(bits >> 2 & 0x3FFFFF) * count >> 22;
  }

  uint64_t bits;
};

// Adding this and taking it away again rounds to a whole number, for |x| < 2^51.
constexpr double kWholeCarrier = 0x1.8p52;

void change(std::span<double> values, auto f) {
  vector_for(values.size(), [=](size_t i) { values[i] = f(values[i]); });
}

// Makes values in the units that the tensor stores, counted from its zero point.
class DataMaker {
 public:
  DataMaker(const Tensor& tensor, const Fill& fill, DataKind kind, bool half, Random random)
      : tensor_(tensor),
        fill_(fill),
        random_(random),
        size_(tensor.size()),
        whole_(!is_float(tensor.type)),
        half_(!whole_ && (half || tensor.type == ElementType::f16)),
        kind_(kind_for(kind)),
        range_(fill.range),
        reach_(half_ ? std::min(fill.reach, 1 / kHalf.floor) : fill.reach) {
    if (half_)
      range_ = {std::max(range_.low, -kHalf.largest), std::min(range_.high, kHalf.largest)};
    if (whole_) fit_range_to_type();
    narrow_range_to_kind();
    sweep_start_ = random_.unit();
  }

  void make(size_t first, std::span<double> values) {
    draw(first, values);
    if (half_) {
      change(values, [](double x) { return std::abs(x) < kHalf.floor ? 0 : round_to_half(x); });
    }
    if (fill_.nonzero || fill_.range.low > 0) {
      const double least = whole_ ? 1 : kHalf.floor;
      change(values,
             [other = range_.high > 0 ? least : -least](double x) { return x == 0 ? other : x; });
    }
    if (kind_ == DataKind::special) add_special_values(first, values);
    if (zero_point_ != 0) change(values, [zero = zero_point_](double x) { return x + zero; });
    if (tensor_.sparse) {
      for (double& value : values)
        value = static_cast<int>(random_.unit() < kSparseDensity) * value + 0.0;
    }
  }

 private:
  DataKind kind_for(DataKind kind) const {
    const bool for_sums = kind == DataKind::exact || kind == DataKind::odd;
    if (fill_.use == Fill::kFixed || (for_sums && whole_)) return DataKind::random;
    if (for_sums) return half_ || fill_.use != Fill::kValues ? DataKind::exact : kind;
    if (fill_.use == Fill::kBias) return DataKind::random;
    if (kind == DataKind::special && (whole_ || fill_.use == Fill::kWeights))
      return DataKind::random;
    // One-signed weights too, so that the sums do not cancel.
    return kind == DataKind::negative && fill_.use == Fill::kWeights ? DataKind::positive : kind;
  }

  void fit_range_to_type() {
    const TypeInfo& type = info(tensor_.type);
    Range limits{type.lowest, type.highest};
    if (tensor_.quantized()) {
      zero_point_ = tensor_.zero_point();
      limits = {limits.low - zero_point_, limits.high - zero_point_};
      range_ = range_.times(1.0 / *std::ranges::max_element(tensor_.quantization.scales));
    } else if (fill_.use == Fill::kValues) {
      // The lowest integer has no negative, which kernels may trap on.
      limits.low = std::max(limits.low, -limits.high);
      if (kind_ == DataKind::wide || kind_ == DataKind::extreme) {
        range_ = {range_.low < 0 ? -reach_ : range_.low, reach_};
      }
    }
    range_ = {std::round(std::clamp(range_.low, limits.low, limits.high)),
              std::round(std::clamp(range_.high, limits.low, limits.high))};
    reach_ = range_.magnitude();
  }

  void narrow_range_to_kind() {
    if (kind_ == DataKind::positive && range_.high > 0) range_.low = std::max(range_.low, 0.0);
    if (kind_ == DataKind::negative && range_.low < 0) range_.high = std::min(range_.high, 0.0);
    if (kind_ == DataKind::extreme && random_.one_in(2) && range_.low < 0)
      std::swap(range_.low, range_.high);
  }

  double carrier() const { return whole_ ? kWholeCarrier : 0; }

  void each(std::span<double> values, auto value_from) {
    vector_for(values.size(),
               [=, random = random_](size_t i) { values[i] = value_from(Bits{random.ahead(i)}); });
    random_.skip(values.size());
  }

  void draw(size_t first, std::span<double> values) {
    const Range range = range_;
    if (tensor_.type == ElementType::boolean) {
      return each(values,
                  [share = share_of_true()](Bits bits) { return bits.unit() < share ? 1.0 : 0.0; });
    }
    switch (kind_) {
      case DataKind::ties:
        return each(values, [range, step = tie_step()](Bits bits) {
          const double value = step * (bits.below(13) - 6);
          return limited(range.low < 0 ? value : std::abs(value), range.low, range.high);
        });
      case DataKind::wide:
        return draw_wide(values);
      case DataKind::extreme:
        // At or just inside `high`, which is the lower end if the ends were swapped.
        return each(values, [range, carrier = carrier()](Bits bits) {
          const double inside = bits.coin() * bits.unit() * (range.low - range.high) * 0.02;
          return range.high + (inside + carrier - carrier);
        });
      case DataKind::sweep:
        return draw_sweep(first, values);
      case DataKind::exact:
      case DataKind::odd:
        return draw_exact(values);
      default:
        if (!whole_) {
          return each(values, [range](Bits bits) {
            return range.low + (range.high - range.low) * bits.unit();
          });
        }
        return each(values, [range](Bits bits) {
          return range.low + static_cast<double>(
                                 static_cast<int64_t>((range.high - range.low + 1) * bits.unit()));
        });
    }
  }

  // Lopsided enough that an "any" or an "all" can go either way.
  double share_of_true() const {
    if (kind_ == DataKind::positive) return 0.9;
    if (kind_ == DataKind::negative) return 0.1;
    if (kind_ == DataKind::extreme) return sweep_start_ < 0.5 ? 0.002 : 0.998;
    return 0.5;
  }

  // An odd number of halves, where the range has room for that.
  double tie_step() const {
    const double magnitude = range_.magnitude();
    if (whole_) return tensor_.quantized() ? std::max(1.0, std::floor(magnitude / 8)) : 1;
    if (magnitude < 3) return std::ldexp(1.0, std::ilogb(std::max(magnitude, 1e-30) / 4));
    return std::floor(magnitude / 8) + 0.5;
  }

  // Half of the floats stay near 1, where most functions change most.
  void draw_wide(std::span<double> values) {
    const int octaves = std::ilogb(std::max(reach_, 1.0));
    const int fewer = whole_ ? 0 : octaves - std::min(octaves, 6);
    const Range range =
        whole_ ? range_ : Range{range_.low < 0 ? -reach_ : 0, range_.high > 0 ? reach_ : 0};
    const double if_heads = range.high > 0 ? 1 : -1;
    const double if_tails = range.low < 0 ? -1 : if_heads;
    const int64_t lowest = whole_ ? -2 : -octaves;
    each(values, [=, carrier = carrier()](Bits bits) {
      const int64_t top = octaves - bits.coin() * fewer;
      const int64_t bottom = lowest + bits.coin() * fewer;
      const int64_t exponent = bottom + bits.below(top - bottom + 1);
      const double magnitude =
          (1 + bits.unit()) * std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
      const double value = magnitude * (bits.sign() > 0 ? if_heads : if_tails);
      return limited(value + carrier - carrier, range.low, range.high);
    });
  }

  // One step at a time if that gets through the range, so that none is missed.
  void draw_sweep(size_t first, std::span<double> values) const {
    const double span = range_.high - range_.low + (whole_ ? 1 : 0);
    const size_t period =
        whole_ && span < static_cast<double>(size_) ? static_cast<size_t>(span) : size_;
    const double step = span / static_cast<double>(period);
    const double start = sweep_start_ * static_cast<double>(period);
    const double phase = start - std::floor(start);
    size_t position = (first + static_cast<size_t>(start)) % period;
    for (double& value : values) {
      const double offset = (static_cast<double>(position) + phase) * step;
      value = range_.low + (whole_ ? static_cast<double>(static_cast<int64_t>(offset)) : offset);
      if (++position == period) position = 0;
    }
  }

  // Thinned until the positive terms of a sum, and the negative ones, stay where every whole number
  // can be held: below 2^11 in fp16, and 2^24 in float32.
  void draw_exact(std::span<double> values) {
    if (fill_.use == Fill::kWeights) return each(values, [](Bits bits) { return bits.sign(); });
    if (fill_.use == Fill::kBias) return each(values, [](Bits bits) { return bits.below(7) - 3; });
    const bool odd = kind_ == DataKind::odd;
    const double room = odd ? 8000 : (half_ ? 3000 : 2e7);
    const double density = std::min(odd ? 1 : 2.0 / 3, room / static_cast<double>(fill_.terms));
    const int64_t least = odd ? 2049 : 1;
    const int64_t choices = odd ? 1024 : 1;
    each(values, [=, lowest_sign = range_.low < 0 ? -1.0 : 1.0](Bits bits) {
      const auto magnitude = static_cast<double>(least + 2 * bits.below(choices));
      return bits.unit() < density ? std::max(bits.sign(), lowest_sign) * magnitude : 0;
    });
  }

  void add_special_values(size_t first, std::span<double> values) {
    const double largest = half_ ? kHalf.largest : FLT_MAX;
    const double subnormal = half_ ? 0x1p-20 : 0x1p-140;
    for (size_t i = first; i < first + values.size(); ++i) {
      const bool landmark = i == 0 || i == size_ / 2 || i + 1 == size_;
      if (!random_.one_in(landmark ? 2 : 16)) continue;
      values[i - first] = random_.pick<double>(
          {NAN, NAN, INFINITY, -INFINITY, -0.0, subnormal, -subnormal, largest, -largest});
    }
  }

  const Tensor& tensor_;
  const Fill& fill_;
  Random random_;
  size_t size_;
  bool whole_;
  bool half_;
  DataKind kind_;
  Range range_;
  double reach_;
  double zero_point_ = 0;
  double sweep_start_ = 0;
};

}  // namespace

Bytes make_data(const Tensor& tensor, const Fill& fill, DataKind kind, bool half, Random random) {
  const size_t size = tensor.size();
  if (fill.custom) {
    std::vector<double> values(size);
    fill.custom(random, values);
    return to_bytes(tensor.type, values);
  }
  Bytes bytes(byte_size(tensor.type, size));
  DataMaker maker(tensor, fill, kind, half, random);
  std::array<double, kChunkSize> buffer;
  for (size_t first = 0; first < size; first += kChunkSize) {
    const std::span values(buffer.data(), std::min(kChunkSize, size - first));
    maker.make(first, values);
    narrow(tensor.type, values, first, bytes.data());
  }
  return bytes;
}

bool is_independent(DataKind kind) {
  return kind == DataKind::random || kind == DataKind::positive || kind == DataKind::negative ||
         kind == DataKind::wide;
}

}  // namespace opvet
