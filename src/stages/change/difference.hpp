#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "mixel/result.hpp"
#include "registration/group.hpp"

namespace mixel::stages {

/// A deformed group of two visits, on the host. What is made of it needs no device, and so can go on beside
/// one.
struct RegisteredPair {
  RegisteredPair(Queue& queue, const registration::Group& pair, Contrast of_images);

  Contrast contrast;
  Grid cells;
  /// From the cells' indices to each visit's world.
  std::array<image::Affine, 2> to_visits;
  /// These two are the later visit's. The earlier one's are their opposites.
  std::vector<registration::NodeValue> field;
  std::shared_ptr<float[]> residuals;
  std::shared_ptr<float[]> mean;
};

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

  /// It overwrites the pair's residuals.
  Difference(const RegisteredPair& pair, const Result& earlier, const Result& later,
             const support::Workers& workers);

  Grid cells;
  std::vector<std::uint8_t> marks;
  /// How much more a cell looks like a lesion at the later visit, and 0 outside the tissue. Only what lies
  /// beyond the intensity of white matter counts, so in a FLAIR an edge that moved against CSF gives nothing.
  std::span<float> gained;
  /// The visits' mean, in the group's units.
  std::span<const float> mean;
  /// The standard deviation of the difference in healthy white matter.
  float noise = 0;
};

}  // namespace mixel::stages
