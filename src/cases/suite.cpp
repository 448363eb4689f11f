#include "cases/suite.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "cases/graph_streams.h"
#include "graph/error.h"

namespace opvet {
namespace {

// A nightly run goes through every stream's default count this many times.
constexpr size_t kNightlyPasses = 8;

struct Place {
  uint32_t stream;
  uint32_t index;
  double key;  // By which the places are put in order.
};

// Every stream's first case comes first, and the rest are dealt out evenly. Among equals, operators
// take turns, each starting with another type.
std::vector<Place> spread_order(const std::vector<Stream>& streams) {
  std::map<std::string_view, std::vector<uint32_t>> by_name;
  for (uint32_t i = 0; i < streams.size(); ++i) by_name[streams[i].name].push_back(i);
  std::vector<Place> order;
  size_t family = 0;
  for (const auto& [name, members] : by_name) {
    for (size_t i = 0; i < members.size(); ++i) {
      const auto turn = static_cast<double>((i + family) % members.size());
      const auto count = static_cast<uint32_t>(streams[members[i]].count);
      for (uint32_t index = 0; index < count; ++index) {
        order.push_back({members[i], index, 1e6 * index / count + turn / 16});
      }
    }
    ++family;
  }
  std::ranges::stable_sort(order, {}, &Place::key);
  return order;
}

// A slow device's time goes to every operator once, then to the types and operators that models
// use.
std::vector<Place> smoke_order(const std::vector<Stream>& streams) {
  std::vector<Place> order = spread_order(streams);
  for (Place& place : order) {
    const Stream& stream = streams[place.stream];
    const bool single = stream.operators.size() == 1;
    const bool first_type = place.stream == 0 || streams[place.stream - 1].name != stream.name;
    const double type_cost =
        first_type ? (single ? 0 : 1) : (stream.type == ElementType::i8 ? 1.5 : 4);
    const double weight = static_cast<double>(stream.count) / 150;
    place.key = place.index == 0 && type_cost == 0 ? 0 : (type_cost + place.index) / weight;
  }
  std::ranges::stable_sort(order, {}, &Place::key);
  order.resize(std::min(order.size(), kSmokeCases));
  return order;
}

std::unique_ptr<RE2> compile(const std::string& expression, std::string_view flag) {
  if (expression.empty()) return nullptr;
  auto compiled = std::make_unique<RE2>(expression, RE2::Quiet);
  require(compiled->ok(), "{} is not a regular expression: {}", flag, compiled->error());
  return compiled;
}

}  // namespace

struct Suite::State {
  bool wants(const Operator* op) const {
    return operators.empty() || std::ranges::count(operators, op) != 0;
  }
  bool wants(ElementType type) const {
    return types.empty() || std::ranges::count(types, type) != 0;
  }

  bool may_want(const Stream& stream) const {
    return wants(stream.type) &&
           (stream.operators.empty() ||
            std::ranges::any_of(stream.operators, [&](const Operator* op) { return wants(op); }));
  }

  bool wants(const Case& test_case) const {
    return wants(type_of(test_case)) &&
           std::ranges::any_of(test_case.nodes,
                               [&](const CaseNode& node) { return wants(node.op); }) &&
           (!filter || RE2::PartialMatch(test_case.line, *filter)) &&
           (!exclude || !RE2::PartialMatch(test_case.line, *exclude));
  }

  Case generate(size_t slot) const {
    const Place& place = order[slot % order.size()];
    const Stream& stream = streams[place.stream];
    return stream.draw(stream_randoms[place.stream],
                       slot / order.size() * stream.count + place.index);
  }

  std::vector<const Operator*> operators;
  std::vector<ElementType> types;
  std::unique_ptr<RE2> filter;
  std::unique_ptr<RE2> exclude;
  size_t given_count = 0;  // Cases that take the generated ones' place.
  std::function<std::optional<Case>(size_t)> given;
  std::vector<Stream> streams;
  std::vector<Random> stream_randoms;
  std::vector<Place> order;
  bool nightly = false;
};

Suite::Suite(const Selection& selection) : state_(std::make_unique<State>()) {
  State& state = *state_;
  for (const std::string& name : selection.operators)
    state.operators.push_back(&operator_named(name));
  for (const std::string& name : selection.types) state.types.push_back(parse_type(name));
  state.filter = compile(selection.filter, "--filter");
  state.exclude = compile(selection.exclude, "--exclude");
  // Shards are cut from the whole run, so that a case's shard does not depend on the selection.
  const auto in_shard = [&](size_t position) {
    return position % selection.shard_count == selection.shard;
  };

  std::vector<std::string> lines;
  const bool wants_all =
      state.operators.empty() && state.types.empty() && !state.filter && !state.exclude;
  for (size_t i = 0; i < selection.lines.size(); ++i) {
    const std::string& line = selection.lines[i];
    if (((wants_all && selection.lines_are_checked) || state.wants(parse_case(line))) &&
        in_shard(i))
      lines.push_back(line);
  }
  state.given_count = lines.size();
  state.given = [lines = std::move(lines)](size_t slot) { return parse_case(lines.at(slot)); };
  if (!selection.lines.empty()) return;

  state.streams = operator_streams();
  std::ranges::move(graph_streams(), std::back_inserter(state.streams));
  std::ranges::move(outsized_streams(), std::back_inserter(state.streams));
  std::vector<bool> wanted;
  for (const Stream& stream : state.streams) {
    state.stream_randoms.push_back(
        Random(selection.seed).fork(stream.name).fork(name_of(stream.type)));
    wanted.push_back(state.may_want(stream));
  }
  const std::vector<Place> whole =
      (selection.mode == Mode::smoke ? smoke_order : spread_order)(state.streams);
  for (size_t i = 0; i < whole.size(); ++i) {
    if (in_shard(i) && wanted[whole[i].stream]) state.order.push_back(whole[i]);
  }
  state.nightly = selection.mode == Mode::nightly && !state.order.empty();
}

Suite::Suite(size_t slots, std::function<std::optional<Case>(size_t)> at)
    : state_(std::make_unique<State>()) {
  state_->given_count = slots;
  state_->given = std::move(at);
}

Suite::Suite(Suite&&) noexcept = default;
Suite& Suite::operator=(Suite&&) noexcept = default;
Suite::~Suite() = default;

size_t Suite::slots() const {
  return state_->given_count + state_->order.size() * (state_->nightly ? kNightlyPasses : 1);
}

bool Suite::endless() const { return state_->nightly; }

std::optional<Case> Suite::at(size_t slot) const {
  if (state_->order.empty()) return state_->given(slot);
  Case test_case = state_->generate(slot);
  if (!state_->wants(test_case)) return std::nullopt;
  return test_case;
}

Suite::Heading Suite::heading_at(size_t slot) const {
  const std::vector<Place>& order = state_->order;
  if (order.empty()) {
    const Case given = at(slot).value();
    return {given.nodes.size() == 1 ? given.nodes.front().op : nullptr, type_of(given)};
  }
  const Place& place = order[slot % order.size()];
  const Stream& stream = state_->streams[place.stream];
  return {stream.of_graphs ? nullptr : stream.operators[place.index % stream.operators.size()],
          stream.type};
}

}  // namespace opvet
