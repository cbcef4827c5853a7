#include "compute/convolution_variant.hpp"

#include <algorithm>

namespace mixel::compute {
namespace {

/// Mesa's back end for Cayman cannot spill registers, and crashes when the sums take them all.
bool lacks_registers(const DeviceInfo& device) { return device.platform == "Clover"; }

}  // namespace

ConvolutionVariant default_convolution(const device::Session& session) {
  const DeviceInfo& device = session.info();
  if (device.type == DeviceInfo::Type::cpu && !lacks_registers(device))
    return {.lanes = session.vector_width() >= 16  ? 16
                     : session.vector_width() >= 8 ? 8
                                                   : 4,
            .run = 10,
            .group_size = 1};
  // From this capability on a work-item may have 255 registers, where older cards allow 63.
  if (session.nvidia_capability() >= 35) return {.run = 10, .group_size = 64};
  return {.run = lacks_registers(device) ? 2 : 5,
          .group_size = std::min<std::size_t>(128, device.max_group_size)};
}

std::vector<ConvolutionVariant> tunable_convolutions(const DeviceInfo& device) {
  const bool is_cpu = device.type == DeviceInfo::Type::cpu;
  std::vector<ConvolutionVariant> variants;
  for (const int lanes : {4, 8, 16}) {
    for (const int run : {2, 5, 10}) {
      for (const std::size_t group_size : {1, 64, 128}) {
        const int most_sums = lacks_registers(device) ? 8 : is_cpu ? 160 : 80;
        if ((group_size == 1) == is_cpu && group_size <= device.max_group_size && lanes * run <= most_sums &&
            (run > 2 || !is_cpu))
          variants.push_back({lanes, run, group_size});
      }
    }
  }
  return variants;
}

std::string variant_name(const ConvolutionVariant& variant) {
  return "lanes " + std::to_string(variant.lanes) + ", run " + std::to_string(variant.run) + ", group " +
         std::to_string(variant.group_size);
}

}  // namespace mixel::compute
