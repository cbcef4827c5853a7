#include "stages/find/unexplained.hpp"

#include <algorithm>
#include <cmath>

#include "ops/kernels.hpp"
#include "ops/parts.hpp"
#include "ops/resample.hpp"
#include "stages/stored_map.hpp"

namespace mixel::stages {
namespace {

// A mass is a connected set of cells of at least this volume. Each has the first share of the labeller's
// class, and one has the second. The largest such set in 29 sound scans, many with lesions, had 1.6 ml.
constexpr double least_mass_ml = 2;
constexpr float edge_share = 0.1F;
constexpr float seed_share = 0.6F;
/// A mass ends at half of its median share, but no later than here. Its margin is no healthy tissue either.
constexpr float highest_edge_share = 0.3F;

std::vector<float> values_in(const ops::Part& part, const Grid& grid, const std::vector<float>& map) {
  std::vector<float> values;
  for (const model::Run& run : part) {
    const auto first = map.begin() + static_cast<std::ptrdiff_t>(run.index(run.first, grid));
    std::copy_if(first, first + (run.end - run.first), std::back_inserter(values),
                 [](float value) { return !std::isnan(value); });
  }
  return values;
}

/// Raises `field` above 0.5 in each mass of a labelling that `accepts`. It stays empty if there is none.
template <class Accepts>
void add_masses(Queue& queue, const DeviceImage& labelling, Accepts accepts, std::vector<float>& field) {
  const Grid& grid = labelling.grid;
  Weighing is_mass;
  is_mass.weights[network::mass] = 1;
  const DeviceImage map = weigh_classes(queue, labelling, is_mass);
  const model::BitMask edges = ops::download(queue, ops::mask_of(queue, map, ops::Test::above(edge_share)));
  std::vector<float> shares;
  for (const ops::Part& part : ops::large_parts(edges, least_mass_ml)) {
    if (shares.empty()) shares = queue.download<float>(map);
    const std::vector<float> own = values_in(part, grid, shares);
    if (std::ranges::max(own) < seed_share || !accepts(part)) continue;
    const float edge = std::min(image::quantile(own, 0.5) / 2, highest_edge_share);
    field.resize(grid.voxels());
    for (const model::Run& run : part) {
      for (std::size_t i = run.index(run.first, grid); i < run.index(run.end, grid); ++i)
        field[i] = std::clamp(0.5F * shares[i] / edge, field[i], 1.0F);
    }
  }
}

/// The necrotic centre of a tumour may pass for CSF.
void fill_holes(Queue& queue, image::Volume& field) {
  model::BitMask solid =
      ops::download(queue, ops::mask_of(queue, ops::upload(field), ops::Test::above(0.5F)));
  ops::fill_holes(solid);
  for (const model::Run& run : solid.runs()) {
    float* const first = &field.values[run.index(run.first, field.grid)];
    std::replace_if(
        first, first + (run.end - run.first), [](float value) { return value <= 0.5F; }, 1);
  }
}

/// The labeller sees a cortex on any brain, and so leaves a rim of an infarct or a tumour outside its mass.
/// This takes into the mass the `free` voxels within reach that have its intensity.
void grow(const ops::Part& mass, const MassSources& sources, const model::BitMask& free,
          model::BitMask& masses) {
  constexpr double reach_mm = 5;
  const double tolerance = 0.1 * sources.levels.range();
  const Grid& grid = free.grid;
  const auto value_at = [&](const Eigen::Array3i& voxel) {
    const std::size_t i = (voxel[2] * grid.size[1] + voxel[1]) * grid.size[0] + voxel[0];
    return sources.scan.visit([i](const auto* voxels) { return static_cast<float>(voxels[i]); });
  };
  std::vector<std::pair<Eigen::Array3i, double>> reached;
  std::vector<float> values;
  for (const model::Run& run : mass) {
    for (int x = run.first; x < run.end; ++x)
      values.push_back(value_at(reached.emplace_back(Eigen::Array3i(x, run.y, run.z), 0).first));
  }
  const double level = image::quantile(std::move(values), 0.5);
  // The image does not show the edge of a mass that looks like WM.
  if (std::abs(level - sources.levels.wm) < 2 * tolerance) return;
  for (std::size_t k = 0; k < reached.size(); ++k) {
    for (int side = 0; side < 6; ++side) {
      auto [voxel, mm] = reached[k];
      voxel[side / 2] += side % 2 * 2 - 1;
      mm += grid.spacing_mm[side / 2];
      if (mm > reach_mm || std::size_t(voxel[side / 2]) >= grid.size[side / 2] ||
          !free.has(voxel[0], voxel[1], voxel[2]) || masses.has(voxel[0], voxel[1], voxel[2]) ||
          std::abs(value_at(voxel) - level) > tolerance)
        continue;
      masses.flip(
          std::array{model::Run{.first = voxel[0], .end = voxel[0] + 1, .y = voxel[1], .z = voxel[2]}});
      reached.emplace_back(voxel, mm);
    }
  }
}

}  // namespace

std::vector<model::Run> find_unexplained(Queue& queue, const MassSources& sources, const model::BitMask& mask,
                                         const DeviceImage& given_lesions) {
  image::Volume field{sources.labelling.grid};
  add_masses(
      queue, sources.labelling, [](const ops::Part& /*part*/) { return true; }, field.values);
  if (sources.flair.view) {
    const auto is_bright = [&](const ops::Part& part) {
      const std::vector<float> view = queue.download<float>(sources.flair.view);
      return image::quantile(values_in(part, field.grid, view), 0.5) > sources.flair_gm;
    };
    add_masses(queue, sources.flair.upright, is_bright, field.values);
  }
  if (field.values.empty()) return {};

  fill_holes(queue, field);
  const ops::Mask found = ops::upload(mask);
  if (given_lesions) ops::narrow(queue, found, given_lesions, ops::Test::above(0.5F).opposite());
  const model::BitMask free = ops::download(queue, found);
  ops::narrow(queue, found, ops::resample(queue, ops::upload(field), mask.grid), ops::Test::above(0.5F));
  // A sliver is left where the user's mask holds the rest.
  const std::vector<ops::Part> parts = ops::large_parts(ops::download(queue, found), least_mass_ml / 2);
  model::BitMask masses = model::BitMask::empty(mask.grid);
  for (const ops::Part& part : parts) masses.flip(part);
  for (const ops::Part& part : parts) grow(part, sources, free, masses);
  return masses.runs();
}

void add_unexplained(const std::vector<model::Run>& runs, const std::vector<DeviceImage>& channels,
                     Result& result) {
  const Grid& grid = result.grid;
  Unexplained& unexplained = result.unexplained.emplace(Unexplained{
      std::vector<std::uint8_t>(grid.voxels()), grid.voxel_ml() * static_cast<double>(ops::voxels_in(runs))});
  for (const model::Run& run : runs)
    std::fill_n(&unexplained.mask[run.index(run.first, grid)], run.end - run.first, 1);

  for (std::size_t c = 0; c < channels.size(); ++c) {
    Patch bias;
    Patch corrected;
    const double origin = result.intensity_origin[c];
    channels[c].view().visit([&](const auto* voxels) {
      for (const model::Run& run : runs) {
        for (int x = run.first; x < run.end; ++x) {
          const std::size_t i = run.index(x, grid);
          const double field = result.fit->field_at(c, x, run.y, run.z);
          bias.emplace_back(i, field);
          corrected.emplace_back(i, (static_cast<double>(voxels[i]) - origin) / field + origin);
        }
      }
    });
    if (!result.bias.empty()) result.bias[c] = patched(result.bias[c], std::move(bias));
    if (!result.corrected.empty()) result.corrected[c] = patched(result.corrected[c], std::move(corrected));
  }
}

}  // namespace mixel::stages
