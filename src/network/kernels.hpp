#pragma once

#include <map>
#include <optional>

#include "compute/queue.hpp"
#include "network/network.hpp"

namespace mixel::network {

/// What a GPU runs its small layers with.
compute::ConvolutionVariant narrow_variant(std::size_t group_size);

device::ProgramSource program_source(const compute::ConvolutionVariant& variant);

/// The kernels of cl_kernels/network/ on one device, and the weights that they have used.
class Kernels {
 public:
  /// It builds the variant that the device was given, or the one that tuning chose, or else the default.
  explicit Kernels(compute::Device& device);

  const compute::ConvolutionVariant& variant() const { return wide_->variant; }

  /// `added` is empty if the layer adds nothing. It may be `output`.
  void launch(Queue& queue, const Layer& layer, const DeviceImage& source, const DeviceImage& added,
              const DeviceImage& output);

 private:
  struct Shape {
    compute::ConvolutionVariant variant;
    compute::KernelSet set;
  };

  void build(device::Session& session, const compute::ConvolutionVariant& variant);

  std::optional<Shape> wide_;
  /// This has fewer sums to a work-item, for layers so small that they would leave most of a GPU idle.
  std::optional<Shape> narrow_;
  /// The work-items that keep a GPU busy; 0 for a CPU, which has no narrow shape.
  std::size_t busy_items_ = 0;
  std::map<const Layer*, DeviceImage> weights_;
};

}  // namespace mixel::network
