#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "device/session.hpp"

namespace mixel::compute {

/// The launch shape of the network's kernels. It changes their speed, and not the order of any sum.
struct ConvolutionVariant {
  /// Output channels that a work-item holds as one vector: 4, 8 or 16.
  int lanes = 4;
  /// Cells along a row that it holds such a vector for: 1, 2, 5 or 10.
  int run = 5;
  /// Work-items in a group. A CPU has one, which loops.
  std::size_t group_size = 128;

  bool operator==(const ConvolutionVariant&) const = default;
};

ConvolutionVariant default_convolution(const device::Session& session);

/// Those that are worth trying on the device, and safe to.
std::vector<ConvolutionVariant> tunable_convolutions(const DeviceInfo& device);

/// Such as "lanes 4, run 5, group 128".
std::string variant_name(const ConvolutionVariant& variant);

}  // namespace mixel::compute
