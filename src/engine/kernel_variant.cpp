#include "engine/kernel_variant.hpp"

namespace mixel::engine {

KernelVariant default_variant(const DeviceInfo& device) {
  if (device.type == DeviceInfo::Type::cpu) return {.lanes = model::strip_voxels, .rows = 1};
  KernelVariant variant{.lanes = 1, .rows = 8};
  while (variant.group_size() > device.max_group_size && variant.rows > 1) variant.rows /= 2;
  while (variant.group_size() > device.max_group_size && variant.lanes < model::strip_voxels)
    variant.lanes *= 2;
  return variant;
}

}  // namespace mixel::engine
