// Runs each of the network's kernels on a tiny image, whole and streamed, and fails unless the results are
// the reference's.

#include <algorithm>
#include <iostream>
#include <map>
#include <stdexcept>

#include "compute/ballast.hpp"
#include "network/kernels.hpp"
#include "network/small_networks.hpp"
#include "support/thread_pool.hpp"

namespace {

using namespace mixel;

using Bytes = std::vector<std::uint8_t>;

const compute::Variants variants{.network = {{.lanes = 4, .run = 5, .group_size = 64}}};

Bytes whole_answer(device::Session* session, const network::Network& network, const image::Volume& image) {
  compute::Device device(session, variants);
  support::ThreadPool pool(1);
  Queue queue(device, {pool});
  return queue.download<std::uint8_t>(network::infer(queue, network, ops::upload(image)));
}

/// The weights are larger than the maps, so no one cap makes every layer stream. Each gets its own.
Bytes streamed_answer(device::Session& session, const network::Network& network, const image::Volume& image) {
  std::map<int, DeviceImage> maps{{network::Layer::no_layer, ops::upload(image)}};
  support::ThreadPool pool(1);
  for (int i = 0; const network::Layer& layer : network.layers) {
    compute::Device device(&session, variants);
    auto& kernels = device.kept<network::Kernels>();
    const DeviceImage& source = maps.at(layer.source);
    const DeviceImage added = layer.added == network::Layer::no_layer ? DeviceImage() : maps.at(layer.added);
    const DeviceImage& output = maps[i++] = network::blank_output(layer, image.grid);
    const std::size_t bytes =
        source.bytes() + (layer.added == layer.source ? 0 : added.bytes()) + output.bytes();
    const device::Buffer held =
        testing::ballast(device, layer.values().size() * sizeof(float) + bytes * 4 / 5);
    Queue queue(device, {pool});
    // A map that streams stays on the host, so the next device may take it.
    kernels.launch(queue, layer, source, added, output);
    Profile profile;
    queue.describe(profile);
    if (profile.slabs < 2) throw std::runtime_error("Layer " + std::to_string(i) + " was not streamed.");
  }
  const auto shares = maps.rbegin()->second.values<std::uint8_t>();
  return {shares.begin(), shares.end()};
}

void try_network() {
  const testing::SmallNetwork small(true);
  // On one compute unit, the finer layers are then too large to be split, and the coarser are not.
  const image::Volume image = testing::random_image({40, 4, 24});
  // A simulator sees a race between two groups only if they are in one launch.
  device::Session session({.chunk_ms = 0, .memory_mb = 1});
  const Bytes whole = whole_answer(&session, small.network(), image);
  if (!std::ranges::equal(whole, whole_answer(nullptr, small.network(), image),
                          [](int a, int b) { return std::abs(a - b) <= 1; }))
    throw std::runtime_error("The network's answer is not the reference's.");
  if (streamed_answer(session, small.network(), image) != whole)
    throw std::runtime_error("Streaming changed the network's answer.");
  std::cout << session.info().name << ", network, whole and streamed: as the reference\n";
}

}  // namespace

int main() {
  try {
    try_network();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
