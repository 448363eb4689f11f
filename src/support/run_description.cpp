#include "support/run_description.h"

#include <fmt/format.h>

#include <algorithm>

#include "graph/text.h"

namespace opvet {
namespace {

constexpr size_t kOperatorsNamed = 3;

std::string joined(std::vector<std::string> parts, std::string_view separator) {
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string describe_selection(const RunHeader& header) {
  if (const std::string& model = header.text("model.file"); !model.empty()) {
    return model.substr(model.rfind('/') + 1);
  }
  const auto part = [&](std::string_view before, const std::string& name, std::string_view after) {
    const std::string& value = header.text("selection." + name);
    return value.empty() ? "" : fmt::format("{}{}{}", before, value, after);
  };
  const size_t operators = split(header.text("selection.operators"), ",").size();
  return joined({part("", "mode", " cases"), part("seed ", "seed", ""),
                 part("", "given_cases", " given cases"),
                 operators > kOperatorsNamed ? fmt::format("only {} operators", operators)
                                             : part("only ", "operators", ""),
                 part("only ", "types", ""), part("matching '", "filter", "'"),
                 part("without '", "exclude", "'")},
                ", ");
}

}  // namespace

std::vector<std::string> subject_labels(const RunHeader& header) {
  std::vector<std::string> labels;
  for (const auto& [name, value] : header.members) {
    if (name == fmt::format("subjects.{}.label", labels.size())) labels.push_back(value);
  }
  return labels;
}

std::string subject_prefix(const RunHeader& header, const std::string& label) {
  const std::vector<std::string> labels = subject_labels(header);
  const auto found = std::ranges::find(labels, label);
  return found == labels.end() ? "" : fmt::format("subjects.{}.", found - labels.begin());
}

std::string describe_profile(const RunHeader& header, const std::string& prefix) {
  return joined(
      {header.text(prefix + "profile.precision"),
       header.text(prefix + "profile.rounding") + " rounding",
       fmt::format("{}", fmt::join(split(header.text(prefix + "profile.traits"), ","), ", "))},
      ", ");
}

std::string title_of(const RunHeader& header) {
  const std::vector<std::string> labels = subject_labels(header);
  if (labels.size() > 1) return joined(labels, ", ");
  return joined({header.text("subject.name"), header.text("subject.version")}, " ");
}

std::vector<std::string> setting_of(const RunHeader& header) {
  std::vector<std::string> parts = {
      joined({header.text("runtime.name"), header.text("runtime.version")}, " "),
      joined({header.text("subject.backend"), header.text("subject.adapter")}, " on "),
      header.text("machine.worker"),
      describe_selection(header),
      header.text("started").substr(0, header.text("started").find('T')),
      "opvet " + header.text("version")};
  std::erase(parts, "");
  return parts;
}

}  // namespace opvet
