// Numbers and lists are read from the node. Words, such as `weights` or `bias`, are searched for by
// building the layer and comparing it, which also proves the line.
#include "cases/layer_line.h"

#include <map>
#include <set>

#include "cases/case_builder.h"
#include "cases/declared_options.h"
#include "cases/oracle_coverage.h"
#include "cases/settings.h"
#include "graph/error.h"

namespace opvet {
namespace {

// The seed decides small things, such as whether an axis is a scalar or a list of one.
constexpr int kSeeds = 300;
constexpr int kInvalid = 1 << 24;

bool is_searched(const Parameter& parameter, ElementType type) {
  return parameter.kind == Parameter::kWord && parameter.slots.empty() && !parameter.read &&
         parameter.types.has(type);
}

// The input that the parameter at `position` stands for. Operands come first, but not always alone.
int port_of(const Operator& op, size_t position, const NodeView& node) {
  if (op.parameters[position].read) return op.parameters[position].read(node).source.value().port;
  return static_cast<int>(
      std::count_if(op.parameters.begin(), op.parameters.begin() + position,
                    [](const Parameter& earlier) { return earlier.kind == Parameter::kOperand; }));
}

class PieceSpeller {
 public:
  PieceSpeller(const WiredGraph& model, const std::vector<int>& readers)
      : model_(model), readers_(readers), builder_(Arguments(settings_parameters())) {}

  std::string spell(std::span<const size_t> numbers) {
    choose_nodes(numbers);
    require(nodes_.size() <= kMaxCaseNodes, "a case is limited to {} operators", kMaxCaseNodes);
    for (const Node* node : nodes_) add_step(*node);

    Arguments settings(settings_parameters());
    settings.at("expose") = exposed();
    std::string fault;
    for (int seed = 0; seed < kSeeds; ++seed) {
      settings.at("seed") = seed;
      CaseBuilder builder(settings);
      fault = rebuild(builder);
      if (fault.empty()) return builder.finish().line;
      // Layers with many scales are slow to build, and a few seeds settle a choice of two.
      if (seed >= 16 && scale_count() > 100'000) break;
    }
    fail("{}", fault);
  }

 private:
  const Operator& operator_of(const Node& node) const {
    if (const auto reason = why_not_covered(model_.graph(), node)) fail("{}", *reason);
    return *operator_with_code(node.code);
  }

  size_t scale_count() const {
    size_t total = 0;
    for (const Tensor& tensor : builder_.partial().blueprint.graph.tensors)
      total += tensor.quantization.scales.size();
    return total;
  }

  // A layer's own `weights` field makes the helpers of its weights. Others are steps of the line.
  void choose_nodes(std::span<const size_t> numbers) {
    const Graph& graph = model_.graph();
    std::set<const Node*> chosen;
    std::set<const Node*> taken_along;
    for (const size_t number : numbers) {
      chosen.insert(&graph.nodes[number]);
      for (const TensorId id : graph.nodes[number].inputs) {
        for (const Node* helper = model_.writer(id); model_.is_helper(helper);
             helper = model_.writer(helper->inputs.front())) {
          taken_along.insert(helper);
        }
      }
    }
    std::erase_if(chosen, [&](const Node* node) { return taken_along.contains(node); });
    std::vector<const Node*> open(chosen.begin(), chosen.end());
    while (!open.empty()) {
      const Node& node = *open.back();
      open.pop_back();
      const Operator& op = operator_of(node);
      const bool has_weights = Arguments(op.parameters).position_of("weights").has_value();
      for (size_t i = 0; i < op.parameters.size(); ++i) {
        if (op.parameters[i].kind != Parameter::kOperand) continue;
        const int port = port_of(op, i, {graph, node});
        const Node* helper = port < node.inputs.size() ? model_.writer(node.inputs[port]) : nullptr;
        if (model_.is_helper(helper) && !(has_weights && port == 1 && is_half(*helper)) &&
            chosen.insert(helper).second) {
          open.push_back(helper);
        }
      }
    }
    nodes_.assign(chosen.begin(), chosen.end());
  }

  bool is_half(const Node& helper) const {
    const Tensor& packed = model_.graph().tensors[helper.inputs.front()];
    return packed.type == ElementType::f16 && packed.role == Role::constant;
  }

  Value operand(const Operator& op, size_t position, const Node& node, const Arguments& so_far) {
    const int port = port_of(op, position, {model_.graph(), node});
    if (port >= node.inputs.size() || node.inputs[port] == kAbsent)
      return op.parameters[position].usual.value_or(Value(so_far[0].list));
    const TensorId id = node.inputs[port];
    Value value(model_.graph().tensors[id].shape);
    const auto step = static_cast<int>(steps_.size());
    const auto [known, is_new] = sources_.try_emplace(id, Source{step, port, true});
    // A line can repeat only an operand of the same node that has its own place among the fields.
    const bool usable = known->second.node != step || known->second.port < position;
    if (!is_new && usable && model_.graph().tensors[id].role != Role::constant)
      value.source = known->second;
    return value;
  }

  Arguments read_arguments(const Operator& op, const Node& node) {
    const NodeView view(model_.graph(), node);
    Arguments arguments(op.parameters);
    for (size_t i = 0; i < op.parameters.size(); ++i) {
      const Parameter& parameter = op.parameters[i];
      if (parameter.kind == Parameter::kOperand) {
        arguments[i] = operand(op, i, node, arguments);
      } else if (parameter.read || !parameter.slots.empty()) {
        arguments[i] = read_parameter(parameter, view);
      }
    }
    return arguments;
  }

  // The step in that type, with the usual words. Nothing if the type cannot have these arguments.
  static std::optional<CaseNode> in_type(const Operator& op, ElementType type,
                                         Arguments arguments) {
    for (size_t i = 0; i < op.parameters.size(); ++i) {
      const Parameter& parameter = op.parameters[i];
      Value& value = arguments[i];
      if (!parameter.types.has(type)) {
        // Kernels ignore the options of other types, but for an activation.
        if (parameter.name == "act" && value != parameter.usual) return std::nullopt;
        value = parameter.usual.value_or(Value());
      } else if (parameter.kind == Parameter::kWord) {
        const auto fits = [&](const Word& word) {
          return word.types.has(type) &&
                 (is_searched(parameter, type) || word.value == value.number);
        };
        const auto word = std::ranges::find_if(parameter.words, fits);
        if (word == parameter.words.end()) return std::nullopt;
        value = word->value;
      } else if (parameter.kind == Parameter::kReal) {
        value.number = static_cast<float>(value.number);
      }
    }
    return CaseNode{&op, type, std::move(arguments)};
  }

  Unlikeness add_and_compare(CaseBuilder& builder, const CaseNode& step, const Node& node) const {
    try {
      builder.add(step);
    } catch (const Error& error) {
      return {kInvalid, fmt::format("no line gives this {}: {}", step.op->name, error.what())};
    }
    const Graph& built = builder.partial().blueprint.graph;
    return unlikeness(model_, node, WiredGraph(built), built.nodes.back());
  }

  Unlikeness tried(const CaseNode& step, const Node& node) const {
    CaseBuilder builder = builder_;
    return add_and_compare(builder, step, node);
  }

  // Changes one word at a time, for as long as that brings the layer closer.
  Unlikeness choose_words(CaseNode& step, const Node& node) const {
    Unlikeness best = tried(step, node);
    for (bool improved = true; improved && best.weight != 0;) {
      improved = false;
      for (size_t i = 0; i < step.op->parameters.size(); ++i) {
        if (!is_searched(step.op->parameters[i], step.type)) continue;
        for (const Word& word : step.op->parameters[i].words) {
          if (best.weight == 0 || !word.types.has(step.type) ||
              word.value == step.arguments[i].number)
            continue;
          CaseNode other = step;
          other.arguments[i] = word.value;
          if (Unlikeness result = tried(other, node); result.weight < best.weight) {
            best = std::move(result);
            step = std::move(other);
            improved = true;
          }
        }
      }
    }
    return best;
  }

  void add_step(const Node& node) {
    const Operator& op = operator_of(node);
    const Arguments arguments = read_arguments(op, node);
    std::optional<CaseNode> chosen;
    Unlikeness best{kInvalid + 1,
                    fmt::format("no line gives {} these options in this type", op.name)};
    std::set<ElementType> seen;
    for (const std::vector<TensorId>* ids : {&node.outputs, &node.inputs}) {
      for (const TensorId id : *ids) {
        if (id == kAbsent || best.weight == 0) continue;
        const ElementType type = model_.graph().tensors[id].type;
        if (!op.types.has(type) || !seen.insert(type).second) continue;
        std::optional<CaseNode> step = in_type(op, type, arguments);
        if (!step) continue;
        if (Unlikeness result = choose_words(*step, node); result.weight < best.weight) {
          best = std::move(result);
          chosen = std::move(step);
        }
      }
    }
    if (!chosen || best.weight >= kInvalid) fail("{}", best.fault);
    const auto number = static_cast<int>(steps_.size());
    for (int port = 0; port < node.outputs.size(); ++port)
      sources_[node.outputs[port]] = {number, port};
    for (int port = 0; port < node.inputs.size(); ++port)
      sources_.try_emplace(node.inputs[port], Source{number, port, true});
    builder_.add(*chosen);
    steps_.push_back(std::move(*chosen));
  }

  // Steps whose outputs are read both within the piece and outside it.
  Dims exposed() const {
    std::map<TensorId, int> inner_readers;
    for (const Node* node : nodes_) {
      for (const TensorId id : node->inputs) ++inner_readers[id];
    }
    Dims steps;
    for (int step = 0; step < nodes_.size(); ++step) {
      const auto leaves = [&](TensorId id) {
        return inner_readers.contains(id) && readers_[id] > inner_readers[id];
      };
      if (model_.is_helper(nodes_[step]) || std::ranges::none_of(nodes_[step]->outputs, leaves))
        continue;
      require(steps.size() < kMaxRank, "a line exposes at most {} inner nodes", kMaxRank);
      steps.push_back(step);
    }
    return steps;
  }

  // The first difference of the whole line from the piece, if there is one.
  std::string rebuild(CaseBuilder& builder) const {
    std::map<TensorId, TensorId> copies;
    for (size_t i = 0; i < steps_.size(); ++i) {
      const Node& node = *nodes_[i];
      if (Unlikeness result = add_and_compare(builder, steps_[i], node); !result.fault.empty())
        return std::move(result.fault);
      const Node& copy = builder.partial().blueprint.graph.nodes.back();
      for (size_t port = 0; port < node.inputs.size(); ++port) {
        const TensorId id = node.inputs[port];
        if (id == kAbsent || model_.graph().tensors[id].role == Role::constant ||
            model_.is_helper(model_.writer(id))) {
          continue;
        }
        if (copies.try_emplace(id, copy.inputs[port]).first->second != copy.inputs[port])
          return fmt::format("no line lets input {} of {} be a tensor that it shares", port,
                             steps_[i].op->name);
      }
      for (size_t port = 0; port < node.outputs.size(); ++port)
        copies[node.outputs[port]] = copy.outputs[port];
    }
    return {};
  }

  const WiredGraph& model_;
  const std::vector<int>& readers_;
  std::vector<const Node*> nodes_;
  std::vector<CaseNode> steps_;         // One for each of `nodes_` so far.
  std::map<TensorId, Source> sources_;  // Where the line first has each tensor.
  CaseBuilder builder_;                 // With `steps_`.
};

}  // namespace

LayerLines::LayerLines(const Graph& graph) : model_(graph), readers_(graph.tensors.size()) {
  for (const Node& node : graph.nodes) {
    for (const TensorId id : node.inputs) {
      if (id != kAbsent) ++readers_[id];
    }
  }
  for (const TensorId id : graph.outputs) ++readers_[id];
}

bool LayerLines::is_helper(size_t node) const {
  return model_.is_helper(&model_.graph().nodes[node]);
}

LayerLine LayerLines::line_of(std::span<const size_t> nodes) const {
  try {
    require(!nodes.empty(), "the piece has no node");
    return {.line = PieceSpeller(model_, readers_).spell(nodes)};
  } catch (const Error& error) {
    return {.obstacle = error.what()};
  }
}

}  // namespace opvet
