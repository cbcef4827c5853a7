#pragma once

#include "compute/device_image.hpp"
#include "network/network.hpp"
#include "support/workers.hpp"

namespace mixel::network {

/// infer() in plain C++: the specification of cl_kernels/network/.
void infer_plainly(const Network& network, const DeviceImage& image, const DeviceImage& answer,
                   const support::Workers& workers);

}  // namespace mixel::network
