#include "stages/find/labelling.hpp"

#include <algorithm>
#include <cmath>

#include "network/inference.hpp"
#include "ops/resample.hpp"
#include "stages/kernels.hpp"

namespace mixel::stages {
namespace {

using network::Shares;
using network::whole_cell;

// tools/network/tasks.py has the same, and the labeller was trained with them.
constexpr std::array<std::size_t, 3> box_size{160, 192, 160};
constexpr double box_voxel_mm = 1.1;
/// The labeller's unit of intensity is this many mean deviations of the brain's, and it sees as many units to
/// each side of the mean.
constexpr float unit_deviations = 3;

/// The scaling follows the brain's own intensities, so that neither the scale nor the place of zero matters.
ops::Sampling standardisation(Queue& queue, const Scan& scan, const image::Volume& cells, const Pose& pose) {
  constexpr float well_inside = 0.75F;
  const float range = scan.limits.high - scan.limits.low;
  const float blank = (scan.dark() - scan.limits.low) / range;
  const std::vector<float> cavity = queue.download<float>(ops::resample(queue, pose.cavity, cells.grid));
  std::vector<float> inside;
  for (std::size_t i = 0; i < cavity.size(); ++i) {
    if (cavity[i] > well_inside && std::abs(cells.values[i] - blank) > 1e-5F)
      inside.push_back(cells.values[i]);
  }
  if (inside.empty()) inside.push_back(0);
  const Eigen::ArrayXd values = Eigen::ArrayXf::Map(inside.data(), std::ssize(inside)).cast<double>();
  const double deviation = std::max((values - values.mean()).abs().mean(), 1e-3);
  return {.missing = scan.dark(),
          .outside = scan.dark(),
          .offset = static_cast<float>(scan.limits.low + range * values.mean()),
          .gain = static_cast<float>(1 / std::max(unit_deviations * deviation * range, 1e-37)),
          .low = -unit_deviations,
          .high = unit_deviations};
}

compute::Blocks blocks_of_cells(const Grid& grid, double bytes, double flops) {
  return {compute::divided_up(grid.voxels(), CELLS_PER_BLOCK), bytes * CELLS_PER_BLOCK,
          flops * CELLS_PER_BLOCK};
}

compute::Reach planes_of_cells(const Grid& grid) {
  return compute::reach_of_items(CELLS_PER_BLOCK, grid.size[0] * grid.size[1]);
}

void summarise_plainly(const DeviceImage& labelling, const DeviceImage& summaries) {
  using namespace network;
  const auto& size = summaries.grid.size;
  for (std::size_t i = 0; CellSummary & summary : summaries.values<CellSummary>()) {
    const auto corner = [&](std::size_t k) -> const Shares& {
      const std::array cell{i % size[0] * 2 + k % 2, i / size[0] % size[1] * 2 + k / 2 % 2,
                            i / size[0] / size[1] * 2 + k / 4};
      return labelling.values<Shares>()[(cell[2] * 2 * size[1] + cell[1]) * 2 * size[0] + cell[0]];
    };
    const Shares& shares = corner(0);
    // Unlike the sulci, the ventricles hold no vessels and no dura, and stripping leaves them whole.
    const std::array<int, 4> tissues{shares[lateral_ventricle] + shares[csf] * 3 / 4, shares[cortex],
                                     shares[white_matter], shares[dura]};
    const auto most = std::ranges::max_element(tissues);
    summary = {std::uint16_t(most - tissues.begin()), std::uint16_t(*most), shares[outside], 0};
    for (std::size_t k = 0; k < 8; ++k) summary.cavity_of_cube += whole_cell - corner(k)[outside];
    ++i;
  }
}

std::array<std::uint8_t, BYTE_MAPS> gathered_cell(const Shares& shares, int lesion_share, bool is_stripped) {
  using namespace network;
  const auto byte = [](int sum) { return static_cast<std::uint8_t>(std::min(sum, whole_cell)); };
  // Nothing is known of a mass's intensity, so it may be any tissue.
  const int any = shares[mass] / 2;
  // A mask has already decided what is outside, more finely than a cell can, and stripping has done so for
  // certain.
  const int beyond = is_stripped ? 0 : shares[outside] * 3 / 5;
  return {byte(shares[outside] - beyond + shares[csf] + shares[lateral_ventricle] + shares[temporal_horn] +
               shares[third_ventricle] + shares[fourth_ventricle] + any),
          byte(shares[cortex] + shares[cerebellar_cortex] + shares[hippocampus] + shares[amygdala] +
               shares[accumbens] + shares[ventral_dc] / 4 + shares[temporal_horn] / 8 + any),
          byte(shares[white_matter] + shares[ventral_dc] + shares[lesion] + any),
          shares[thalamus],
          shares[putamen],
          shares[pallidum],
          shares[caudate],
          byte(lesion_share),
          byte(shares[stem] + shares[cerebellar_white_matter]),
          byte(shares[lateral_ventricle] + shares[temporal_horn]),
          byte(beyond + shares[dura])};
}

void gather_plainly(const DeviceImage& labelling, bool is_stripped, const FlairLabellings& flair,
                    const Gathered& gathered) {
  const std::size_t width = labelling.grid.size[0];
  for (std::size_t i = 0; const Shares& shares : labelling.values<Shares>()) {
    int lesions = shares[network::lesion];
    // The box is centred on the midline, so its mirror image has the same rows backwards.
    if (flair.upright && !(flair.view && std::isnan(flair.view.values<float>()[i]))) {
      lesions = (flair.upright.values<Shares>()[i][network::lesion] +
                 flair.mirrored.values<Shares>()[i + width - 1 - 2 * (i % width)][network::lesion] + 1) /
                2;
    }
    gathered.seen.values<std::array<std::uint8_t, BYTE_MAPS>>()[i] =
        gathered_cell(shares, lesions, is_stripped);
    std::uint32_t& contenders = gathered.contenders.values<std::uint32_t>()[i++];
    for (std::size_t k = 0; k < shares.size(); ++k)
      contenders |= std::uint32_t{shares[k] >= LEAST_CONTENDER} << k;
  }
}

}  // namespace

Grid labeller_box(const image::Affine& to_subject) {
  const image::Vector middle = (image::point_of(box_size).head<3>().cast<double>() - 1) / 2;
  return image::grid_of(box_size, to_subject * Eigen::Translation3d(mni_middle) *
                                      Eigen::Scaling(box_voxel_mm) * Eigen::Translation3d(-middle));
}

DeviceImage network_overview(Queue& queue, const Scan& scan) {
  // This is four times what the locator's largest box holds, since only a wrong voxel size gives more.
  constexpr std::size_t most_cells = 16 << 20;
  return overview(queue, scan.shown, {scan.limits.low, scan.limits.high, scan.dark()}, overview_mm,
                  most_cells);
}

DeviceImage label(Queue& queue, const Scan& scan, const image::Volume& cells, const Pose& pose) {
  // Interpolation alone would pass over most of such small voxels, and keep their noise.
  constexpr double fine_voxel_mm = 0.7;
  const Grid box = labeller_box(pose.to_subject);
  const double box_mm = std::cbrt(1000 * box.voxel_ml());
  const bool is_fine = std::ranges::min(scan.shown.grid.spacing_mm) < fine_voxel_mm * box_mm;
  const ops::Sampling sampling = standardisation(queue, scan, cells, pose);
  DeviceImage upright = ops::resample(
      queue, is_fine ? ops::shrink(queue, scan.shown, 0.8 * box_mm, {.missing = scan.dark()}) : scan.shown,
      box, sampling);
  return network::infer(queue, network::labeller(), std::move(upright));
}

DeviceImage weigh_classes(Queue& queue, const DeviceImage& labelling, const Weighing& weighing) {
  DeviceImage map(labelling.grid);
  if (queue.is_reference()) {
    for (std::size_t i = 0; const Shares& shares : labelling.values<Shares>()) {
      double sum = weighing.added;
      for (std::size_t k = 0; k < shares.size(); ++k)
        sum += double{weighing.weights[k]} * shares[k] / whole_cell;
      if (weighing.ceiling)
        sum = std::min<double>(sum, weighing.ceiling.values<float>()[i] * weighing.ceiling_gain);
      map.values<float>()[i++] = static_cast<float>(sum);
    }
    return map;
  }
  std::array<compute::Float16, 2> terms{};
  for (int k = 0; k < SHARE_BYTES; ++k) terms[k / 16][k % 16] = weighing.weights[k] / whole_cell;
  terms[1][8] = weighing.added;
  terms[1][9] = weighing.ceiling_gain;
  terms[1][10] = weighing.ceiling ? 1 : 0;
  const compute::Reach planes = planes_of_cells(map.grid);
  queue.run(anatomy_program(), "weigh_classes", blocks_of_cells(map.grid, SHARE_BYTES + 4, 2 * SHARE_BYTES),
            compute::size_of(map.grid, map.grid.voxels()), terms[0], terms[1], planes,
            reads(labelling, planes), reads(weighing.ceiling, planes), writes(map, planes));
  return map;
}

CellSummaries summarise(Queue& queue, const DeviceImage& labelling) {
  const auto& size = labelling.grid.size;
  const Grid grid = image::grid_of({size[0] / 2, size[1] / 2, size[2] / 2},
                                   image::voxel_to_world(labelling.grid) * Eigen::Scaling(2.0));
  const DeviceImage summaries(grid, ScalarType::uint16, 4);
  if (queue.is_reference()) {
    summarise_plainly(labelling, summaries);
  } else {
    const compute::Reach planes = planes_of_cells(grid);
    const compute::Reach cell_planes = [&](compute::Range blocks) {
      return compute::Range{2 * planes(blocks).first, 2 * planes(blocks).end};
    };
    queue.run(anatomy_program(), "summarise_cells", blocks_of_cells(grid, 8 * SHARE_BYTES + 8, 14),
              compute::size_of(grid, grid.voxels()), cell_planes, reads(labelling, cell_planes), planes,
              writes(summaries, planes));
  }
  return {grid, queue.download<CellSummary>(summaries)};
}

DeviceImage view_at(Queue& queue, const Grid& cells, const DeviceImage& scan) {
  return ops::resample(queue, scan, cells,
                       {.missing = image::unknown, .outside = image::unknown, .nearest = true});
}

std::vector<float> values_at(Queue& queue, const CellSummaries& summaries, const DeviceImage& scan) {
  return queue.download<float>(view_at(queue, summaries.grid, scan));
}

Gathered gather_classes(Queue& queue, const DeviceImage& labelling, bool is_stripped,
                        const FlairLabellings& flair) {
  const Grid& grid = labelling.grid;
  Gathered gathered{DeviceImage(grid, ScalarType::uint8, BYTE_MAPS), DeviceImage(grid, ScalarType::uint32)};
  if (queue.is_reference()) {
    gather_plainly(labelling, is_stripped, flair, gathered);
    return gathered;
  }
  const compute::Reach planes = planes_of_cells(grid);
  queue.run(anatomy_program(), "gather_classes", blocks_of_cells(grid, SHARE_BYTES + BYTE_MAPS + 4, 60),
            compute::size_of(grid, grid.voxels()), int{is_stripped},
            int(bool(flair.upright)) + int(bool(flair.view)), planes, reads(labelling, planes),
            reads(flair.upright, planes), reads(flair.mirrored, planes), reads(flair.view, planes),
            writes(gathered.seen, planes), writes(gathered.contenders, planes));
  return gathered;
}

}  // namespace mixel::stages
