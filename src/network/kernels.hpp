#pragma once

#include <optional>
#include <vector>

#include "compute/convolution_variant.hpp"
#include "compute/device_image.hpp"
#include "network/network.hpp"
#include "ops/resample.hpp"

namespace mixel::network {

/// What a GPU runs its small layers with.
compute::ConvolutionVariant narrow_variant(std::size_t group_size);

device::ProgramSource program_source(const compute::ConvolutionVariant& variant);

/// The images of one launch of a layer. They hold all of their planes, or the same slab of each.
struct Operands {
  const compute::DeviceImage& weights;
  const compute::DeviceImage& source;
  /// Null if the layer adds nothing. It may be `output`.
  const compute::DeviceImage* added;
  const compute::DeviceImage& output;
  /// In a slab of a 3x3x3 layer: whether the source begins one plane before the output.
  bool has_lead_plane = false;
};

/// The kernels of cl_kernels/network/, built and warmed up.
class Kernels {
 public:
  /// Without a variant it takes the one that tuning chose, or else the device's default.
  explicit Kernels(device::Session& session, std::optional<compute::ConvolutionVariant> variant = {});

  const compute::ConvolutionVariant& variant() const { return wide_.variant; }
  ops::Resampler& resampler() { return *resampler_; }
  std::vector<KernelResources> resources() const;

  void launch(const Layer& layer, const Operands& operands, device::Scheduler& scheduler);

 private:
  struct Convolutions {
    compute::ConvolutionVariant variant;
    device::Kernel cube;
    device::Kernel cells;
  };

  void build(device::Session& session, const compute::ConvolutionVariant& variant);

  Convolutions wide_;
  /// With fewer sums to a work-item, for layers so small that they would leave most of a GPU idle.
  Convolutions narrow_;
  device::Kernel split_;
  /// The work-items that keep a GPU busy; 0 for a CPU, which has neither of those.
  std::size_t busy_items_ = 0;
  device::Kernel image_;
  device::Kernel classify_;
  std::optional<ops::Resampler> resampler_;
};

}  // namespace mixel::network
