// Runs each kernel of the registration on a tiny lattice, and fails unless the results are the reference's.

#include <cmath>
#include <iostream>
#include <stdexcept>

#include "ops/kernels.hpp"
#include "registration/passes.hpp"
#include "support/thread_pool.hpp"

namespace {

using namespace mixel;

image::Volume waves(double phase) {
  image::Volume volume{registration::lattice({0, 0, 0}, {2, 1, 1}, 1)};
  image::for_each_voxel(volume.grid, [&](std::size_t, const image::Vector& place) {
    volume.values.push_back(static_cast<float>(std::sin(place.dot(image::Vector(0.7, 0.4, -0.5)) + phase)));
  });
  return volume;
}

/// Two maps under that displacement, and the nearest cells.
void add_warped(Queue& queue, const Grid& grid, const registration::Displacement& displacement,
                std::vector<double>& results) {
  std::vector<std::uint8_t> cells(grid.voxels() * BYTE_MAPS);
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = i / BYTE_MAPS % 7;
  model::BitMask mask = model::BitMask::empty(grid);
  mask.flip(std::array<model::Run, 2>{{{0, 9, 3, 3}, {2, 7, 4, 3}}});
  const ops::Strips strips(std::make_shared<const model::Layout>(model::lay_out(mask)));
  const registration::Warp warp{image::voxel_to_world(grid) * Eigen::Translation3d(0.2, 3.1, 3.3),
                                displacement,
                                compute::image_of(grid, cells, ScalarType::uint8, BYTE_MAPS),
                                strips.packed(ScalarType::uint8, 2),
                                strips.packed(ScalarType::int32, 1),
                                grid};
  registration::warp(queue, strips, warp);
  for (const std::uint8_t value : queue.download<std::uint8_t>(warp.values)) results.push_back(value);
  for (const std::int32_t cell : queue.download<std::int32_t>(warp.nearest)) results.push_back(cell);
}

/// The products, the displacements, and the maps under them.
std::vector<double> results_on(device::Session* session) {
  compute::Device device(session, {.group_size = 64});
  support::ThreadPool pool(1);
  Queue queue(device, {pool});
  const DeviceImage fixed = ops::upload(waves(0));
  // More than a block, and some of them beyond the volume.
  std::vector<registration::Landmark> points(ITEMS_PER_BLOCK + 9);
  for (int i = 0; i < std::ssize(points); ++i)
    points[i] = {image::point_of(image::Vector(i % 11 - 0.7, i % 7 + 0.3, i % 9 + 0.4)),
                 {1, static_cast<float>(i % 3)}};
  std::vector<double> results =
      registration::products(queue, registration::Points(points), fixed, image::Affine::Identity());
  const DeviceImage shifts = registration::deform(queue, fixed, ops::upload(waves(0.5)), {}, 1).shifts;
  for (const std::int16_t steps : queue.download<std::int16_t>(shifts))
    results.push_back(steps / STEPS_PER_MM);
  add_warped(queue, fixed.grid, {shifts}, results);
  return results;
}

void try_registration() {
  // A simulator sees a race between two groups only if they are in one launch.
  device::Session session({.chunk_ms = 0});
  const std::vector<double> found = results_on(&session);
  const std::vector<double> expected = results_on(nullptr);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (!(std::abs(found.at(i) - expected[i]) < 1e-3 * (1 + std::abs(expected[i]))))
      throw std::runtime_error("Result " + std::to_string(i) + " is not the reference's.");
  }
  std::cout << session.info().name << ", registration: as the reference\n";
}

}  // namespace

int main() {
  try {
    try_registration();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
