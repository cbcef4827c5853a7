#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <string>
#include <vector>

#include "made_up/phantom.hpp"
#include "mixel/engine.hpp"

namespace mixel::testing {

/// Two devices, or a device and the reference, may differ in this share of the labels.
inline constexpr double label_tolerance = 1e-4;

inline Result on_reference(const Input& input, const Options& options = {}) {
  return Engine({.device = "reference"}).segment(input, options);
}

inline std::vector<std::string> usable_devices() {
  std::vector<std::string> indices;
  for (const DeviceStatus& status : list_devices().devices) {
    if (status.usable) indices.push_back(std::to_string(status.info.index));
  }
  EXPECT_FALSE(indices.empty()) << "no usable OpenCL device";
  return indices;
}

/// What must hold of any result: labels in the mask alone, each the largest of fractions that sum to 1.
inline void expect_well_formed(const Result& result, const std::vector<bool>& inside) {
  std::vector<std::vector<float>> fractions;
  fractions.reserve(result.fractions.size());
  for (const VoxelMap& map : result.fractions) fractions.push_back(map.to_vector());
  for (std::size_t i = 0; i < inside.size(); ++i) {
    ASSERT_EQ(result.labels[i] != 0, inside[i]) << "voxel " << i;
    float total = 0;
    for (const auto& map : fractions) {
      total += map[i];
      ASSERT_TRUE(map[i] >= 0 && (!inside[i] || map[i] <= fractions.at(result.labels[i] - 1)[i]))
          << "voxel " << i;
    }
    ASSERT_EQ(total, inside[i] ? 1 : 0) << "voxel " << i;
  }
  for (const TissueClass& tissue : result.classes) {
    ASSERT_TRUE(std::isfinite(tissue.mean[0] + tissue.sd[0] + tissue.volume_ml)) << tissue.name;
  }
}

inline std::vector<bool> nonzero(const std::vector<float>& image) { return {image.begin(), image.end()}; }

}  // namespace mixel::testing
