#pragma once

#include <string>

#include "atlas/atlas.hpp"
#include "image/trilinear.hpp"

namespace mixel::atlas {

/// The codes of the left and the right thalamus, caudate, putamen and hippocampus.
inline constexpr std::array<std::pair<int, int>, 4> paired_deep_structures{
    {{10, 49}, {11, 50}, {12, 51}, {17, 53}}};

/// The lobe that holds a DKT region of either side, such as "frontal". It is null for any other code.
const char* lobe_of(int parcel);

/// Tells which part of the brain a place in an atlas's world lies in.
class Parts {
 public:
  explicit Parts(const Atlas& atlas);

  /// The code of the nucleus, hippocampus or brain stem that surely lies there, or else 0.
  int deep_structure_at(const image::Point& place) const;
  /// Words for a message, such as "the left frontal lobe" or "the brain stem".
  std::string name_at(const image::Point& place) const;

 private:
  const Regions::Codes& codes_at(const image::Point& place, int tissue) const;
  const Atlas::Priors& priors_at(const image::Point& place) const;

  const Atlas& atlas_;
  image::PointMap to_prior_;
  image::PointMap to_region_;
};

/// The words for a code that deep_structure_at() gives, such as "the left thalamus".
std::string deep_structure_name(int code);

}  // namespace mixel::atlas
