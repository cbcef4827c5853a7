#pragma once

#include <cstddef>
#include <memory>

#include "device/gemm.hpp"
#include "device/opencl.hpp"
#include "device/selection.hpp"

namespace mixel::device {

/// Does one session's matrix products. It may be called from any thread.
class Multiplier {
 public:
  Multiplier() = default;
  Multiplier(const Multiplier&) = delete;
  Multiplier& operator=(const Multiplier&) = delete;
  virtual ~Multiplier() = default;

  /// Queues a product whose strides are all given, and returns the event of its last operation.
  virtual cl::Event enqueue(const cl::CommandQueue& queue, const Gemm& product) = 0;
};

/// On the device. Defined only if `has_clblast`.
std::unique_ptr<Multiplier> clblast_multiplier(const DeviceFacts& facts);

/// On the host, so it waits for the queue.
std::unique_ptr<Multiplier> eigen_multiplier();

}  // namespace mixel::device
