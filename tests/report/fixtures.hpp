#pragma once

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "report/run.hpp"

namespace mixel::report {

/// A finished run with random labels, which is the worst case for the size of a report.
struct RandomRun {
  RandomRun(const Grid& grid, int classes, std::size_t channels = 1) : voxels(grid.voxels()), geometry(grid) {
    options.classes = classes;
    save.prefix = "sub-01";
    result.grid = grid;
    result.labels.resize(grid.voxels());
    std::minstd_rand random(1);
    std::vector<double> counts(classes);
    for (std::size_t i = 0; i < voxels.size(); ++i) {
      const auto k = random() % classes;
      result.labels[i] = k + 1;
      voxels[i] = 20 + 25 * k + random() % 20;
      counts[k] += 1;
    }
    const VoxelMap ones(grid.voxels(),
                        [](std::size_t, std::size_t count, float* out) { std::fill_n(out, count, 1); });
    for (int k = 0; k < classes; ++k) {
      result.classes.push_back({classes == 3 ? std::array{"CSF", "GM", "WM"}.at(k) : std::to_string(k + 1),
                                std::vector(channels, 30.0 + 25 * k), std::vector(channels, 6.0),
                                counts[k] * grid.voxel_ml()});
    }
    result.fractions.assign(classes, ones);
    result.bias.assign(channels, ones);
    result.noise_sd.assign(channels, 5);
    result.changes = {0.1, 0.01, 0};
    result.iterations = 3;
    input.channels.assign(channels, ImageView(voxels.data(), grid));
  }

  Run run() const { return {input, geometry, options, result, save, record}; }

  std::vector<std::uint8_t> voxels;
  Input input;
  io::Geometry geometry;
  Options options;
  Result result;
  io::SaveOptions save;
  io::RunRecord record;
};

}  // namespace mixel::report
