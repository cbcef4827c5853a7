#pragma once

#include <memory>
#include <vector>

#include "mixel/options.hpp"
#include "model/brain.hpp"
#include "ops/mask.hpp"
#include "ops/pack.hpp"

namespace mixel::engine {

/// One subject's masked voxels on the device: all that the model reads of the caller's images.
struct Brain : model::Brain {
  ops::Strips strips;
  /// Packed floats, with a map for each channel. They are NaN outside the mask.
  DeviceImage intensities;
  /// Packed: the given priors as floats, or an atlas's as bytes, of which each voxel has one above 0.
  DeviceImage priors;
};

/// The voxels to segment, on the device and on the host.
struct Selection {
  Selection(Queue& queue, ops::Mask mask);

  /// Takes out the voxels that are NaN or infinite in a scan. Throws InputError if no voxel is left.
  void drop_non_finite(Queue& queue, const DeviceImage& scan, bool mask_is_given);
  /// Takes out those voxels, which must be in it.
  void take_out(const std::vector<model::Run>& runs);
  /// The same for voxels that lie within the brain, which become gaps.
  void leave_out(const std::vector<model::Run>& runs);
  /// Undoes the last leave_out(), which must have been of those voxels.
  void put_back(const std::vector<model::Run>& runs);

  ops::Mask on_device;
  model::BitMask bits;
  /// The voxels that were taken out of a mask of the brain, where nothing is known of it.
  std::vector<model::Run> gaps;
  std::size_t non_finite_voxels = 0;
};

/// The voxels above 0.5 in `mask` or, if that is empty, those that are not 0 in `first`.
ops::Mask given_mask(Queue& queue, const DeviceImage& first, const DeviceImage& mask);

/// Packs the scans, and finds their units and the tissues to start from. Throws InputError if their content
/// cannot be segmented. `zeros` is empty, or has each channel's intensity of no signal.
Brain gather_brain(Queue& queue, model::Layout layout, const std::vector<DeviceImage>& channels,
                   const std::vector<DeviceImage>& priors, const Options& options,
                   const std::vector<double>& zeros = {});

}  // namespace mixel::engine
