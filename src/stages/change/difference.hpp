#pragma once

#include <cstdint>
#include <vector>

#include "mixel/result.hpp"
#include "registration/group.hpp"

namespace mixel::stages {

/// Two registered visits, cell by cell. Intensities are in units of the white matter nearby.
struct Difference {
  /// What the visits' labels say of a cell, as bits. One that either visit calls CSF has none.
  enum Mark : std::uint8_t {
    tissue = 1,
    white_once = 2,
    white_twice = 4,
    lesion_before = 8,
    lesion_after = 16
  };

  /// `pair` has the two visits as its members, in images of that contrast.
  Difference(Queue& queue, const registration::Group& pair, Contrast contrast, const Result& earlier,
             const Result& later);

  Grid cells;
  std::vector<std::uint8_t> marks;
  /// How much more a cell looks like a lesion at the later visit, and 0 outside the tissue. Only what lies
  /// beyond the intensity of white matter counts, so in a FLAIR an edge that moved against CSF gives nothing.
  std::vector<float> gained;
  /// The visits' mean, in the group's units.
  std::vector<float> mean;
  /// The standard deviation of the difference in healthy white matter.
  float noise = 0;
};

}  // namespace mixel::stages
