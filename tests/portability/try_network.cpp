// Runs each of the network's kernels on a tiny image, and fails unless the results are the reference's.

#include <iostream>
#include <stdexcept>

#include "network/inference.hpp"
#include "network/reference.hpp"
#include "network/small_networks.hpp"
#include "support/thread_pool.hpp"

namespace {

using namespace mixel;

void try_network() {
  // A simulator sees a race between two groups only if they are in one launch.
  device::Session session({.chunk_ms = 0});
  compute::Arena arena(session);
  support::ThreadPool pool(1);
  const support::Workers workers{pool};
  const testing::SmallNetwork small(true);
  // On one compute unit, the finer layers are then too large to be split, and the coarser are not.
  const testing::RandomView random({40, 8, 4});
  network::Device device(session, arena, {{.lanes = 4, .run = 5, .group_size = 64}});
  const auto answer = [&](network::Work& work) {
    return work.answer<network::Shares>(small.network(), random.view);
  };
  if (testing::largest_difference(answer(*device.work(workers)), answer(*network::reference_work(workers))) >
      1)
    throw std::runtime_error("The network's answer is not the reference's.");
  std::cout << session.info().name << ", network: as the reference\n";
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
