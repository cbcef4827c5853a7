#pragma once

#include <map>
#include <memory>

#include "network/kernels.hpp"
#include "network/work.hpp"

namespace mixel::network {

/// What the networks' runs on one device share: built kernels, and the weights. For one run at a time.
class Device {
 public:
  Device(device::Session& session, compute::Arena& arena,
         std::optional<compute::ConvolutionVariant> variant = {})
      : session_(session), arena_(arena), kernels_(session, variant) {}

  const compute::ConvolutionVariant& variant() const { return kernels_.variant(); }

  /// If the feature maps do not fit in the arena, they stay on the host and each layer streams through in
  /// slabs. That changes no bit. `workers` must outlive the result, and so must a network this object.
  std::unique_ptr<Work> work(const support::Workers& workers);

  void release_weights() { weights_.clear(); }

 private:
  class Run;

  device::Session& session_;
  compute::Arena& arena_;
  Kernels kernels_;
  std::map<const Layer*, compute::DeviceImage> weights_;
};

}  // namespace mixel::network
