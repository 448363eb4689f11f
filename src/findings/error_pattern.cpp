#include "findings/error_pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "graph/elements.h"
#include "oracle/steps.h"
#include "report/text_table.h"
#include "subjects/job.h"

namespace opvet {
namespace {

constexpr int kMapSide = 48;
// A pattern that scattered errors would show more often than this is not named.
constexpr double kChance = 0.02;

std::string axis_name(const Tensor& tensor, int axis) {
  constexpr std::array kNhwc{"batch", "row", "column", "channel"};
  constexpr std::array kNchw{"batch", "channel", "row", "column"};
  if (tensor.shape.size() == 4) return (tensor.layout == Layout::nhwc ? kNhwc : kNchw)[axis];
  return fmt::format("axis {}", axis);
}

// Of the positions along one axis that `hit` marks.
std::string place_along(const std::vector<bool>& hit, const std::string& name, size_t wrong) {
  const auto size = static_cast<int>(hit.size());
  const auto count = static_cast<int>(std::ranges::count(hit, true));
  if (std::pow(static_cast<double>(count) / size, static_cast<double>(wrong)) > kChance) return "";
  const auto lead = static_cast<int>(std::ranges::find(hit, false) - hit.begin());
  const auto tail = static_cast<int>(std::find(hit.rbegin(), hit.rend(), false) - hit.rbegin());
  const auto first = static_cast<int>(std::ranges::find(hit, true) - hit.begin());
  const bool named = !name.starts_with("axis");
  const auto some = [&](int many) {
    const std::string noun = named ? name : "position";
    const std::string of = named ? "" : " of " + name;
    if (many == 1) return noun + of;
    return fmt::format("{} {}{}{}", many, noun, noun == "batch" ? "es" : "s", of);
  };
  if (tail == count) {
    return first == 1 && count > 1 ? "past the first " + some(1) : "in the last " + some(count);
  }
  if (lead == count) return "in the first " + some(count);
  if (lead + tail == count) return fmt::format("in the first {} and last {}", lead, some(tail));
  if (count == 1 && wrong > 1)
    return fmt::format("at index {} of {}", first, named ? "the " + name + " axis" : name);
  return "";
}

std::string place_of(const Tensor& tensor, const std::vector<size_t>& wrong) {
  const size_t size = tensor.size();
  if (size >= 8 && wrong.front() + wrong.size() == size && 2 * wrong.size() < size &&
      wrong.size() < static_cast<size_t>(tensor.shape.back())) {
    return wrong.size() == 1 ? "only the last" : fmt::format("only the last {}", wrong.size());
  }
  const Dims strides = strides_of(tensor.shape);
  std::vector<std::string> places;
  for (int axis = 0; axis < tensor.shape.size(); ++axis) {
    std::vector<bool> hit(tensor.shape[axis]);
    for (const size_t element : wrong) hit[element / strides[axis] % hit.size()] = true;
    std::string place = place_along(hit, axis_name(tensor, axis), wrong.size());
    if (!place.empty()) places.push_back(std::move(place));
  }
  return places.empty() ? "" : fmt::format("only {}", fmt::join(places, " and "));
}

std::string look_of(const Tensor& tensor, const Allowed& allowed, const std::vector<double>& got,
                    const std::vector<double>& earlier, const std::vector<size_t>& wrong) {
  const auto nearly_all = [&](const auto& holds) {
    return 10 * static_cast<size_t>(std::ranges::count_if(wrong, holds)) >= 9 * wrong.size();
  };
  const auto error = [&](size_t i) { return got[i] - allowed.values[i]; };
  for (const size_t invocation : {0, 2}) {
    const Bytes marked(sizeof(int64_t), output_marker(invocation));
    double marker = 0;
    widen(tensor.type, marked.data(), 0, {&marker, 1});
    const bool telling = info(tensor.type).bits > 8 || wrong.size() > 2;
    if (telling && nearly_all([&](size_t i) { return got[i] == marker; })) return "left unwritten";
  }
  if (nearly_all([&](size_t i) { return std::isnan(got[i]); })) return "NaN";
  if (nearly_all([&](size_t i) { return !std::isfinite(got[i]); })) return "infinite or NaN";
  const double zero = tensor.quantization.per_tensor() ? tensor.zero_point() : 0;
  if (nearly_all([&](size_t i) { return got[i] == zero; })) return "zeros";
  if (!earlier.empty() && nearly_all([&](size_t i) { return got[i] == earlier[i]; })) {
    return "stale, as the invocation before left them";
  }
  const bool several = wrong.size() >= 6;
  const bool high = several && nearly_all([&](size_t i) { return error(i) > 0; });
  const bool low = several && nearly_all([&](size_t i) { return error(i) < 0; });
  if (!is_float(tensor.type) &&
      nearly_all([&](size_t i) { return std::abs(error(i)) <= allowed.bounds[i] + 1.01; })) {
    return high ? "one step too high" : (low ? "one step too low" : "one step off");
  }
  double largest = 0;
  for (const size_t i : wrong) largest = std::max(largest, std::abs(allowed.values[i]));
  if (is_float(tensor.type) &&
      nearly_all([&](size_t i) { return std::abs(error(i)) < 0x1p-9 * largest; })) {
    return "off by no more than fp16 would be";
  }
  if (!several) return "";
  if (nearly_all([&](size_t i) { return got[i] == got[wrong.front()]; })) {
    return fmt::format("all {:.7g}", got[wrong.front()]);
  }
  if (nearly_all([&](size_t i) {
        return std::abs(got[i] + allowed.values[i] - 2 * zero) <= allowed.bounds[i];
      })) {
    return "of the wrong sign";
  }
  return high ? "too high" : (low ? "too low" : "");
}

// Columns are the last axis that is longer than 1, and rows all those before it.
ErrorMap map_of(const Tensor& tensor, const std::vector<size_t>& wrong) {
  std::vector<std::string> names;
  size_t width = 1;
  for (int axis = 0; axis < tensor.shape.size(); ++axis) {
    if (tensor.shape[axis] == 1) continue;
    names.push_back(axis_name(tensor, axis));
    width = tensor.shape[axis];
  }
  const size_t height = tensor.size() / width;
  ErrorMap map{.rows = static_cast<int>(std::min<size_t>(height, kMapSide)),
               .columns = static_cast<int>(std::min<size_t>(width, kMapSide))};
  if (!names.empty()) {
    map.column_label = names.back();
    map.row_label = fmt::format("{}", fmt::join(names.begin(), names.end() - 1, ", "));
  }
  const auto cell_of = [&](size_t element) {
    return element / width * map.rows / height * map.columns +
           element % width * map.columns / width;
  };
  std::vector<double> all(map.rows * map.columns);
  std::vector<double> hits(all.size());
  for (size_t element = 0, size = tensor.size(); element < size; ++element) ++all[cell_of(element)];
  for (const size_t element : wrong) ++hits[cell_of(element)];
  for (size_t cell = 0; cell < all.size(); ++cell) {
    map.percent_wrong.push_back(static_cast<uint8_t>(std::ceil(100 * hits[cell] / all[cell])));
  }
  return map;
}

std::vector<double> widened(const Tensor& tensor, const Bytes& stored) {
  if (stored.size() != byte_size(tensor.type, tensor.size())) return {};
  std::vector<double> values(tensor.size());
  widen(tensor.type, stored.data(), 0, values);
  return values;
}

}  // namespace

Allowed::Allowed(const Operand& estimates) : values(estimates.size()), bounds(estimates.size()) {
  estimates.read(Field::value, 0, values);
  estimates.read(Field::radius, 0, bounds);
  for (size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i] + bounds[i])) bounds[i] = INFINITY;
  }
  if (!estimates.tensor().quantized()) return;
  const Quantizer quantizer(estimates.tensor(), Rounding::strict);
  // Both are multiples of half a step, but for the rounding of the scale.
  const auto in_steps = [&](double real, size_t i) {
    return std::round(2 * real / quantizer.scale(i)) / 2;
  };
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = in_steps(values[i], i) + quantizer.zero_point(i);
    bounds[i] = in_steps(bounds[i], i);
  }
}

ErrorPattern pattern_of(const Tensor& tensor, const Allowed& allowed, const Bytes& actual,
                        const Bytes& earlier) {
  const std::vector<double> got = widened(tensor, actual);
  std::vector<size_t> wrong;
  for (size_t i = 0; i < got.size(); ++i) {
    const bool within = std::abs(got[i] - allowed.values[i]) <= allowed.bounds[i];
    if (!within && std::isfinite(allowed.bounds[i])) wrong.push_back(i);
  }
  if (wrong.empty()) return {};
  return {wrong.size(), tensor.size(), place_of(tensor, wrong),
          look_of(tensor, allowed, got, widened(tensor, earlier), wrong), map_of(tensor, wrong)};
}

std::string describe(const ErrorPattern& pattern) {
  const bool one = pattern.wrong == 1;
  return fmt::format("{} of {} {} wrong{}{}.", with_commas(pattern.wrong),
                     count_of(pattern.total, "element"), one ? "is" : "are",
                     pattern.place.empty() ? "" : ", " + pattern.place,
                     pattern.look.empty() ? "" : "; wrong values are " + pattern.look);
}

}  // namespace opvet
