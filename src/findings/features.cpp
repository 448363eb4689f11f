#include "findings/features.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "findings/value_features.h"
#include "ops/shared/resampling.h"

namespace opvet {
namespace {

bool has(const std::vector<TensorId>& ids, TensorId id) {
  return id != kAbsent && std::ranges::find(ids, id) != ids.end();
}

std::string_view word_of(const Parameter& parameter, const Value& value) {
  return std::ranges::find(parameter.words, value.number, &Word::value)->name;
}

// How many binary places a quotient has, or 64 if they never end.
int fraction_bits(int numerator, int denominator) {
  if (denominator == 0) return 0;
  const auto reduced = static_cast<unsigned>(denominator / std::gcd(numerator, denominator));
  return std::has_single_bit(reduced) ? std::countr_zero(reduced) : 64;
}

// Along which of the output's long axes an operand is repeated, if it broadcasts to it.
std::optional<std::string_view> stretch_of(const Shape& operand, const Shape& output) {
  if (operand.size() > output.size()) return std::nullopt;
  std::string runs;  // An 's' for each run of stretched axes, and a 'k' for each of kept ones.
  for (int axis = 0; axis < output.size(); ++axis) {
    const int own_axis = axis - output.size() + operand.size();
    const int size = own_axis < 0 ? 1 : operand[own_axis];
    if (size != 1 && size != output[axis]) return std::nullopt;
    const char run = size == output[axis] ? 'k' : 's';
    if (output[axis] != 1 && !runs.ends_with(run)) runs += run;
  }
  if (runs.size() < 2) return runs == "s" ? "all" : "none";
  if (runs.size() == 2) return runs == "sk" ? "leading" : "trailing";
  if (runs.size() == 3) return runs == "ksk" ? "middle" : "ends";
  return "alternate";
}

class Describer {
 public:
  Describer(const Case& test_case, size_t node)
      : case_(test_case),
        graph_(test_case.blueprint.graph),
        nodes_(own_nodes(test_case)),
        self_(test_case.nodes[node]),
        node_(*nodes_[node]) {}

  Features describe(bool with_values) && {
    word("type", name_of(self_.type));
    fields(self_.arguments, self_.type, "");
    settings();
    tensors(with_values);
    zoom();
    window();
    neighbours();
    sources();
    return std::move(features_);
  }

 private:
  void word(std::string name, std::string_view value, float obscurity = 0) {
    features_.push_back({std::move(name), Feature::kWord, 0, value, obscurity});
  }
  void flag(std::string name, bool on, float obscurity = 0) {
    word(std::move(name), on ? "on" : "off", obscurity);
  }
  void size(std::string name, double value, float obscurity = 0) {
    features_.push_back({std::move(name), Feature::kSize, value, {}, obscurity});
  }
  void number(std::string name, double value, float obscurity = 0) {
    features_.push_back({std::move(name), Feature::kNumber, value, {}, obscurity});
  }

  const Tensor& output() const { return graph_.tensors[node_.outputs.front()]; }

  // Of the first two, which are all that most operators compute with.
  int constant_operands(const Node& node) const {
    const auto operands = std::span(node.inputs).first(std::min<size_t>(node.inputs.size(), 2));
    return static_cast<int>(std::ranges::count_if(operands, [&](TensorId id) {
      return id != kAbsent && graph_.tensors[id].role == Role::constant;
    }));
  }

  // The shape of the first operand, to which axes refer.
  Shape subject_shape() const {
    for (size_t i = 0; i < self_.op->parameters.size(); ++i) {
      if (self_.op->parameters[i].kind == Parameter::kOperand) return self_.arguments[i].list;
    }
    return output().shape;
  }

  void shape(const std::string& name, const Shape& sizes, float obscurity) {
    const int rank = sizes.size();
    number("rank(" + name + ")", rank, obscurity);
    size("size(" + name + ")", static_cast<double>(element_count(sizes)), obscurity + 0.2F);
    number("long_axes(" + name + ")",
           static_cast<double>(std::ranges::count_if(sizes, [](int n) { return n > 1; })),
           obscurity + 1);
    if (rank == 0) return;
    number("longest(" + name + ")", std::ranges::max(sizes), obscurity + 1);
    size(name + "[-1]", sizes.back(), obscurity);
    size("rows(" + name + ")", static_cast<double>(element_count(sizes.slice(0, rank - 1))),
         obscurity + 0.5F);
    for (int axis = 0; axis < std::min(rank, 3); ++axis) {
      size(fmt::format("{}[{}]", name, axis), sizes[axis], obscurity + 0.1F);
    }
    if (rank > 1) size(name + "[-2]", sizes[rank - 2], obscurity + 0.3F);
  }

  void list(const std::string& name, const Dims& values) {
    number("count(" + name + ")", values.size(), 0.3F);
    if (values.empty()) return;
    number("zeros(" + name + ")", static_cast<double>(std::ranges::count(values, 0)), 2);
    number("min(" + name + ")", std::ranges::min(values), 0.5F);
    number("max(" + name + ")", std::ranges::max(values), 0.5F);
    size(name + "[-1]", values.back());
    for (int i = 0; i < std::min(values.size(), 3); ++i) {
      size(fmt::format("{}[{}]", name, i), values[i], 0.1F);
    }
  }

  void axes(const std::string& name, const Dims& given) {
    const Shape sizes = subject_shape();
    Dims resolved;
    double length = 1;
    for (int axis : given) {
      axis += axis < 0 ? sizes.size() : 0;
      if (axis < 0 || axis >= sizes.size() || resolved.contains(axis)) continue;
      resolved.push_back(axis);
      length *= sizes[axis];
    }
    size("length(" + name + ")", length, 0.3F);
    flag("first(" + name + ")", resolved.contains(0), 0.3F);
    flag("last(" + name + ")", resolved.contains(sizes.size() - 1), 0.3F);
    if (given.size() < 2) return;
    flag("repeats(" + name + ")", resolved.size() < given.size(), 0.5F);
    if (resolved.empty()) return;
    flag("gap(" + name + ")",
         std::ranges::max(resolved) - std::ranges::min(resolved) >= resolved.size(), 0.5F);
  }

  // Of a neighbour, whose names have a `prefix`, only the plain values.
  void fields(const Arguments& arguments, ElementType type, const std::string& prefix) {
    const bool own = prefix.empty();
    for (size_t i = 0; i < arguments.parameters().size(); ++i) {
      const Parameter& parameter = arguments.parameters()[i];
      const Value& value = arguments[i];
      if (!parameter.types.has(type) || parameter.name == "seed") continue;
      const std::string name = prefix + std::string(parameter.name);
      if (parameter.kind == Parameter::kWord) {
        word(name, word_of(parameter, value), !own);
      } else if (parameter.kind == Parameter::kReal) {
        number(name, value.number, !own);
      } else if (!own) {
        continue;
      } else if (parameter.kind == Parameter::kOperand) {
        shape(name, value.list, 0);
        flag("smaller(" + name + ")", element_count(value.list) < output().size(), 1);
        if (const auto stretch = stretch_of(value.list, output().shape)) {
          word("stretched(" + name + ")", *stretch, 1.5F);
        }
      } else if (parameter.kind == Parameter::kInteger) {
        size(name, value.number);
        if (name.ends_with("axis")) axes(name, {static_cast<int>(value.number)});
      } else if (parameter.length == 2 || parameter.length == 3) {
        for (int k = 0; k < parameter.length; ++k) {
          size(name + '_' + "dhw"[3 - parameter.length + k], value.list[k]);
        }
        number("size(" + name + ")", static_cast<double>(element_count(value.list)), 0.3F);
        number("min(" + name + ")", std::ranges::min(value.list), 0.5F);
        number("max(" + name + ")", std::ranges::max(value.list), 0.5F);
      } else {
        list(name, value.list);
        if (name == "axes" || name == "axis") axes(name, value.list);
      }
    }
  }

  void settings() {
    const Arguments& all = case_.settings;
    for (size_t i = 0; i < all.parameters().size(); ++i) {
      const Parameter& parameter = all.parameters()[i];
      const std::string name(parameter.name);
      if (parameter.kind == Parameter::kWord) {
        word(name, word_of(parameter, all[i]), 1);
      } else if (parameter.kind != Parameter::kList && name != "seed") {
        number(name, all[i].number, 1);
      }
    }
    std::string_view change = "none";
    for (const TensorId id : node_.inputs) {
      if (case_.resized.empty() || id == kAbsent || change != "none") continue;
      const Shape& before = graph_.tensors[id].shape;
      const auto [old_size, new_size] = std::ranges::mismatch(before, case_.resized[id]);
      if (old_size == before.end()) continue;
      change = *new_size > *old_size ? "larger" : "smaller";
      number("resized_axis", static_cast<double>(old_size - before.end()), 0.5F);
      number("resized_from", *old_size, 0.5F);
      number("resized_to", *new_size, 1);
      flag("resized_output", case_.resized[node_.outputs.front()] != output().shape, 0.5F);
    }
    word("resize", change);
  }

  void tensors(bool with_values) {
    shape("out", output().shape, 0.5F);
    number("inputs", static_cast<double>(node_.inputs.size()), 1);
    number("constant_operands", constant_operands(node_), 1.5F);
    number("outputs", static_cast<double>(node_.outputs.size()), 1);
    if (const Arguments& own = self_.arguments;
        own.position_of("b_const") && own.position_of("a")) {
      flag("equal_shapes", own.list("a") == own.list("b"), 2);
    }
    std::vector<double> scales;
    for (size_t i = 0; i < std::min<size_t>(node_.inputs.size(), 3); ++i) {
      const TensorId id = node_.inputs[i];
      if (id == kAbsent) continue;
      const Tensor& tensor = graph_.tensors[id];
      const std::vector<Parameter>& parameters = self_.op->parameters;
      const bool named = i < parameters.size() && parameters[i].kind == Parameter::kOperand &&
                         self_.arguments[i].list == tensor.shape;
      const std::string name = named ? std::string(parameters[i].name) : fmt::format("input{}", i);
      if (!named && tensor.shape.size() > 1) size(name + "[-1]", tensor.shape.back(), 1);
      if (with_values) add_operand_values(features_, case_, id, name);
      if (!tensor.quantized() || scales.size() == 2) continue;
      scales.push_back(std::ranges::max(tensor.quantization.scales));
      number("scale(" + name + ")", scales.back(), 1.5F);
      if (scales.size() == 2 && output().quantized()) {
        number("scale(" + name + "/out)", scales[1] / output().scale(), 1.5F);
        number("scale(quotient/out)", scales[0] / scales[1] / output().scale(), 2);
      }
      number("zero_point(" + name + ")", tensor.zero_point(), 0.5F);
    }
    if (!output().quantized()) return;
    number("scale(out)", output().scale(), 1.5F);
    number("zero_point(out)", output().zero_point(), 0.5F);
    if (!scales.empty()) number("scale(in/out)", scales[0] / output().scale(), 1);
    if (scales.size() < 2) return;
    number("scale(product/out)", scales[0] * scales[1] / output().scale(), 1);
    if (self_.op->cost && output().size() != 0) {
      const double terms = self_.op->cost(NodeView(graph_, node_)) / output().size();
      number("scale(sum/out)", terms * scales[0] * scales[1] / output().scale(), 2);
    }
    number("scale(larger/smaller)", std::max(scales[0] / scales[1], scales[1] / scales[0]), 1);
  }

  void zoom() {
    const Shape image = subject_shape();
    const Shape& zoomed = output().shape;
    if (image.size() != 4 || zoomed.size() != 4) return;
    const int height = height_axis(output().layout);
    number("zoom_h", 1.0 * zoomed[height] / std::max(image[height], 1), 1);
    number("zoom_w", 1.0 * zoomed[height + 1] / std::max(image[height + 1], 1), 1);
    if (!self_.arguments.position_of("align_corners")) return;
    int bits = 0;
    for (const int axis : {height, height + 1}) {
      const int corner = self_.arguments.flag("align_corners") && zoomed[axis] > 1 ? 1 : 0;
      bits = std::max(bits, fraction_bits(image[axis] - corner, zoomed[axis] - corner));
    }
    number("zoom_bits", bits, 2);
  }

  // How far a sliding window passes its image, on both sides together. Below 0, some is not read.
  void window() {
    const Arguments& arguments = self_.arguments;
    const Shape image = subject_shape();
    if (!arguments.position_of("kernel") || !arguments.position_of("stride")) return;
    const Dims& kernel = arguments.list("kernel");
    if (image.size() != kernel.size() + 2 || output().shape.size() != image.size()) return;
    for (int k = 0; k < kernel.size(); ++k) {
      const int gap = arguments.position_of("dilation") ? arguments.list("dilation")[k] : 1;
      const auto [places, length] = std::minmax({image[k + 1], output().shape[k + 1]});
      size(std::string("padding_") + "dhw"[3 - kernel.size() + k],
           (places - 1.0) * arguments.list("stride")[k] + (kernel[k] - 1.0) * gap + 1 - length,
           0.5F);
    }
    double most = 0;
    for (const Feature& padding : std::span(features_).last(kernel.size())) {
      most = std::max(most, padding.number);
    }
    number("max(padding)", most, 0.5F);
  }

  // How a neighbour is wired to this node and to the rest.
  void wiring(const CaseNode& neighbour, const std::string& prefix) {
    const Node& other = *nodes_[&neighbour - case_.nodes.data()];
    const TensorId result = other.outputs.front();
    fields(neighbour.arguments, neighbour.type, prefix);
    number(prefix + "constant_operands", constant_operands(other), 1);
    const auto readers =
        std::ranges::count_if(nodes_, [&](const Node* node) { return has(node->inputs, result); });
    number(prefix + "readers", static_cast<double>(readers), 1);
    flag(prefix + "exposed", readers > 0 && has(graph_.outputs, result), 1);
    flag(prefix + "shares_input",
         std::ranges::any_of(other.inputs, [&](TensorId id) { return has(node_.inputs, id); }), 1);
  }

  // Which operator makes each operand, and whether an earlier node has one of the constants.
  void sources() {
    if (nodes_.size() == 1) return;
    bool reuses = false;
    for (size_t i = 0; nodes_[i] != &node_; ++i) {
      for (size_t k = 0; k < node_.inputs.size(); ++k) {
        const TensorId id = node_.inputs[k];
        if (has(nodes_[i]->outputs, id)) {
          word(fmt::format("previous[{}]", k), case_.nodes[i].op->name, 1);
        }
        reuses =
            reuses || (has(nodes_[i]->inputs, id) && graph_.tensors[id].role == Role::constant);
      }
    }
    flag("previous_shares_constant", reuses, 0.5F);
  }

  void neighbours() {
    const CaseNode* previous = nullptr;
    const CaseNode* next = nullptr;
    int readers = 0;
    bool shares = false;
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const Node& other = *nodes_[i];
      if (&other == &node_) continue;
      for (const TensorId id : node_.inputs) {
        if (has(other.outputs, id)) previous = &case_.nodes[i];
        shares = shares || has(other.inputs, id);
      }
      if (std::ranges::any_of(node_.outputs, [&](TensorId id) { return has(other.inputs, id); }) &&
          readers++ == 0) {
        next = &case_.nodes[i];
      }
    }
    word("previous", previous != nullptr ? previous->op->name : "none");
    word("next", next != nullptr ? next->op->name : "none");
    if (previous != nullptr) wiring(*previous, "previous.");
    if (next != nullptr) wiring(*next, "next.");
    number("readers", readers, 0.5F);
    flag("exposed", readers > 0 && has(graph_.outputs, node_.outputs.front()), 0.5F);
    flag("input_shared", shares, 0.5F);
    flag("input_twice", std::ranges::any_of(node_.inputs, [&](TensorId id) {
           return id != kAbsent && std::ranges::count(node_.inputs, id) > 1;
         }));
  }

  const Case& case_;
  const Graph& graph_;
  std::vector<const Node*> nodes_;
  const CaseNode& self_;
  const Node& node_;
  Features features_;
};

}  // namespace

std::vector<const Node*> own_nodes(const Case& test_case) {
  // A node's helpers come just before it, and are never of its own operator.
  std::vector<const Node*> own;
  for (const Node& node : test_case.blueprint.graph.nodes) {
    if (node.code == test_case.nodes[own.size()].op->code) own.push_back(&node);
  }
  return own;
}

Features features_of(const Case& test_case, size_t node, bool with_values) {
  Features features = Describer(test_case, node).describe(with_values);
  if (with_values) add_expected_values(features, test_case, node);
  return features;
}

bool takes_values(std::string_view feature) {
  constexpr std::array kStarts{"lowest(", "highest(",  "spread(",
                               "halves(", "interior(", "distinct("};
  return feature.ends_with('|') || std::ranges::any_of(kStarts, [&](const char* start) {
           return feature.starts_with(start);
         });
}

bool is_about_data(std::string_view feature) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"data", "mag", "b_mag", "zero", "out_zero", "gain"});
  return takes_values(feature) || feature.starts_with("zero_point(") ||
         feature.starts_with("scale(") || std::ranges::count(kNames, feature) != 0;
}

}  // namespace opvet
