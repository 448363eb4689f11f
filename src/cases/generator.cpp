#include "cases/generator.h"

#include <algorithm>

#include "cases/resize.h"
#include "graph/error.h"

namespace opvet {
namespace {

constexpr int kMostAttempts = 400;

struct Budget {
  double cost;
  size_t elements;
};

Budget budget_of(Room room) {
  return room == Room::large ? Budget{6e6, 600'000} : Budget{1e5, 16'000};
}

bool fits(const Case& test_case, Budget budget) {
  size_t elements = 0;
  for (const Tensor& tensor : test_case.blueprint.graph.tensors) elements += tensor.size();
  const auto nodes = static_cast<double>(test_case.nodes.size());
  return static_cast<double>(elements) <= static_cast<double>(budget.elements) * nodes &&
         cost_of(test_case) <= budget.cost * nodes;
}

Arguments draw_settings(Draw& draw, const Recipe& recipe, const Outline& outline) {
  Arguments settings = outline.settings;
  draw.draw_all(settings, recipe.type, outline.given_settings);
  settings.at("seed") = recipe.seed;
  // Fields that would change nothing only lengthen the line.
  if (outline.steps.size() == 1) {
    const Operator& op = *outline.steps.front().node.op;
    const bool quantized = op.quantized.has(recipe.type);
    if (!quantized) settings.at("zero") = 0;
    if (!quantized || !op.rescales) {
      settings.at("out_zero") = 0;
      settings.at("gain") = 1;
    }
  }
  if (recipe.data) settings.at("data") = static_cast<int>(*recipe.data);
  const auto data = settings.word<DataKind>("data");
  const bool has_own_magnitudes =
      data >= DataKind::exact || (data == DataKind::wide && is_float(recipe.type));
  if (has_own_magnitudes || recipe.type == ElementType::boolean) settings.at("mag") = 1;
  return settings;
}

}  // namespace

void draw_node(Draw& draw, CaseBuilder& builder, const Outline::Step& step) {
  CaseNode node = step.node;
  draw.draw_all(node.arguments, node.type, step.given,
                [&] { builder.resolve_sources(node.arguments); });
  for (size_t i = 0; i < node.op->parameters.size(); ++i) {
    if (node.arguments[i].source)
      node.arguments.at(std::string(node.op->parameters[i].name) + "_const") = 0;
  }
  if (node.op->adjust) node.op->adjust(draw);
  // The second operand is drawn to fit the first, but an earlier node's tensor may be on either
  // side.
  Arguments& arguments = node.arguments;
  if (arguments.position_of("b_mag") && arguments[0].source && !arguments[1].source &&
      draw.random().one_in(3)) {
    std::swap(arguments.at("a"), arguments.at("b"));
    std::swap(arguments.at("a_const"), arguments.at("b_const"));
  }
  builder.add(std::move(node));
}

Case draw_case(const Recipe& recipe, const Outline& outline, NodesDrawer draw_nodes) {
  Draw draw(recipe.type, recipe.random, recipe.row, recipe.room);
  std::string last_error = "it is too large";
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    try {
      CaseBuilder builder(draw_settings(draw, recipe, outline));
      draw_nodes(draw, builder);
      if (!fits(builder.partial(), budget_of(recipe.room))) {
        draw.retry_smaller();
        continue;
      }
      Value& resize = builder.settings().at("resize");
      if (resize.list.size() == 1) resize = draw_resize(builder.partial().blueprint, draw.random());
      return builder.finish();
    } catch (const Error& error) {
      last_error = error.what();
      draw.retry_invalid();
    }
  }
  std::vector<CaseNode> nodes;
  nodes.reserve(outline.steps.size());
  for (const Outline::Step& step : outline.steps) nodes.push_back(step.node);
  throw std::logic_error(
      fmt::format("cannot draw a case like '{}': {}", spell(nodes, outline.settings), last_error));
}

Case draw_case(const Recipe& recipe, const Outline& outline) {
  return draw_case(recipe, outline, [&](Draw& draw, CaseBuilder& builder) {
    for (const Outline::Step& step : outline.steps) draw_node(draw, builder, step);
  });
}

}  // namespace opvet
