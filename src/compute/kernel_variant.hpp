#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "mixel/devices.hpp"

namespace mixel::compute {

/// The launch shape of the kernels. It changes their speed and their rounding, not their mathematics.
struct KernelVariant {
  /// A texture needs images, and one lane.
  enum class NeighbourReads { plain, tile, texture };
  /// A row of a group's work-items holds this many voxels.
  static constexpr int most_lanes = 16;

  /// Voxels along a row that a work-item holds as one vector: 1, 2, 4, 8 or 16.
  int lanes = 1;
  /// Strips that a group works on at once, a power of two up to 64. A work-item takes every rows-th strip of
  /// its block, so up to 64 / rows vectors.
  int rows = 8;
  NeighbourReads neighbour_reads = NeighbourReads::plain;

  std::size_t group_size() const { return most_lanes / lanes * rows; }
  bool operator==(const KernelVariant&) const = default;
};

KernelVariant default_variant(const DeviceInfo& device);

/// With fewer rows, and then more lanes, until its groups are no larger than that.
KernelVariant narrowed(KernelVariant variant, std::size_t group_size);

/// Those that stay within the device's limits, whatever the model.
std::vector<KernelVariant> possible_variants(const DeviceInfo& device);

/// Those that are worth trying, and safe to: some compilers end the process when they fail.
std::vector<KernelVariant> tunable_variants(const DeviceInfo& device);

/// "plain", "tile" or "texture".
const char* reads_name(KernelVariant::NeighbourReads reads);

/// Such as "lanes 1, rows 8, plain".
std::string variant_name(const KernelVariant& variant);

}  // namespace mixel::compute
