#include "findings/kinship.h"

#include <algorithm>

#include "findings/variation.h"

namespace opvet {
namespace {

using Names = std::set<std::string_view>;

template <class Set>
bool overlap(const Set& a, const Set& b) {
  return std::ranges::any_of(a, [&](const auto& element) { return b.contains(element); });
}

// The fields that shrinking could not reset, but for shapes and data.
Names needs_of(const Cause& cause) {
  Names needs;
  for (const Arguments* fields :
       {&cause.smallest.settings, &cause.smallest.nodes[cause.focus].arguments}) {
    for (size_t i = 0; i < fields->parameters().size(); ++i) {
      const Parameter& parameter = fields->parameters()[i];
      const bool needed =
          parameter.usual ? (*fields)[i] != *parameter.usual : bool{(*fields)[i].source};
      if (needed && parameter.name != "seed" && !is_about_data(parameter.name)) {
        needs.insert(parameter.name);
      }
    }
  }
  return needs;
}

// What a condition speaks of, with height and width taken as one.
Names topics_of(const Cause& cause) {
  Names topics;
  for (const Term& term : cause.condition.terms) {
    for (std::string_view name : {std::string_view(term.feature), std::string_view(term.other)}) {
      if (name.ends_with("_h") || name.ends_with("_w")) name.remove_suffix(2);
      if (!name.empty()) topics.insert(is_about_data(name) ? "data" : name);
    }
  }
  return topics;
}

Names operators_of(const Cause& cause) {
  Names names;
  for (const CaseNode& node : cause.smallest.nodes) names.insert(node.op->name);
  return names;
}

bool turns_on_data(const Cause& cause) {
  return cause.certainty != Cause::kWhen || topics_of(cause).contains("data");
}

bool covers_smallest(const Cause& cause, const Cause& other) {
  Exhibit exhibit(other.smallest);
  return cause.covers(exhibit, true);
}

// Back ends have separate kernels for floats and for integers.
std::set<bool> kinds_of(const Cause& cause) {
  std::set<bool> kinds;
  for (const std::string& type : cause.types) kinds.insert(is_float(parse_type(type)));
  return kinds;
}

// Whether `other` differs from what `cause` covers only in its data.
bool takes_in(const Cause& cause, const Cause& other) {
  return covers_smallest(cause, other) && std::ranges::includes(kinds_of(cause), kinds_of(other));
}

// Whether the condition says something of structure, and that holds of the other's smallest case,
// whatever its operator and type.
bool fits(const Cause& cause, const Cause& other) {
  if (cause.certainty == Cause::kGuess) return false;
  Condition structure = cause.condition;
  std::erase_if(structure.terms, [](const Term& term) { return is_about_data(term.feature); });
  return !structure.terms.empty() && structure.holds(features_of(other.smallest, other.focus));
}

bool fit_each_other(const Cause& a, const Cause& b) { return fits(a, b) && fits(b, a); }

// Whether both shrank to the same inputs, not trivial ones, and as much of their outputs is wrong.
bool shrank_alike(const Cause& a, const Cause& b) {
  const auto inputs = [](const Cause& cause) {
    const Graph& graph = cause.smallest.blueprint.graph;
    std::vector<Shape> shapes;
    shapes.reserve(graph.inputs.size());
    for (const TensorId id : graph.inputs) shapes.push_back(graph.tensors[id].shape);
    return shapes;
  };
  const auto extent = [](const Cause& cause) {
    const WorstElement& worst = *cause.result.worst;
    return std::tuple(worst.outside, worst.total, cause.smallest.blueprint.graph.outputs.size());
  };
  return a.result.worst && b.result.worst && !a.condition.terms.empty() &&
         !b.condition.terms.empty() && element_count(a.smallest.nodes[0].arguments[0].list) > 3 &&
         inputs(a) == inputs(b) && extent(a) == extent(b);
}

bool have_equal_sizes(const Cause& a, const Cause& b) {
  return std::ranges::equal(a.smallest.blueprint.graph.tensors, b.smallest.blueprint.graph.tensors,
                            {}, &Tensor::size, &Tensor::size);
}

// Whether `cause` strikes whatever the data, with a field that `other`, which takes luck, lacks.
bool stands_out(const Cause& cause, const Cause& other) {
  return !turns_on_data(cause) && other.certainty == Cause::kOnlyWhen &&
         !std::ranges::includes(needs_of(other), needs_of(cause));
}

bool akin_in_one_operator(const Cause& a, const Cause& b) {
  const Names needs_a = needs_of(a);
  const Names needs_b = needs_of(b);
  Names topics = topics_of(a);
  if (!overlap(a.types, b.types)) {
    return fit_each_other(a, b) || (needs_a == needs_b && topics == topics_of(b));
  }
  if (stands_out(a, b) || stands_out(b, a)) return false;
  if (takes_in(a, b) || takes_in(b, a)) return true;
  if (kinds_of(a) != kinds_of(b)) return false;
  // Two sharp conditions are one fault only if one is the other, on another axis or spelt
  // otherwise.
  const bool both_sharp = a.certainty == Cause::kWhen && b.certainty == Cause::kWhen;
  if (both_sharp && topics != topics_of(b) && !have_equal_sizes(a, b)) return false;
  if (needs_a == needs_b && !needs_a.empty()) return true;
  topics.erase("data");
  const bool by_luck = a.certainty != Cause::kWhen && b.certainty != Cause::kWhen;
  return (std::ranges::includes(needs_a, needs_b) || std::ranges::includes(needs_b, needs_a)) &&
         (overlap(topics, topics_of(b)) || (by_luck && a.types == b.types));
}

// Whether `from`'s smallest case fails in the same way with `to`'s operator. Nothing if there is no
// such case.
std::optional<bool> carries_over(const Cause& from, const Cause& to, Prober& prober) {
  const CaseNode& source = from.smallest.nodes.front();
  Sketch sketch(to.smallest);
  sketch.settings = from.smallest.settings;
  CaseNode& target = sketch.nodes.front();
  if (target.op->types.has(source.type)) sketch.retype(0, source.type);
  for (size_t i = 0; i < target.op->parameters.size(); ++i) {
    const Parameter& parameter = target.op->parameters[i];
    const std::optional<size_t> same = source.arguments.position_of(parameter.name);
    if (parameter.kind == Parameter::kOperand) {
      target.arguments[i] = source.arguments[same.value_or(0)];
    } else if (same && parameter.kind == source.op->parameters[*same].kind &&
               (parameter.kind != Parameter::kWord ||
                std::ranges::count(parameter.words, source.arguments[*same].number, &Word::value) !=
                    0)) {
      target.arguments[i] = source.arguments[*same];
    }
  }
  std::optional<Case> carried = sketch.build();
  Random random(3);
  std::optional<bool> fails;
  for (int tries = 0; carried && tries < 4 && fails != true && !prober.stopped(); ++tries) {
    const std::optional<Prober::Sighting> seen = prober.probe(*carried);
    if (!seen || seen->result.verdict == Verdict::declined) break;
    fails = symptom_of(seen->result) == from.symptom;
    if (!from.symptom.of_values()) break;
    carried = reseeded(*carried, random);
  }
  return fails;
}

bool akin_across_operators(const Cause& a, const Cause& b, Prober& prober) {
  const Names needs = needs_of(a);
  const Names other_needs = needs_of(b);
  // A second model or a resize brings out faults of the delegate, whatever the operator.
  for (const std::string_view step : {"pair", "threads"}) {
    if (needs.contains(step) && other_needs.contains(step)) return true;
  }
  const bool unconditional = a.condition.terms.empty() || b.condition.terms.empty();
  if (needs != other_needs || !(unconditional || overlap(a.types, b.types))) return false;
  const bool confirmed = a.certainty != Cause::kGuess && b.certainty != Cause::kGuess;
  if (confirmed && !unconditional && a.condition == b.condition) return true;
  if (shrank_alike(a, b)) return true;
  if (a.symptom.of_values()) {
    const auto differ = [](const std::string& x, const std::string& y) {
      return !x.empty() && !y.empty() && x != y;
    };
    const auto agree = [](const std::string& x, const std::string& y) {
      return !x.empty() && x == y;
    };
    const bool look_alike =
        agree(a.pattern.look, b.pattern.look) || agree(a.pattern.place, b.pattern.place);
    // That two operators are both simply wrong shows no common cause.
    if (unconditional && needs.empty() && !look_alike) return false;
    if (turns_on_data(a) && differ(a.pattern.look, b.pattern.look)) return false;
  }
  if (a.condition == b.condition && a.certainty == Cause::kWhen && b.certainty == Cause::kWhen) {
    return true;
  }
  if (fit_each_other(a, b)) return true;
  const std::optional<bool> there = carries_over(a, b, prober);
  if (there == false) return false;
  const std::optional<bool> back = carries_over(b, a, prober);
  return back != false && (there || back);
}

bool akin_in_graphs(const Cause& a, const Cause& b) {
  if (a.needs_resize() != b.needs_resize()) return false;
  // A back end shares constants and hands out inner tensors in one way for all operators.
  for (const std::string_view step : {"share", "expose"}) {
    if (needs_of(a).contains(step) && needs_of(b).contains(step)) return true;
  }
  return overlap(operators_of(a), operators_of(b));
}

bool akin_to_graph(const Cause& single, const Cause& graph) {
  if (!operators_of(graph).contains(single.op())) return false;
  if (single.symptom != graph.symptom) {
    // A wrong shape, or a write out of place, makes the nodes around it fail in other ways.
    return single.symptom.verdict == Verdict::wrong && !single.symptom.of_values() &&
           single.certainty != Cause::kGuess && covers_smallest(single, graph);
  }
  // The graph's other nodes may only be making the data that it takes.
  const bool by_luck = single.certainty != Cause::kWhen || graph.certainty != Cause::kWhen;
  return single.certainty == Cause::kGuess || covers_smallest(single, graph) ||
         (by_luck && turns_on_data(single) && turns_on_data(graph) &&
          overlap(single.types, graph.types));
}

}  // namespace

bool are_akin(const Cause& a, const Cause& b, Prober& prober) {
  if (a.symptom.verdict == Verdict::unstable || b.symptom.verdict == Verdict::unstable) {
    // What one model leaves for the next shows within a case that has two.
    return a.op() == b.op() && (needs_of(a).contains("pair") || needs_of(b).contains("pair"));
  }
  if (a.any_operator || b.any_operator) return false;
  if (a.of_graph() != b.of_graph()) return a.of_graph() ? akin_to_graph(b, a) : akin_to_graph(a, b);
  if (a.symptom != b.symptom) {
    return a.op() == b.op() && overlap(a.types, b.types) && fit_each_other(a, b);
  }
  if (a.of_graph()) return akin_in_graphs(a, b);
  return a.op() == b.op() ? akin_in_one_operator(a, b) : akin_across_operators(a, b, prober);
}

}  // namespace opvet
