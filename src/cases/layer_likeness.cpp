#include "cases/layer_likeness.h"

#include <bit>

#include "cases/declared_options.h"
#include "graph/error.h"

namespace opvet {
namespace {

// A search follows these weights, so what a seed decides counts less than what a field does.
constexpr int kPreference = 1;
constexpr int kDetail = 16;
constexpr int kKind = 64;

int scheme_of(const Quantization& quantization) {
  if (quantization.empty()) return 0;
  if (quantization.block_size != 0) return 3;
  return quantization.per_tensor() ? 1 : 2;
}

class Comparer {
 public:
  Comparer(const WiredGraph& model, const WiredGraph& built) : model_(model), built_(built) {}

  Unlikeness of(const Node& original, const Node& copy) {
    op_ = operator_with_code(copy.code);
    ports("input", original.inputs, copy.inputs);
    ports("output", original.outputs, copy.outputs);
    options(original.options, copy.options);
    shared_scales(original, copy);
    return std::move(result_);
  }

 private:
  void note(int weight, std::string_view what) {
    result_.weight += weight;
    if (weight > kPreference && result_.fault.empty())
      result_.fault = fmt::format("no line gives {} {}{}", op_->name, what, place_);
  }

  void ports(std::string_view side, const std::vector<TensorId>& originals,
             const std::vector<TensorId>& copies) {
    if (originals.size() != copies.size())
      note(kKind, fmt::format("{} {}s", originals.size(), side));
    for (size_t i = 0; i < std::max(originals.size(), copies.size()); ++i) {
      const TensorId original = i < originals.size() ? originals[i] : kAbsent;
      const TensorId copy = i < copies.size() ? copies[i] : kAbsent;
      place_ = fmt::format(" for {} {}", side, i);
      if ((original == kAbsent) != (copy == kAbsent)) note(8 * kKind, "this choice of operands");
      if (original != kAbsent && copy != kAbsent) tensor(original, copy, side == "input");
    }
    place_.clear();
  }

  void tensor(TensorId original_id, TensorId copy_id, bool with_helpers) {
    const Tensor& original = model_.graph().tensors[original_id];
    const Tensor& copy = built_.graph().tensors[copy_id];
    if (original.type != copy.type) note(kKind, "this type");
    if (original.shape != copy.shape) note(kDetail, "this shape");
    if ((original.role == Role::constant) != (copy.role == Role::constant))
      note(kKind, original.role == Role::constant ? "a constant" : "values of the run");
    if (original.sparse != copy.sparse) note(kKind, "this sparsity");
    if (!copy.data.empty() && copy.data != original.data) note(kDetail, "these values");

    const Quantization& theirs = original.quantization;
    const Quantization& ours = copy.quantization;
    if (scheme_of(theirs) != scheme_of(ours)) {
      note(theirs.empty() || ours.empty() ? kKind : 2 * kDetail, "this quantisation");
    } else if (theirs.axis != ours.axis && scheme_of(ours) == 2) {
      note(kDetail, "this quantised axis");
    } else if (theirs.block_size != ours.block_size) {
      note(kDetail, fmt::format("blocks of {}", theirs.block_size));
    }

    if (!with_helpers) return;
    const Node* unpacker = model_.writer(original_id);
    const Node* own = built_.writer(copy_id);
    const bool unpacked = model_.is_helper(unpacker);
    if (unpacked != built_.is_helper(own) || (unpacked && unpacker->code != own->code)) {
      const bool half_way = unpacked && own != nullptr && unpacker->code == own->code;
      note((half_way ? 3 : 4) * kKind, "this way of unpacking a constant");
    } else if (unpacked) {
      tensor(unpacker->inputs.front(), own->inputs.front(), true);
    }
  }

  // Those that parameters declare were read from the node, so only the others can differ.
  void options(const Options& original, const Options& copy) {
    const uint64_t given = nonzero_fields(original);
    uint64_t left = given & ~declared_fields(*op_);
    for (const Options::Entry& entry : copy.entries()) {
      const uint64_t bit = uint64_t{1} << entry.slot.field;
      if ((bit & declared_fields(*op_)) != 0) continue;
      left &= ~bit;
      const bool same =
          entry.slot.kind < Slot::kInts
              ? (given & bit) == 0 || original.real(entry.slot) == entry.scalar
              // Lists of floats are drawn, as data is.
              : entry.slot.kind == Slot::kFloats || original.list(entry.slot) == entry.list;
      if (!same) left |= bit;
    }
    // An empty list means what none does, but a back end may tell them apart.
    if (original.stored_at(0) != nullptr && original.stored_at(0)->list_width != 0 &&
        copy.entries().empty())
      note(kPreference, "this list of options");
    if (left != 0) note(kKind, fmt::format("this option in field {}", std::countr_zero(left)));
  }

  // Operands of one scale have kernels of their own.
  void shared_scales(const Node& original, const Node& copy) {
    const auto shares = [](const WiredGraph& wired, const Node& node, bool with_output) {
      const NodeView view(wired.graph(), node);
      if (!view.has_input(0) || !view.input().quantized()) return false;
      if (!with_output && !view.has_input(1)) return false;
      return view.input().quantization.scales ==
             (with_output ? view.output() : view.input(1)).quantization.scales;
    };
    const bool declared = Arguments(op_->parameters).position_of("rescale").has_value();
    for (const bool with_output : {true, false}) {
      const bool wanted = shares(model_, original, with_output);
      if (wanted != shares(built_, copy, with_output))
        note(declared && wanted && with_output ? kDetail : kPreference, "operands of one scale");
    }
  }

  const WiredGraph& model_;
  const WiredGraph& built_;
  const Operator* op_ = nullptr;
  std::string place_;
  Unlikeness result_;
};

}  // namespace

WiredGraph::WiredGraph(const Graph& graph) : graph_(graph), writers_(graph.tensors.size(), -1) {
  for (int node = 0; node < graph.nodes.size(); ++node) {
    for (const TensorId id : graph.nodes[node].outputs) writers_[id] = node;
  }
}

const Node* WiredGraph::writer(TensorId id) const {
  return id == kAbsent || writers_[id] < 0 ? nullptr : &graph_.nodes[writers_[id]];
}

bool WiredGraph::is_helper(const Node* node) const {
  static const int densify = operator_named("DENSIFY").code;
  static const int dequantize = operator_named("DEQUANTIZE").code;
  const auto is_unpacker = [](const Node* one, int code) {
    return one != nullptr && one->code == code && one->inputs.size() == 1 &&
           one->inputs.front() != kAbsent;
  };
  const auto unpacks_constant = [&](const Node* one, int code) {
    return is_unpacker(one, code) && graph_.tensors[one->inputs.front()].role == Role::constant;
  };
  return unpacks_constant(node, densify) || unpacks_constant(node, dequantize) ||
         (is_unpacker(node, dequantize) && unpacks_constant(writer(node->inputs.front()), densify));
}

Unlikeness unlikeness(const WiredGraph& model, const Node& original, const WiredGraph& built,
                      const Node& copy) {
  return Comparer(model, built).of(original, copy);
}

}  // namespace opvet
