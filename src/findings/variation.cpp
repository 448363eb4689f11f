#include "findings/variation.h"

#include "cases/resize.h"
#include "findings/features.h"
#include "ops/core/draw.h"

namespace opvet {
namespace {

constexpr int kSeeds = 10'000;

void nudge_number(Sketch& sketch, size_t node, Random& random) {
  std::vector<Sketch::Place> places = sketch.places();
  std::erase_if(places, [&](Sketch::Place place) { return place.node != node; });
  if (places.empty()) return;
  const Sketch::Place place = places[random.below(places.size())];
  const int old = sketch.get(place);
  if (std::llabs(old) > INT32_MAX / 4) return;
  int number = random.pick({old - 1, old + 1, old + 2, old / 2, 2 * old, random.between(1, 4)});
  if (sketch.parameter(place).kind == Parameter::kOperand || old > 8) {
    number = random.pick({number, number, old + 4, old + 16, old - 4, random.between(1, 40)});
    number = std::max(number, 1);
  }
  if (random.one_in(2)) {
    sketch.set_with_peers(place, number);
  } else {
    sketch.set(place, number);
  }
}

void redraw_setting(Sketch& sketch, const Case& parent, size_t node, Random& random) {
  const size_t field = random.below(sketch.settings.parameters().size());
  const Parameter& parameter = sketch.settings.parameters()[field];
  Value& value = sketch.settings[field];
  if (parameter.name == "resize" && (value == parameter.usual || random.one_in(2))) {
    value = draw_resize(parent.blueprint, random);
  } else if (value != parameter.usual && random.one_in(2)) {
    value = *parameter.usual;
  } else if (parameter.name != "resize") {
    const ElementType type = sketch.nodes[node].type;
    Draw(type, random.fork(random.next()), {}, Room::usual)
        .draw_all(sketch.settings, type, ~(uint64_t{1} << field));
  }
}

}  // namespace

std::optional<Case> vary(const Case& parent, size_t node, const CaseNode& donor, Random& random) {
  Sketch sketch(parent);
  // In a graph, the neighbours' fields may matter too.
  const size_t target = random.one_in(3) ? random.below(sketch.nodes.size()) : node;
  CaseNode& own = sketch.nodes[target];
  const size_t field = random.below(own.op->parameters.size());
  const uint64_t bit = uint64_t{1} << field;
  switch (random.below(13)) {
    case 0:
      sketch.retype(node, donor.type);
      break;
    case 1:
    case 2:
      redraw_setting(sketch, parent, node, random);
      break;
    case 3:
    case 4:
      sketch.redraw(target, ~bit, random.fork(random.next()), false);
      break;
    case 5:  // Later fields are drawn to fit earlier ones.
      sketch.redraw(target, ~bit & ((2 * bit - 1) | random.next()), random.fork(random.next()),
                    false);
      break;
    case 6:
      if (target != node) return std::nullopt;
      for (size_t i = 0; i < own.op->parameters.size(); ++i) {
        const bool wired = own.arguments[i].source || donor.arguments[i].source;
        if (!wired && random.one_in(2)) own.arguments[i] = donor.arguments[i];
      }
      break;
    case 7:  // Between the few values that are ever drawn.
      for (const std::string_view name : {"mag", "gain"}) {
        Value& value = sketch.settings.at(name);
        if (value.number != 1) value.number *= random.pick({0.125, 0.25, 0.5, 1.0, 2.0});
      }
      break;
    case 8:
      if (const auto& usual = own.op->parameters[field].usual) own.arguments[field] = *usual;
      break;
    default:
      nudge_number(sketch, target, random);
  }
  std::optional<Case> varied = sketch.build();
  return varied && varied->line != parent.line ? varied : std::nullopt;
}

Case with_data_of(const Case& test_case, const Case& donor) {
  Sketch sketch(test_case);
  for (size_t i = 0; i < sketch.settings.parameters().size(); ++i) {
    if (is_about_data(sketch.settings.parameters()[i].name)) sketch.settings[i] = donor.settings[i];
  }
  return sketch.build().value_or(test_case);
}

Case reseeded(const Case& test_case, Random& random) {
  Sketch sketch(test_case);
  sketch.settings.at("seed") = random.below(kSeeds);
  return sketch.build().value_or(test_case);
}

}  // namespace opvet
