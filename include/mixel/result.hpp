#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mixel/devices.hpp"
#include "mixel/image.hpp"
#include "mixel/profile.hpp"

namespace mixel {

/// One float a voxel of the input's grid. It stores the brain alone, and fills in the rest as it is read.
/// Copies share the storage, outlive the engine and the input, and may be read from several threads.
class VoxelMap {
 public:
  using Reader = std::function<void(std::size_t first, std::size_t count, float* out)>;

  VoxelMap() = default;
  VoxelMap(std::size_t voxels, Reader reader) : voxels_(voxels), reader_(std::move(reader)) {}

  std::size_t size() const { return voxels_; }

  /// Writes voxels [first, first + count), which must lie within size(), to `out`.
  void read(std::size_t first, std::size_t count, float* out) const { reader_(first, count, out); }

  std::vector<float> to_vector() const {
    std::vector<float> values(voxels_);
    if (voxels_ > 0) read(0, voxels_, values.data());
    return values;
  }

 private:
  std::size_t voxels_ = 0;
  Reader reader_;
};

struct TissueClass {
  /// "CSF", "GM" and "WM" for three classes, else "1" to "K".
  std::string name;
  /// Of the pure tissue after bias correction, in the input's units; one value a channel.
  std::vector<double> mean;
  std::vector<double> sd;
  /// The sum of the tissue's fractions.
  double volume_ml = 0;
};

/// The fitted parameters, in a form that only serves Control::warm_start.
struct Fit;

struct Result {
  Grid grid;
  /// 0 outside the mask, else 1 + the class with the largest fraction.
  std::vector<std::uint8_t> labels;
  /// Each class's share of the voxel: they sum to 1 in the mask and are 0 outside.
  std::vector<VoxelMap> fractions;
  /// With Options::keep_posteriors: the probability that each class is the voxel's main tissue.
  std::vector<VoxelMap> posteriors;
  /// With Options::keep_bias, one a channel: input = corrected x bias. It is 1 outside the mask.
  std::vector<VoxelMap> bias;
  /// With Options::keep_corrected, one a channel. It is 0 outside the mask.
  std::vector<VoxelMap> corrected;

  std::vector<TissueClass> classes;
  /// Estimated standard deviation of the noise, one value a channel.
  std::vector<double> noise_sd;
  /// The MRF weight that was used.
  double smoothing = 0;
  int iterations = 0;
  bool converged = false;
  /// What Options::tolerance is compared with, for each round.
  std::vector<double> changes;
  std::vector<std::string> warnings;

  DeviceInfo device;
  Profile profile;
  std::shared_ptr<const Fit> fit;
};

}  // namespace mixel
