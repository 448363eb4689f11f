#include "cases/settings.h"

#include "ops/core/draw.h"

namespace opvet {
namespace {

Word data_word(std::string_view name, DataKind kind, int weight = 1, TypeSet types = kAnyType) {
  return {name, static_cast<int>(kind), types, weight};
}

Parameter zero_point_parameter(std::string_view name) {
  const auto code = [](ZeroPoint zero) { return static_cast<int>(zero); };
  return word(name, {{"drawn", code(ZeroPoint::drawn), kAnyType, 6},
                     {"centre", code(ZeroPoint::centre), kAnyType, 2},
                     {"low", code(ZeroPoint::low), kAnyType, 2},
                     {"high", code(ZeroPoint::high)}})
      .only_for(kEightBit);
}

Parameter never_drawn(std::string_view name, Parameter::Kind kind) {
  return drawn(name, kind, [](Draw&) { return Value(); }, 0).usually({});
}

std::vector<Parameter> make_parameters() {
  return {
      word(
          "data",
          {data_word("random", DataKind::random, 3), data_word("positive", DataKind::positive),
           data_word("negative", DataKind::negative), data_word("ties", DataKind::ties),
           data_word("wide", DataKind::wide, 2), data_word("extreme", DataKind::extreme),
           data_word("sweep", DataKind::sweep), data_word("special", DataKind::special, 1, kFloats),
           // These two are the twins of other cases.
           data_word("exact", DataKind::exact, 0), data_word("odd", DataKind::odd, 0)}),
      real("mag", {1, 1, 1, 1, 1, 3, 3, 0.25F, 25, 0.01F, 1000}).at_least(0),
      zero_point_parameter("zero"),
      zero_point_parameter("out_zero"),
      real("gain", {1, 1, 1, 1, 1, 1, 3, 0.2F, 20, 0.004F, 600}).at_least(0).only_for(kQuantized),
      // Constants that could be one tensor are one.
      flag("share").drawn_by([](Draw&) { return Value(); }, 0),
      // Nodes whose outputs are the graph's too, though other nodes read them.
      never_drawn("expose", Parameter::kList).at_least(0),
      flag("reverse_outputs", 3),
      // Input, axis, new size. Input -1: every input whose axis has the first one's size. A draw
      // only says that one is wanted, as it takes the graph to choose.
      drawn("resize", Parameter::kList,
            [](Draw& draw) { return draw.level(6) == 0 ? Dims{0} : Dims{}; })
          .usually({}),
      // A second model is alive on the same delegate.
      flag("pair", 11),
      // Starting threads costs more than most cases do, so they go mostly with large ones.
      drawn(
          "threads", Parameter::kInteger,
          [](Draw& draw) {
            Random& random = draw.random();
            return random.one_in(draw.room() == Room::large ? 3 : 40) ? random.between(2, 4) : 0;
          },
          0)
          .usually(0)
          .at_least(0),
      never_drawn("seed", Parameter::kInteger).at_least(0),
  };
}

}  // namespace

std::span<const Parameter> settings_parameters() {
  static const std::vector<Parameter> parameters = make_parameters();
  return parameters;
}

Conditions conditions_of(const Arguments& settings) {
  return {.data = settings.word<DataKind>("data"),
          .magnitude = settings.real("mag"),
          .input_zero = settings.word<ZeroPoint>("zero"),
          .output_zero = settings.word<ZeroPoint>("out_zero"),
          .gain = settings.real("gain"),
          .share_constants = settings.flag("share")};
}

Random random_of(const Arguments& settings) { return Random(settings.integer("seed")); }

}  // namespace opvet
