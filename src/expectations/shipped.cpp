#include "expectations/shipped.h"

#include <fmt/core.h>

#include <array>

namespace opvet {
namespace {

struct ShippedFile {
  std::string_view name;
  std::string_view text;
};

constexpr auto kFiles = std::to_array<ShippedFile>({
#include "expectations/shipped_files.inc"
});

bool is_plain(const SubjectChoice& subject) {
  const Profile& profile = subject.profile;
  return subject.on_cpu() && subject.spec.xnnpack_flags == 0 &&
         profile.precision == Precision::fp32 && profile.rounding == Rounding::strict &&
         trait_names(profile).empty();
}

}  // namespace

std::vector<Expectation> shipped_expectations(const SubjectChoice& subject,
                                              const SubjectInfo& info) {
  return is_plain(subject) ? shipped_expectations(info) : std::vector<Expectation>();
}

std::vector<Expectation> shipped_expectations(const SubjectInfo& info) {
  std::vector<Expectation> entries;
  const std::string folder = fmt::format("{}-{}/", info.runtime, info.runtime_version);
  for (const auto& [name, text] : kFiles) {
    // A file is named after the runtime and the subjects that it is for.
    if (!name.starts_with(folder) || name.find(info.name) == name.npos) continue;
    std::ranges::move(parse_expectations(text, name), std::back_inserter(entries));
  }
  return entries;
}

}  // namespace opvet
