#include "findings/shrinker.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "findings/variation.h"

namespace opvet {
namespace {

constexpr int kRepairs = 6;
constexpr int kRandomTries = 300;
constexpr int kOtherSeeds = 3;

int unusual_fields(const Arguments& arguments) {
  int count = 0;
  for (size_t i = 0; i < arguments.parameters().size(); ++i) {
    const Parameter& parameter = arguments.parameters()[i];
    const Value& value = arguments[i];
    if (parameter.kind == Parameter::kOperand) {
      count += value.source || value.list.contains(0) ? 1 : 0;
    } else if (parameter.usual && value != *parameter.usual && parameter.name != "seed") {
      ++count;
    }
  }
  return count;
}

auto complexity(const Case& test_case) {
  int fields = unusual_fields(test_case.settings);
  for (const CaseNode& node : test_case.nodes) fields += unusual_fields(node.arguments);
  const Sketch sketch(test_case);
  int64_t numbers = 0;
  for (const Sketch::Place place : sketch.places()) numbers += 1 + std::llabs(sketch.get(place));
  for (const int number : test_case.settings.list("resize")) numbers += std::abs(number);
  // An empty tensor counts as if its sizes were at least 1.
  size_t elements = 0;
  for (const Tensor& tensor : test_case.blueprint.graph.tensors) {
    size_t size = 1;
    for (const int length : tensor.shape) size *= std::max(length, 1);
    elements += tensor.role == Role::computed ? 0 : size;
  }
  return std::tuple(test_case.nodes.size(), fields, elements, numbers);
}

// A field that was usual and no longer is may bring in another fault.
bool adds_a_field(const Arguments& before, const Arguments& after) {
  for (size_t i = 0; i < before.parameters().size(); ++i) {
    const Parameter& parameter = before.parameters()[i];
    if (parameter.name == "seed" || parameter.name == "data") continue;
    if (before[i] == parameter.usual && after[i] != parameter.usual) return true;
  }
  return false;
}

// Boldest first. Steps are multiples of 16 while they can be, and then of 4, since faults in the
// tails of vector loops depend on remainders.
std::vector<int> smaller_numbers(int number, int least) {
  if (number == 0) return {1};
  const int size = std::abs(std::max(number, -INT32_MAX));
  std::vector<int> sizes = {0, 1, 2, 3, 4 + size % 4, 16 + size % 16, size / 2};
  for (int step = size / 2; step >= 16; step /= 2) sizes.push_back(size - step / 16 * 16);
  for (const int step : {8, 4, 2, 1}) sizes.push_back(size - step);
  std::erase_if(sizes,
                [&](int smaller) { return smaller >= size || smaller < std::max(least, 0); });
  std::ranges::sort(sizes);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  if (number < 0) std::ranges::transform(sizes, sizes.begin(), std::negate());
  return sizes;
}

class Shrinker {
 public:
  Shrinker(Case start, FunctionRef<bool(const Case&)> fails, FunctionRef<bool()> may_go_on)
      : best_(std::move(start)), fails_(fails), may_go_on_(may_go_on) {}

  Case run(FunctionRef<bool()> may_try_luck, bool depends_on_data) && {
    descend();
    const FunctionRef<bool()> allowed = may_go_on_;
    const auto while_lucky = [&] { return allowed() && may_try_luck(); };
    may_go_on_ = while_lucky;
    // With few elements left, a fault in the values may show only with luck.
    other_seeds_ = depends_on_data ? kOtherSeeds : 0;
    do descend();
    while (try_at_random());
    return std::move(best_);
  }

 private:
  void descend() {
    for (std::string before; before != best_.line && may_go_on_();) {
      before = best_.line;
      adopt(as_resized(best_));  // The resize may only have led to the shapes that fail.
      remove_nodes();
      reset_fields();
      remove_axes();
      lower_numbers();
    }
  }

  bool fails(const Case& candidate) {
    return may_go_on_() && tried_.insert(candidate.line).second && fails_(candidate);
  }

  bool is_simpler(const std::optional<Case>& candidate) const {
    if (!candidate || adds_a_field(best_.settings, candidate->settings)) return false;
    const bool same_nodes = candidate->nodes.size() == best_.nodes.size();
    for (size_t i = 0; same_nodes && i < best_.nodes.size(); ++i) {
      if (adds_a_field(best_.nodes[i].arguments, candidate->nodes[i].arguments)) return false;
    }
    return complexity(*candidate) < complexity(best_) &&
           total_elements(*candidate) <= 4 * total_elements(best_) + 1024;
  }

  bool adopt(std::optional<Case> candidate) {
    if (!is_simpler(candidate)) return false;
    Random seeds = Random(0).fork(candidate->line);
    for (int attempt = 0; !fails(*candidate); ++attempt) {
      if (attempt == other_seeds_) return false;
      candidate = reseeded(*candidate, seeds);
    }
    best_ = std::move(*candidate);
    return true;
  }

  // If the edit leaves fields that no longer fit, such as a permutation of more axes than are left,
  // the lists among them are drawn again.
  template <class Edit>
  bool attempt(const Edit& edit, bool repair = false) {
    if (!may_go_on_()) return false;
    Sketch sketch(best_);
    edit(sketch);
    std::optional<Case> candidate = sketch.build();
    for (int i = 0; repair && i < kRepairs && !is_simpler(candidate); ++i) {
      if (candidate && i == 0) return false;
      Sketch repaired = sketch;
      const size_t node = random_.below(sketch.nodes.size());
      uint64_t kept = 1;
      for (size_t field = 0; field < sketch.nodes[node].op->parameters.size(); ++field) {
        const Parameter& parameter = sketch.nodes[node].op->parameters[field];
        const bool fixed = parameter.kind >= Parameter::kReal || parameter.length > 0 ||
                           sketch.nodes[node].arguments[field] == parameter.usual;
        if (fixed || random_.one_in(3)) kept |= uint64_t{1} << field;
      }
      repaired.redraw(node, kept, random_.fork(random_.next()), true);
      candidate = repaired.build();
    }
    return adopt(std::move(candidate));
  }

  void remove_nodes() {
    for (size_t kept = 0; kept < best_.nodes.size() && best_.nodes.size() > 2; ++kept) {
      attempt([&](Sketch& sketch) {
        for (size_t node = sketch.nodes.size(); node-- > 0;) {
          if (node != kept) sketch.remove_node(node, false);
        }
      });
    }
    for (size_t node = best_.nodes.size(); node-- > 0 && best_.nodes.size() > 1;) {
      if (attempt([&](Sketch& sketch) { sketch.remove_node(node, false); })) continue;
      if (attempt([&](Sketch& sketch) { sketch.remove_node(node, true); })) continue;
      // The graph has other inputs now, so the resize may name another.
      for (int input = -1; input < 3 && !best_.resized.empty(); ++input) {
        const auto edit = [&](Sketch& sketch) {
          sketch.remove_node(node, false);
          sketch.settings.at("resize").list[0] = input;
        };
        if (attempt(edit)) break;
      }
    }
  }

  // Fields are numbered through the settings, then the nodes.
  static void reset(Sketch& sketch, size_t first, size_t last) {
    size_t number = 0;
    const auto reset_in = [&](Arguments& arguments) {
      for (size_t i = 0; i < arguments.parameters().size(); ++i, ++number) {
        const Parameter& parameter = arguments.parameters()[i];
        if (number < first || number >= last || parameter.name == "seed") continue;
        arguments[i].source.reset();
        if (parameter.usual) arguments[i] = *parameter.usual;
      }
    };
    reset_in(sketch.settings);
    for (CaseNode& node : sketch.nodes) reset_in(node.arguments);
  }

  // All at once, then by halves.
  void reset_fields(size_t first, size_t last) {
    if (attempt([&](Sketch& sketch) { reset(sketch, first, last); }) || last - first < 2) return;
    reset_fields(first, (first + last) / 2);
    reset_fields((first + last) / 2, last);
  }

  void reset_fields() {
    size_t count = best_.settings.parameters().size();
    for (const CaseNode& node : best_.nodes) count += node.op->parameters.size();
    reset_fields(0, count);
  }

  void remove_axes() {
    int rank = 0;
    for (const Tensor& tensor : best_.blueprint.graph.tensors) {
      rank = std::max(rank, tensor.shape.size());
    }
    for (int from_end = rank; from_end > 0; --from_end) {
      if (attempt([&](Sketch& sketch) { sketch.remove_axis(from_end, true); })) continue;
      attempt([&](Sketch& sketch) { sketch.remove_axis(from_end, false); }, true);
    }
  }

  bool lower_number(Sketch::Place place) {
    const Sketch now(best_);
    const Parameter& parameter = now.parameter(place);
    const int least = parameter.kind == Parameter::kOperand ? 1 : parameter.minimum;
    return std::ranges::any_of(smaller_numbers(now.get(place), least), [&](int number) {
      return attempt([&](Sketch& sketch) { sketch.set_with_peers(place, number); }) ||
             attempt([&](Sketch& sketch) { sketch.set(place, number); }, number == 1);
    });
  }

  void lower_numbers() {
    for (const int most : {1, 2}) {
      attempt([&](Sketch& sketch) {
        for (const Sketch::Place place : sketch.places()) {
          const bool is_size = sketch.parameter(place).kind != Parameter::kList;
          if (is_size && sketch.get(place) > most) sketch.set(place, most);
        }
      });
    }
    for (size_t i = 0; i < Sketch(best_).places().size(); ++i) {
      lower_number(Sketch(best_).places()[i]);
    }
    if (best_.resized.empty()) return;
    for (const int size : smaller_numbers(best_.settings.list("resize")[2], 1)) {
      if (attempt([&](Sketch& sketch) { sketch.settings.at("resize").list[2] = size; })) break;
    }
  }

  // For fields that can only shrink together, as the sizes of a RESHAPE do.
  bool try_at_random() {
    for (int i = 0; i < kRandomTries && may_go_on_(); ++i) {
      const size_t node = random_.below(best_.nodes.size());
      std::optional<Case> candidate = best_;
      if (i % 4 == 0) {
        Sketch sketch(best_);
        sketch.redraw(node, random_.next() & ~uint64_t{1}, random_.fork(i), true);
        candidate = sketch.build();
      }
      for (int step = 0; step < i % 4 && candidate; ++step) {
        candidate = vary(*candidate, node, best_.nodes[node], random_);
      }
      if (candidate && total_elements(*candidate) <= total_elements(best_) && adopt(candidate)) {
        return true;
      }
    }
    return false;
  }

  Case best_;
  FunctionRef<bool(const Case&)> fails_;
  FunctionRef<bool()> may_go_on_;
  std::set<std::string> tried_;
  int other_seeds_ = 0;
  Random random_{1};
};

}  // namespace

Case shrink(Case start, FunctionRef<bool(const Case&)> fails, FunctionRef<bool()> may_go_on,
            FunctionRef<bool()> may_try_luck, bool depends_on_data) {
  return Shrinker(std::move(start), fails, may_go_on).run(may_try_luck, depends_on_data);
}

}  // namespace opvet
