#include "ops/shared/area.h"

namespace opvet {
namespace {

// The pixels of one axis that one output pixel averages.
struct Footprint {
  int first = 0;
  std::vector<double> weights;
  double slip = 0;    // How much weight float32 arithmetic may move from one pixel to another.
  bool open = false;  // Which pixels they are, or what they hold, is not defined.
};

// Its edges may slip into a neighbour, which is therefore kept, with no weight.
Footprint covered(int output, int input_size, int output_size) {
  const double start = 1.0 * output * input_size / output_size;
  const double end = (output + 1.0) * input_size / output_size;
  const double slip = slip_at(end);
  Footprint footprint{.first = static_cast<int>(std::max(0.0, start - slip)),
                      .slip = 2 * slip / (end - start)};
  for (int pixel = footprint.first; pixel < std::min<double>(input_size, end + slip); ++pixel) {
    const double overlap = std::min(end, pixel + 1.0) - std::max<double>(start, pixel);
    footprint.weights.push_back(std::max(0.0, overlap) / (end - start));
  }
  return footprint;
}

// Half the ratio, rounded up, to each side of the pixel at or before the centre. Near an edge the
// box is cut so that it reaches about one pixel into the border.
Footprint boxed(int output, int input_size, int output_size, Border border) {
  const double centre = Sampling(input_size, output_size, false, true).position(output);
  const double half_ratio = 0.5 * input_size / output_size;
  const int reach = static_cast<int>(std::ceil(half_ratio));
  const int before = centre - reach < -1 ? 1 : reach;
  const int after = centre + reach > input_size ? static_cast<int>(input_size - centre) : reach;
  const int count = before + 1 + after;
  const int first = static_cast<int>(std::floor(centre)) - before;

  const auto may_slip = [&](double x) {
    return input_size % output_size != 0 && std::abs(x - std::round(x)) <= slip_at(centre + reach);
  };
  const bool in_border = first < 0 || first + count > input_size;
  return {.first = first,
          .weights = std::vector(count, 1.0 / count),
          .open = may_slip(centre) || may_slip(half_ratio) ||
                  (in_border && border == Border::undefined)};
}

struct Mean {
  void add(double weight, Estimate x, double magnitude_of_x) {
    estimate.value += weight * x.value;
    estimate.radius += weight * x.radius;
    estimate.sigma += weight * x.sigma;
    magnitude = std::max(magnitude, magnitude_of_x);
  }

  Estimate estimate;
  double magnitude = 0;  // Of the largest term.
};

class AreaWriter {
 public:
  AreaWriter(const Evaluation& node, const Resampling& resampling)
      : node_(node),
        rows_(node, resampling),
        error_(node, resampling),
        frame_(resampling.border == Border::constant ? 1 : 0) {}

  size_t images() const { return rows_.images; }

  void put_row(size_t image, const Footprint& y, const std::vector<Footprint>& xs) {
    line_.assign(rows_.start_of(rows_.width + 1), {});
    for (int tap = 0; tap < y.weights.size(); ++tap) {
      const Tile row = rows_.row(image, within(y.first + tap, rows_.height));
      for (size_t i = 0; i < row.size; ++i) {
        line_[i].add(y.weights[tap], row[i], std::abs(row.value[i]) + row.radius[i]);
      }
    }
    for (const Footprint& x : xs) {
      for (size_t channel = 0; channel < rows_.channels; ++channel) put_element(y, x, channel);
    }
  }

 private:
  int within(int pixel, int size) const { return std::clamp(pixel, -frame_, size - 1 + frame_); }

  void put_element(const Footprint& y, const Footprint& x, size_t channel) {
    Mean mean;
    for (int tap = 0; tap < x.weights.size(); ++tap) {
      const Mean& column = line_[rows_.start_of(within(x.first + tap, rows_.width)) + channel];
      mean.add(x.weights[tap], column.estimate, column.magnitude);
    }
    // Moved weight goes between values of either sign, and each term's addition is rounded.
    const auto terms = static_cast<double>(y.weights.size() * x.weights.size());
    const double share = 2 * (y.slip + x.slip) + terms * node_.arithmetic().accumulator_unit;
    mean.estimate.radius += share * mean.magnitude;
    mean.estimate.sigma += share * mean.magnitude;
    node_.sink().put(y.open || x.open ? open_estimate(mean.estimate.value)
                                      : error_.added_to(mean.estimate, mean.magnitude));
  }

  const Evaluation& node_;
  FramedRows rows_;
  InterpolationError error_;
  int frame_;
  std::vector<Mean> line_;
};

}  // namespace

void put_area(const Evaluation& node, const Resampling& resampling) {
  if (node.output().size() == 0) return;
  const Shape& from = node.shape();
  const Shape& to = node.output().shape;
  const int height = height_axis(resampling.layout);
  const bool box = node.profile().area_box;
  if (box && to[height] >= from[height] && to[height + 1] >= from[height + 1]) {
    return put_nearest(node, resampling);
  }
  const auto footprints = [&](int axis) {
    std::vector<Footprint> all(to[axis]);
    for (int i = 0; i < to[axis]; ++i) {
      all[i] = box ? boxed(i, from[axis], to[axis], resampling.border)
                   : covered(i, from[axis], to[axis]);
    }
    return all;
  };
  const std::vector<Footprint> ys = footprints(height);
  const std::vector<Footprint> xs = footprints(height + 1);
  AreaWriter writer(node, resampling);
  for (size_t image = 0; image < writer.images(); ++image) {
    for (const Footprint& y : ys) writer.put_row(image, y, xs);
  }
}

}  // namespace opvet
