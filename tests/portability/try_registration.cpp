// Runs each kernel of the registration on a tiny lattice, and fails unless the results are the reference's.

#include <cmath>
#include <iostream>
#include <stdexcept>

#include "registration/deformation.hpp"
#include "registration/device_work.hpp"
#include "registration/reference.hpp"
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

/// The products, the displacements, and the maps under them.
std::vector<double> results_of(registration::Work& work) {
  const image::Volume fixed = waves(0);
  registration::Points points;
  // More than a block, and some of them beyond the volume.
  for (int i = 0; i < ITEMS_PER_BLOCK + 9; ++i) {
    points.places.emplace_back(i % 11 - 0.7, i % 7 + 0.3, i % 9 + 0.4, 1);
    points.features.push_back({1, static_cast<float>(i % 3)});
  }
  work.set_points(points, fixed);
  std::vector<double> results = work.products(std::array{image::Affine::Identity()}).front();
  const registration::Displacement found{
      work.deform({fixed, waves(0.5)}, {}, registration::Extent::whole, 1)};
  for (const auto& shift : found.whole->shifts()) {
    for (const std::int16_t steps : shift) results.push_back(steps / STEPS_PER_MM);
  }

  std::vector<registration::ByteMaps::Cell> cells(fixed.values.size());
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i].fill(i % 7);
  const std::array<registration::Run, 2> runs{{{0, 3, 3}, {2, 4, 3}}};
  std::vector<std::uint8_t> values(3 * runs.size() * RUN);
  std::vector<std::int32_t> nearest(runs.size() * RUN);
  work.warp({runs, image::voxel_to_world(fixed.grid), found,
             std::make_shared<registration::ByteMaps>(registration::ByteMaps{fixed.grid, cells}), values,
             fixed.grid, nearest});
  results.insert(results.end(), values.begin(), values.end());
  results.insert(results.end(), nearest.begin(), nearest.end());
  return results;
}

void try_registration() {
  // A simulator sees a race between two groups only if they are in one launch.
  device::Session session({.chunk_ms = 0});
  registration::Kernels kernels(session, 64);
  support::ThreadPool pool(1);
  const std::vector<double> found = results_of(*registration::device_work(kernels, {pool}));
  const std::vector<double> expected = results_of(*registration::reference_work({}));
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
