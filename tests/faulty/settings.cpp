#include "settings.h"

#include <charconv>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "wrapper/operator_names.h"

namespace opvet::faulty {
namespace {

using Type = tflite::TensorType;

template <typename Value>
using Choices = std::initializer_list<std::pair<std::string_view, Value>>;

const Choices<Fault> kFaults = {{"none", Fault::none},
                                {"wrong_value", Fault::wrong_value},
                                {"fp16", Fault::fp16},
                                {"unwritten", Fault::unwritten},
                                {"input_changed", Fault::input_changed},
                                {"stale", Fault::stale},
                                {"overrun", Fault::overrun},
                                {"wrong_shape", Fault::wrong_shape},
                                {"wrong_size", Fault::wrong_size},
                                {"error", Fault::error},
                                {"segfault", Fault::segfault},
                                {"abort", Fault::abort},
                                {"exit", Fault::exit},
                                {"hang", Fault::hang},
                                {"print", Fault::print},
                                {"flood", Fault::flood},
                                {"close_stdout", Fault::close_stdout},
                                {"close_all", Fault::close_all},
                                {"stop", Fault::stop},
                                {"fork", Fault::fork},
                                {"leak", Fault::leak},
                                {"exhaust", Fault::exhaust}};

const Choices<Step> kSteps = {{"create", Step::create},   {"delegate", Step::delegate},
                              {"prepare", Step::prepare}, {"invoke", Step::invoke},
                              {"release", Step::release}, {"destroy", Step::destroy}};

const Choices<Type> kTypes = {
    {"f32", Type::kFloat32}, {"f16", Type::kFloat16}, {"i8", Type::kInt8},   {"u8", Type::kUInt8},
    {"i16", Type::kInt16},   {"i32", Type::kInt32},   {"i64", Type::kInt64}, {"bool", Type::kBool}};

const Choices<int Settings::*> kNumbers = {{"min_rank", &Settings::min_rank},
                                           {"min_elements", &Settings::min_elements},
                                           {"min_channels", &Settings::min_channels},
                                           {"after_models", &Settings::after_models},
                                           {"after_invocations", &Settings::after_invocations},
                                           {"bytes", &Settings::bytes},
                                           {"status", &Settings::status},
                                           {"seconds", &Settings::seconds},
                                           {"megabytes", &Settings::megabytes}};

const Choices<std::string Settings::*> kTexts = {{"text", &Settings::text},
                                                 {"lock_file", &Settings::lock_file},
                                                 {"wedge_file", &Settings::wedge_file},
                                                 {"log_file", &Settings::log_file}};

template <typename Value>
std::optional<Value> choose(Choices<Value> choices, std::string_view name) {
  for (const auto& [choice, value] : choices) {
    if (choice == name) return value;
  }
  return std::nullopt;
}

std::optional<int> parse_count(const std::string& text) {
  int count = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, count);
  if (error != std::errc{} || stop != end || count < 0) return std::nullopt;
  return count;
}

std::optional<int> parse_operator(const std::string& text) {
  if (text == "all") return Settings::kAllOperators;
  const int code = wrapper::operator_code(text);
  return code >= 0 ? code : parse_count(text);
}

}  // namespace

void Settings::set(const std::string& key, const std::string& value) {
  const auto valid = [&](const auto& parsed) {
    if (!parsed) throw std::invalid_argument("bad value '" + value + "' for option " + key);
    return *parsed;
  };
  if (key == "fault") {
    fault = valid(choose(kFaults, value));
  } else if (key == "step") {
    step = valid(choose(kSteps, value));
  } else if (key == "type") {
    type = valid(choose(kTypes, value));
  } else if (key == "op") {
    op = valid(parse_operator(value));
  } else if (key == "decline") {
    decline = valid(parse_operator(value));
  } else if (const auto number = choose(kNumbers, key)) {
    this->** number = valid(parse_count(value));
  } else if (const auto member = choose(kTexts, key)) {
    this->** member = value;
  } else {
    throw std::invalid_argument("unknown option " + key);
  }
}

}  // namespace opvet::faulty
