// SCALE: the resize of image libraries, which TFLite has only in part. See docs/scale.md.
#include "graph/elements.h"
#include "ops/shared/area.h"

namespace opvet {
namespace {

using enum ElementType;

enum class Policy : uint8_t { nearest, bilinear, area };

constexpr int kCode = 255;  // No builtin operator's.
constexpr Slot kPolicy{0, Slot::kByte};
constexpr Slot kLayout{1, Slot::kByte};
constexpr Slot kBorder{2, Slot::kByte};
constexpr Slot kBorderValue{3, Slot::kInt};
constexpr Slot kCentred{4, Slot::kByte};
constexpr Slot kAlignCorners{5, Slot::kByte};

constexpr float kMostRows = 6384;
constexpr float kMostColumns = 8192;

template <class Enum>
Word named(std::string_view name, Enum value, int weight = 1) {
  return {name, static_cast<int>(value), kAnyType, weight};
}

Parameter factor(std::string_view name) {
  const auto draw_factor = [](Draw& draw) {
    Random& random = draw.random();
    const auto hundredths = [&](int low, int high) { return random.between(low, high) / 100.0F; };
    const std::array<float, kMaxLevels> factors{0.25,
                                                0.5,
                                                hundredths(10, 49),
                                                hundredths(51, 99),
                                                1,
                                                hundredths(101, 199),
                                                1.5,
                                                2,
                                                hundredths(201, 299),
                                                3,
                                                random.pick<float>({4, 5, 7, 9})};
    return Value(factors[draw.size_level(kMaxLevels)]);
  };
  return drawn(name, Parameter::kReal, draw_factor).usually(1).at_least(0);
}

Value draw_border_value(Draw& draw) {
  return draw.random().below(256) - (draw.type() == i8 ? 128 : 0);
}

// In float32, and truncated.
int scaled_size(int size, double given_factor, float most) {
  const auto extent = static_cast<float>(size);
  const auto wanted = static_cast<float>(given_factor);
  return static_cast<int>(extent * (extent * wanted > most ? most / extent : wanted));
}

void adjust(Draw& draw) {
  Arguments& arguments = draw.arguments();
  const auto change = [&](std::string_view name, const Value& value) {
    if (draw.was_drawn(name)) arguments.at(name) = value;
  };
  const Shape shape = arguments.list("in");
  require(shape.size() == 4, "in must have rank 4");
  if (!draw.was_drawn("in")) change("layout", static_cast<int>(Layout::nhwc));
  if (arguments.word<Layout>("layout") == Layout::nchw) {
    change("in", Shape{shape[0], shape[3], shape[1], shape[2]});
  }
  // Kernels have paths of their own for one factor on both axes.
  if (draw.random().one_in(4)) change("factor_y", arguments.at("factor_x"));
  if (scaled_size(shape[1], arguments.real("factor_y"), kMostRows) == 0) change("factor_y", 1);
  if (scaled_size(shape[2], arguments.real("factor_x"), kMostColumns) == 0) change("factor_x", 1);
  if (arguments.word<Policy>("policy") == Policy::area) change("align_corners", 0);
  if (arguments.flag("align_corners")) change("sampling", 0);
  if (arguments.word<Border>("border") != Border::constant) change("border_value", 0);
}

void build(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  const Shape& shape = arguments.list("in");
  const auto layout = arguments.word<Layout>("layout");
  const int height = height_axis(layout);
  require(shape.size() == 4, "in must have rank 4");
  const std::array<double, 2> size{
      1.0 * scaled_size(shape[height], arguments.real("factor_y"), kMostRows),
      1.0 * scaled_size(shape[height + 1], arguments.real("factor_x"), kMostColumns)};
  require(size[0] > 0 && size[1] > 0, "the output would have no pixels");
  require(!arguments.flag("align_corners") ||
              (!arguments.flag("sampling") && arguments.word<Policy>("policy") != Policy::area),
          "align_corners needs sampling=top_left, and a policy other than area");
  const int least = builder.type() == i8 ? -128 : 0;
  require(arguments.integer("border_value") >= least &&
              arguments.integer("border_value") <= least + 255,
          "border_value must be from {} to {}", least, least + 255);

  Input spec;
  // Plain integers are stretched 25 times more, which makes this a whole image's range.
  if (!is_float(builder.type()) && !builder.quantized()) {
    spec.fill.range = Range{info(builder.type()).lowest, info(builder.type()).highest}.times(0.04);
  }
  const TensorId input = builder.input("in", spec);
  builder.input(builder.add_tensor(
      {.type = i32, .shape = {2}, .role = Role::constant, .data = to_bytes(i32, size)}, {}));
  const TensorId output = builder.output_like(input);
  builder.tensor(input).layout = builder.tensor(output).layout = layout;
}

template <class Enum>
Enum option(const NodeView& node, Slot slot) {
  return static_cast<Enum>(node.options().integer(slot));
}

void evaluate(const Evaluation& node) {
  const Tensor& input = node.input();
  const double stored = node.options().real(kBorderValue);
  const Resampling resampling{
      .align_corners = node.options().flag(kAlignCorners),
      .centred = node.options().flag(kCentred),
      .layout = option<Layout>(node, kLayout),
      .border = option<Border>(node, kBorder),
      .border_value = input.quantized() ? (stored - input.zero_point()) * input.scale() : stored,
      .directed_rounding = node.profile().directed_rounding,
      .lower_ties = node.profile().lower_ties};
  constexpr std::array kReferences{put_nearest, put_bilinear, put_area};
  kReferences.at(node.options().integer(kPolicy))(node, resampling);
}

// TFLite replicates the border, which the nearest pixel never lies in.
std::optional<Node> as_tflite(const NodeView& node) {
  const auto policy = option<Policy>(node, kPolicy);
  if (option<Layout>(node, kLayout) != Layout::nhwc || policy == Policy::area ||
      (policy == Policy::bilinear && option<Border>(node, kBorder) == Border::constant)) {
    return std::nullopt;
  }
  const Operator& op =
      operator_named(policy == Policy::nearest ? "RESIZE_NEAREST_NEIGHBOR" : "RESIZE_BILINEAR");
  Node builtin{.code = op.code};
  for (const auto& [name, slot] :
       {std::pair{"align_corners", kAlignCorners}, {"half_pixel", kCentred}}) {
    const auto theirs = std::ranges::find(op.parameters, std::string_view(name), &Parameter::name);
    builtin.options.set(theirs->slots.front(), node.options().real(slot));
  }
  return builtin;
}

const Registration kScale{
    {.name = "SCALE",
     .code = kCode,
     .types = kFloats | kQuantized,
     .quantized = {i8, u8},
     .parameters =
         {image("in"),
          word("layout", {named("nhwc", Layout::nhwc), named("nchw", Layout::nchw)}).in(kLayout),
          factor("factor_y"), factor("factor_x"),
          word("policy", {named("nearest", Policy::nearest, 2),
                          named("bilinear", Policy::bilinear, 3), named("area", Policy::area, 2)})
              .in(kPolicy),
          word("border",
               {named("replicate", Border::replicate), named("constant", Border::constant),
                named("undefined", Border::undefined)})
              .in(kBorder),
          drawn("border_value", Parameter::kInteger, draw_border_value, 0)
              .usually(0)
              .in(kBorderValue),
          word("sampling", {{"centre", 1}, {"top_left", 0}}).in(kCentred),
          flag("align_corners", 4).in(kAlignCorners), flag("plain").only_for({u8})},
     .adjust = adjust,
     .build = build,
     .shapes =
         [](const NodeView& node) { return resampled_shapes(node, option<Layout>(node, kLayout)); },
     .reference = evaluate,
     .as_tflite = as_tflite},
};

}  // namespace
}  // namespace opvet
