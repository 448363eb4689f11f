#include "cases/graph_streams.h"

#include <algorithm>
#include <array>

#include "cases/patterns.h"
#include "cases/settings.h"
#include "graph/error.h"
#include "graph/text.h"
#include "ops/core/draw_shapes.h"

namespace opvet {
namespace {

using enum ElementType;
using Step = Outline::Step;

constexpr size_t kCasesOfAPattern = 40;
constexpr int kMostNodes = 6;

// What models are mostly made of. Random graphs draw from these four times in five.
constexpr std::string_view kCommonOperators =
    "ADD ADD MUL MUL SUB DIV MAXIMUM MINIMUM SQUARED_DIFFERENCE CONV_2D CONV_2D DEPTHWISE_CONV_2D "
    "TRANSPOSE_CONV FULLY_CONNECTED BATCH_MATMUL AVERAGE_POOL_2D MAX_POOL_2D RESIZE_BILINEAR RELU "
    "RELU6 RELU_N1_TO_1 LEAKY_RELU PRELU HARD_SWISH LOGISTIC TANH GELU ABS NEG SQUARE EXP SOFTMAX "
    "MEAN SUM REDUCE_MAX RESHAPE RESHAPE TRANSPOSE TRANSPOSE CONCATENATION SPLIT SLICE "
    "STRIDED_SLICE PAD";

void fix(Step& step, size_t position, const Value& value) {
  step.node.arguments[position] = value;
  step.given |= uint64_t{1} << position;
}

bool is_fixed(const Step& step, size_t position) { return (step.given >> position & 1) != 0; }

// A subject must take every node for a graph to count, so the options that most decline are rarer
// here.
void prefer_usual_options(Step& step, Random& random) {
  const std::vector<Parameter>& parameters = step.node.op->parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const std::string_view name = parameters[i].name;
    if (is_fixed(step, i) || !parameters[i].usual) continue;
    const bool unusual = name.ends_with("_fed") || name == "dynamic" || name == "in_const" ||
                         name == "a_const" || name == "plain";
    const bool seldom = name == "weights" || name == "bias" || name == "groups" || name == "b_mag";
    if ((unusual && !random.one_in(20)) || (seldom && !random.one_in(3)))
      fix(step, i, *parameters[i].usual);
  }
}

// Draws the node anew until it fits the tensors that it reads.
void add_fitting_node(Draw& draw, CaseBuilder& builder, FunctionRef<Step()> make_step) {
  constexpr int kTries = 6;
  for (int attempt = 1;; ++attempt) {
    try {
      Step step = make_step();
      prefer_usual_options(step, draw.random());
      return draw_node(draw, builder, step);
    } catch (const Error&) {
      if (attempt == kTries) throw;
    }
  }
}

// Looking at an inner tensor can prevent a fusion or upset one, so graphs run both ways. Quantised
// chains need it more: their bounds grow with every hidden node.
void choose_exposed(Draw& draw, CaseBuilder& builder, ElementType type) {
  Random& random = draw.random();
  if (!random.one_in(kQuantized.has(type) ? 2 : 3)) return;
  const bool all = random.one_in(2);
  Dims exposed;
  for (int node = 0; node + 1 < builder.partial().nodes.size(); ++node) {
    if (all || random.one_in(2)) exposed.push_back(node);
  }
  builder.settings().at("expose") = exposed;
}

// Settings that suit one operator compound over several, until nothing is left to judge.
Recipe graph_recipe(Random random, ElementType type, size_t index, bool nightly, Outline& outline) {
  Recipe recipe = recipe_for(random, type, index, index, nightly);
  Random& choices = recipe.random;
  if (recipe.room == Room::usual && choices.one_in(2)) recipe.room = Room::tiny;
  if (choices.one_in(2))
    recipe.data = is_float(type) && choices.one_in(4) ? DataKind::exact : DataKind::random;
  for (const std::string_view name : {"mag", "gain", "zero", "out_zero"}) {
    if (!choices.one_in(4))
      outline.given_settings |= uint64_t{1} << *outline.settings.position_of(name);
  }
  return recipe;
}

// The pattern's line with one operator chosen wherever it offers several.
std::string choose_operators(std::string_view line, ElementType type, Random& random) {
  std::string chosen;
  for (const std::string_view step : split(line, "|")) {
    const std::vector<std::string_view> words = split(step, " ");
    std::vector<std::string_view> names = split(words.front(), ",");
    if (names.size() > 1) {
      std::erase_if(names, [&](auto name) { return !operator_named(name).types.has(type); });
    }
    chosen += names.at(random.below(names.size()));
    chosen += step.substr(step.find(words.front()) + words.front().size());
    chosen += '|';
  }
  return chosen;
}

Case draw_pattern(const Pattern& pattern, ElementType type, Random random, size_t index) {
  Random choices = random.fork("operators").fork(index);
  const auto choose = [&] {
    return parse_outline(choose_operators(pattern.line, type, choices), type);
  };
  Outline settings = choose();
  const Recipe recipe = graph_recipe(random, type, index, index >= kCasesOfAPattern, settings);
  return draw_case(recipe, settings, [&](Draw& draw, CaseBuilder& builder) {
    const Outline outline = choose();  // Anew for each attempt, as some choices never fit.
    for (const Step& given : outline.steps) {
      add_fitting_node(draw, builder, [&] {
        Step step = given;
        if (&given != &outline.steps.front() || pattern.first == Pattern::kAsDrawn) return step;
        Shape shape = draw_image(draw);
        if (pattern.first == Pattern::kMatrices) shape = shape.slice(draw.random().below(3), 4);
        fix(step, 0, shape);
        return step;
      });
    }
    choose_exposed(draw, builder, type);
  });
}

// Grows a graph one node at a time, each reading something that is already there.
class RandomGraph {
 public:
  RandomGraph(Draw& draw, CaseBuilder& builder, ElementType type,
              const std::vector<const Operator*>& common)
      : draw_(draw), random_(draw.random()), builder_(builder), type_(type), common_(common) {}

  void grow() {
    const int count = random_.pick({2, 2, 2, 3, 3, 3, 4, 4, 5, kMostNodes});
    add_fitting_node(draw_, builder_, [&] { return first_step(); });
    while (nodes().size() < count) {
      add_fitting_node(draw_, builder_,
                       [&] { return random_.one_in(7) ? repeated_step() : next_step(); });
    }
    choose_exposed(draw_, builder_, type_);
  }

 private:
  const std::vector<CaseNode>& nodes() const { return builder_.partial().nodes; }
  const Tensor& tensor(const Source& source) const {
    return builder_.partial().blueprint.graph.tensors[builder_.tensor_at(source)];
  }

  static bool has_operand(const Operator& op, size_t position) {
    return position < op.parameters.size() && op.parameters[position].kind == Parameter::kOperand;
  }

  Step step_of_type(ElementType type) {
    constexpr int kTries = 20;
    for (int attempt = 0; attempt < kTries; ++attempt) {
      const std::vector<const Operator*>& pool = random_.one_in(5) ? all_operators() : common_;
      const Operator& op = *pool[random_.below(pool.size())];
      if (op.as_tflite) continue;  // Only runtimes take graphs, and they lack most of its cases.
      if (op.types.has(type) && has_operand(op, 0)) return {{&op, type, Arguments(op.parameters)}};
    }
    fail("no operator reads {}", name_of(type));
  }

  Step first_step() {
    Step step = step_of_type(type_);
    // Convolutions and pools can only follow an image.
    if (random_.one_in(2)) fix(step, 0, draw_image(draw_));
    return step;
  }

  static Value reading(const Source& source) {
    Value value;
    value.source = source;
    return value;
  }

  // Mostly the latest output, which makes chains; else any tensor, which makes fan-out.
  Source any_source() {
    const int count = static_cast<int>(nodes().size());
    if (!random_.one_in(3)) return {count - 1};
    const int node = random_.below(count);
    return {node, 0, random_.one_in(3) && has_operand(*nodes()[node].op, 0)};
  }

  Step next_step() {
    const Source source = any_source();
    Step step = step_of_type(tensor(source).type);
    fix(step, 0, reading(source));
    if (has_operand(*step.node.op, 1) && random_.one_in(2)) {
      fix(step, 1, reading(random_.one_in(4) ? source : any_source()));
    }
    return step;
  }

  // An earlier node again, but for one field: its constants can be shared, and a back end that
  // merges equal nodes has a near miss.
  Step repeated_step() {
    const int earlier = random_.below(nodes().size());
    Step step{nodes()[earlier], ~uint64_t{0}};
    const std::vector<Parameter>& parameters = step.node.op->parameters;
    const size_t redrawn = random_.below(parameters.size());
    if (parameters[redrawn].kind != Parameter::kOperand) step.given &= ~(uint64_t{1} << redrawn);
    if (random_.one_in(2)) fix(step, 0, reading({earlier, 0, random_.one_in(2)}));
    return step;
  }

  Draw& draw_;
  Random& random_;
  CaseBuilder& builder_;
  ElementType type_;
  const std::vector<const Operator*>& common_;
};

Stream random_graph_stream(ElementType type, size_t count) {
  std::vector<const Operator*> common;
  for (const std::string_view name : split(kCommonOperators, " "))
    common.push_back(&operator_named(name));
  return {"random graphs", type, {}, count, [=](Random random, size_t index) {
            Outline outline{.settings = Arguments(settings_parameters())};
            Recipe recipe = graph_recipe(random, type, index, index >= count, outline);
            outline.settings.at("share") = recipe.random.one_in(2) ? 1 : 0;
            outline.given_settings |= uint64_t{1} << *outline.settings.position_of("share");
            return draw_case(recipe, outline, [&](Draw& draw, CaseBuilder& builder) {
              RandomGraph(draw, builder, type, common).grow();
            });
          }};
}

std::vector<const Operator*> operators_in(std::string_view line) {
  std::vector<const Operator*> operators;
  for (const std::string_view step : split(line, "|")) {
    for (const std::string_view name : split(split(step, " ").front(), ","))
      operators.push_back(&operator_named(name));
  }
  return operators;
}

}  // namespace

std::vector<Stream> graph_streams() {
  std::vector<Stream> streams;
  for (const Pattern& pattern : all_patterns()) {
    const std::vector<const Operator*> operators = operators_in(pattern.line);
    for (const TypeInfo& type : all_types()) {
      if (!pattern.types.has(type.type)) continue;
      streams.push_back({std::string(pattern.line), type.type, operators,
                         kCasesOfAPattern * (type.type == f32 ? 2 : 1),
                         [&pattern, type = type.type](Random random, size_t index) {
                           return draw_pattern(pattern, type, random, index);
                         }});
    }
  }
  for (const auto& [type, count] :
       {std::pair{f32, 4000}, {f16, 200}, {i8, 1500}, {u8, 300}, {i16, 200}, {i32, 200}}) {
    streams.push_back(random_graph_stream(type, count));
  }
  return streams;
}

}  // namespace opvet
