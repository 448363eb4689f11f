#include "cases/data.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>

#include "graph/elements.h"
#include "oracle/arithmetic.h"
#include "oracle/scratch.h"

namespace opvet {
namespace {

constexpr double kSparseDensity = 0.3;
constexpr Arithmetic kHalf = arithmetic_of(Precision::fp16);

// Faster than std::floor on targets without an instruction for it. For |x| < 2^62.
double round_down(double x) {
  const auto truncated = static_cast<double>(static_cast<int64_t>(x));
  return truncated > x ? truncated - 1 : truncated;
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
      for (double& value : values) value = std::abs(value) < kHalf.floor ? 0 : round_to_half(value);
    }
    if (fill_.nonzero || fill_.range.low > 0) {
      const double least = whole_ ? 1 : kHalf.floor;
      std::ranges::replace(values, 0.0, range_.high > 0 ? least : -least);
    }
    if (kind_ == DataKind::special) add_special_values(first, values);
    if (zero_point_ != 0) {
      for (double& value : values) value += zero_point_;
    }
    if (tensor_.sparse) {
      for (double& value : values) value = random_.unit() < kSparseDensity ? value : 0;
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

  void draw(size_t first, std::span<double> values) {
    const auto each = [&](auto next) {
      for (double& value : values) value = next();
    };
    if (tensor_.type == ElementType::boolean) {
      const double share = share_of_true();
      return each([&] { return random_.unit() < share ? 1 : 0; });
    }
    switch (kind_) {
      case DataKind::ties:
        return each([&, step = tie_step()] { return tie(step); });
      case DataKind::wide:
        return each([&, octaves = std::ilogb(std::max(reach_, 1.0))] { return wide(octaves); });
      case DataKind::extreme:
        return each([&] { return extreme(); });
      case DataKind::sweep:
        return each([&] { return sweep(first++); });
      case DataKind::exact:
      case DataKind::odd:
        return each([&] { return exact(); });
      default:
        // On a copy, which the compiler can keep in a register.
        Random random = random_;
        if (whole_) {
          each([&, range = range_] {
            return round_down(random.uniform(range.low, range.high + 1));
          });
        } else {
          each([&, range = range_] { return random.uniform(range.low, range.high); });
        }
        random_ = random;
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

  double tie(double step) {
    const double value = step * random_.between(-6, 6);
    const bool fits = value >= range_.low && value <= range_.high;
    return std::clamp(fits ? value : -value, range_.low, range_.high);
  }

  // Half of the values stay near 1, where most functions change most.
  double wide(int octaves) {
    const int limit = !whole_ && random_.one_in(2) ? std::min(octaves, 6) : octaves;
    const int exponent = random_.between(whole_ ? -1 : -limit, limit);
    const double power = std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
    double magnitude = random_.uniform(1, 2) * power;
    if (magnitude > reach_) magnitude /= 2;
    const bool negative = range_.low < 0 && (range_.high <= 0 || random_.one_in(2));
    if (!whole_) return negative ? -magnitude : magnitude;
    return std::clamp(negative ? -round_down(magnitude) : round_down(magnitude), range_.low,
                      range_.high);
  }

  // At or just inside `range_.high`, which is the lower end if the ends were swapped.
  double extreme() {
    const double inside =
        random_.one_in(2) ? 0 : (range_.low - range_.high) * random_.uniform(0, 0.02);
    return range_.high + (whole_ ? round_down(inside + 0.5) : inside);
  }

  double sweep(size_t element) const {
    const double span = range_.high - range_.low + (whole_ ? 1 : 0);
    // One step at a time if that gets through the range, so that none is missed.
    const double period =
        whole_ ? std::min(span, static_cast<double>(size_)) : static_cast<double>(size_);
    const double turns = sweep_start_ + static_cast<double>(element) / period;
    if (whole_ && period == span) {
      return range_.low + static_cast<double>((element + static_cast<size_t>(sweep_start_ * span)) %
                                              static_cast<size_t>(span));
    }
    const double offset = (turns - round_down(turns)) * span;
    return range_.low + (whole_ ? round_down(offset) : offset);
  }

  // Thinned until the positive terms of a sum, and the negative ones, stay where every whole number
  // can be held: below 2^11 in fp16, and 2^24 in float32.
  double exact() {
    const double sign = random_.one_in(2) ? 1 : -1;
    if (fill_.use == Fill::kWeights) return sign;
    if (fill_.use == Fill::kBias) return random_.between(-3, 3);
    const auto terms = static_cast<double>(fill_.terms);
    if (kind_ == DataKind::odd)
      return random_.unit() * terms < 8000 ? sign * (2 * random_.between(1024, 2047) + 1) : 0;
    return random_.unit() < std::min(2.0 / 3, (half_ ? 3000 : 2e7) / terms) ? sign : 0;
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
  std::array<double, kTileSize> buffer;
  for (size_t first = 0; first < size; first += kTileSize) {
    const std::span values(buffer.data(), std::min(kTileSize, size - first));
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
