#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "graph/precision.h"

namespace opvet {

// How a quantised result relates to the exact one: the nearest step, or either neighbour.
enum class Rounding : uint8_t { strict, faithful };

// What may differ between correct back ends. It is declared, never inferred.
struct Profile {
  Precision precision = Precision::fp32;
  Rounding rounding = Rounding::strict;
  bool truncating = false;   // The accumulator rounds toward zero.
  double winograd_gain = 0;  // Not 0: 3x3 convolutions may use Winograd's transform.
  // Of SCALE:
  bool directed_rounding = false;  // An interpolated integer may be rounded down, or up.
  bool lower_ties = false;         // Of two pixels that are equally near, the first may be taken.
  bool area_box = false;           // An area is the plain mean of a box of whole pixels.

  friend bool operator==(const Profile&, const Profile&) = default;
};

std::string_view name_of(Precision precision);
std::string_view name_of(Rounding rounding);
std::vector<std::string_view> trait_names(const Profile& profile);
// "fp16, faithful rounding, winograd"
std::string describe(const Profile& profile);

// These throw Error, listing the names, for an unknown one.
Precision parse_precision(std::string_view name);
Rounding parse_rounding(std::string_view name);
void add_trait(Profile& profile, std::string_view name);

struct LooserProfile {
  Profile profile;
  std::string flags;  // What declares it: "--precision fp16".
};

// The profiles that might explain a failure, the mildest first.
std::vector<LooserProfile> looser_profiles(const Profile& profile);

}  // namespace opvet
