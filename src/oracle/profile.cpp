#include "oracle/profile.h"

#include <array>

#include "graph/error.h"
#include "graph/text.h"

namespace opvet {
namespace {

constexpr std::array<std::string_view, 3> kPrecisions{"fp32", "mixed", "fp16"};
constexpr std::array<std::string_view, 2> kRoundings{"strict", "faithful"};
constexpr std::array<std::string_view, 6> kTraits{
    "truncating", "winograd", "winograd-wide", "directed-rounding", "lower-ties", "area-box"};
// What each trait turns on. Winograd's are a number instead.
constexpr std::array<bool Profile::*, kTraits.size()> kSwitches{
    &Profile::truncating, nullptr,           nullptr, &Profile::directed_rounding,
    &Profile::lower_ties, &Profile::area_box};

// How much F(4,3)'s transforms amplify rounding errors, for the interpolation points
// (0, ±√2/2, ±√2) and (0, ±1, ±2).
constexpr double kWinogradGain = 7.125;
constexpr double kWideWinogradGain = 31.4;

template <size_t N>
size_t position_of(std::string_view name, const std::array<std::string_view, N>& names,
                   std::string_view what) {
  std::string known;
  for (size_t i = 0; i < N; ++i) {
    if (equal_ignoring_case(name, names[i])) return i;
    known += fmt::format(" {}", names[i]);
  }
  fail("unknown {} '{}'; choose from:{}", what, name, known);
}

}  // namespace

std::string_view name_of(Precision precision) { return kPrecisions[static_cast<int>(precision)]; }
std::string_view name_of(Rounding rounding) { return kRoundings[static_cast<int>(rounding)]; }

std::vector<std::string_view> trait_names(const Profile& profile) {
  std::vector<std::string_view> names;
  for (size_t trait = 0; trait < kTraits.size(); ++trait) {
    if (kSwitches[trait] != nullptr && profile.*kSwitches[trait]) names.push_back(kTraits[trait]);
  }
  if (profile.winograd_gain != 0)
    names.push_back(kTraits[profile.winograd_gain > kWinogradGain ? 2 : 1]);
  return names;
}

Precision parse_precision(std::string_view name) {
  return static_cast<Precision>(position_of(name, kPrecisions, "precision"));
}

Rounding parse_rounding(std::string_view name) {
  return static_cast<Rounding>(position_of(name, kRoundings, "rounding"));
}

void add_trait(Profile& profile, std::string_view name) {
  const size_t trait = position_of(name, kTraits, "trait");
  if (kSwitches[trait] != nullptr) {
    profile.*kSwitches[trait] = true;
  } else {
    profile.winograd_gain =
        std::max(profile.winograd_gain, trait == 1 ? kWinogradGain : kWideWinogradGain);
  }
}

std::vector<LooserProfile> looser_profiles(const Profile& profile) {
  std::vector<LooserProfile> looser;
  const auto offer = [&](const Profile& candidate, std::string flags) {
    if (candidate != profile) looser.push_back({candidate, std::move(flags)});
  };
  Profile faithful = profile;
  faithful.rounding = Rounding::faithful;
  offer(faithful, "--rounding faithful");
  for (const std::string_view trait : kTraits) {
    Profile with_trait = profile;
    add_trait(with_trait, trait);
    offer(with_trait, fmt::format("--trait {}", trait));
  }
  for (const Precision precision : {Precision::mixed, Precision::fp16}) {
    Profile coarser = profile;
    coarser.precision = std::max(profile.precision, precision);
    offer(coarser, fmt::format("--precision {}", name_of(precision)));
  }
  return looser;
}

std::string describe(const Profile& profile) {
  std::string text =
      fmt::format("{}, {} rounding", name_of(profile.precision), name_of(profile.rounding));
  for (const std::string_view trait : trait_names(profile)) text.append(", ").append(trait);
  return text;
}

}  // namespace opvet
