#include "compute/kernel_variant.hpp"

#include <algorithm>
#include <array>

namespace mixel::compute {
namespace {

bool within_limits(const KernelVariant& variant, const DeviceInfo& device) {
  using enum KernelVariant::NeighbourReads;
  constexpr std::size_t portable_group_size = 256;
  // As in cl_kernels/segment/: the most for a group's sums, and the tile.
  const std::size_t sum_bytes = variant.rows > 1 ? 12 << 10 : 0;
  const std::size_t tile_bytes = variant.neighbour_reads == tile ? sizeof(float) * 18 * 10 * 10 : 0;
  return variant.group_size() <= std::min(device.max_group_size, portable_group_size) &&
         sum_bytes + tile_bytes < device.local_memory_bytes &&
         (variant.neighbour_reads != texture || (device.has_images && variant.lanes == 1));
}

}  // namespace

KernelVariant default_variant(const DeviceInfo& device) {
  if (device.type == DeviceInfo::Type::cpu) return {.lanes = KernelVariant::most_lanes, .rows = 1};
  return narrowed({.lanes = 1, .rows = 8}, device.max_group_size);
}

KernelVariant narrowed(KernelVariant variant, std::size_t group_size) {
  while (variant.group_size() > group_size && variant.rows > 1) variant.rows /= 2;
  while (variant.group_size() > group_size && variant.lanes < KernelVariant::most_lanes) variant.lanes *= 2;
  return variant;
}

std::vector<KernelVariant> possible_variants(const DeviceInfo& device) {
  using enum KernelVariant::NeighbourReads;
  std::vector<KernelVariant> variants;
  for (const int lanes : {1, 2, 4, 8, 16}) {
    for (const int rows : {1, 2, 4, 8, 16, 32, 64}) {
      for (const auto reads : {plain, tile, texture}) {
        const KernelVariant variant{lanes, rows, reads};
        if (within_limits(variant, device)) variants.push_back(variant);
      }
    }
  }
  return variants;
}

std::vector<KernelVariant> tunable_variants(const DeviceInfo& device) {
  std::vector<KernelVariant> variants = possible_variants(device);
  if (device.type == DeviceInfo::Type::cpu) return variants;
  // Mesa's back end for Cayman cannot spill registers, and crashes when vectors take them all.
  const int most_lanes = device.platform == "Clover" ? 1 : 4;
  // A smaller group leaves part of an AMD wavefront idle, and an NVIDIA multiprocessor short of warps.
  const std::size_t least_group = std::min<std::size_t>(64, default_variant(device).group_size());
  std::erase_if(variants, [&](const KernelVariant& variant) {
    return (variant.lanes > most_lanes || variant.group_size() < least_group) &&
           variant != default_variant(device);
  });
  return variants;
}

const char* reads_name(KernelVariant::NeighbourReads reads) {
  return std::array{"plain", "tile", "texture"}.at(static_cast<std::size_t>(reads));
}

std::string variant_name(const KernelVariant& variant) {
  return "lanes " + std::to_string(variant.lanes) + ", rows " + std::to_string(variant.rows) + ", " +
         reads_name(variant.neighbour_reads);
}

}  // namespace mixel::compute
