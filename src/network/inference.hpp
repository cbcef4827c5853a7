#pragma once

#include "compute/queue.hpp"
#include "network/network.hpp"

namespace mixel::network {

/// A layer's output for an image on `box`, with undefined content. It has SHARE_BYTES bytes in each cell
/// after a softmax, and otherwise whole blocks of floats.
DeviceImage blank_output(const Layer& layer, const Grid& box);

/// The last layer's output for an image of floats, whose sides suit Network::coarsest_cell(). The network
/// must outlive the queue's device, which keeps its weights.
DeviceImage infer(Queue& queue, const Network& network, DeviceImage image);

}  // namespace mixel::network
