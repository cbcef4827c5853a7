#include "stages/correct/mask.hpp"

#include <algorithm>
#include <cmath>

#include "image/resample.hpp"
#include "mixel/corrections.hpp"

namespace mixel::stages {
namespace {

/// The same voxels, in a box that is the whole grid.
model::BitMask on_whole_grid(const model::BitMask& mask) {
  model::BitMask whole = model::BitMask::empty(mask.grid);
  if (whole.size == mask.size) return mask;
  whole.flip(mask.runs());
  return whole;
}

void fill_blanks(const std::vector<model::Run>& voxels, double level, DeviceImage& channel) {
  if (channel.type != ScalarType::float32) return;
  const auto index_of = [&](const model::Run& voxel) { return voxel.index(voxel.first, channel.grid); };
  const auto is_blank = [&](const model::Run& voxel) {
    return !std::isfinite(channel.values<float>()[index_of(voxel)]);
  };
  if (std::ranges::none_of(voxels, is_blank)) return;
  std::vector<float> filled = image::floats_of(channel.view());
  for (const model::Run& voxel : voxels) {
    if (is_blank(voxel)) filled[index_of(voxel)] = static_cast<float>(level);
  }
  channel = compute::image_of(channel.grid, std::move(filled));
}

}  // namespace

std::vector<model::Run> correct_mask(const Corrections& corrections, const std::vector<TissueLevels>& levels,
                                     Subject& subject, engine::Selection& selection) {
  const Grid grid = subject.grid();
  std::vector<model::Run> added;
  std::vector<model::Run> turned;
  for (const Correction& each : corrections) {
    const model::Run voxel{each.x(grid), each.x(grid) + 1, each.y(grid), each.z(grid)};
    const bool is_wanted = each.code != not_brain;
    if (is_wanted == selection.bits.has(voxel.first, voxel.y, voxel.z)) continue;
    turned.push_back(voxel);
    if (is_wanted) added.push_back(voxel);
  }
  if (!added.empty()) selection.bits = on_whole_grid(selection.bits);
  for (std::size_t c = 0; c < subject.channels.size() && !added.empty(); ++c) {
    if (c > 0) subject.unseen[c] = on_whole_grid(subject.unseen[c]);
    fill_blanks(added, levels[c].gm, subject.channels[c]);
  }
  // Taking a voxel out turns its bit over, which also serves to add one.
  selection.take_out(turned);
  return turned;
}

std::vector<model::Run> uncorrected_runs(const std::vector<model::Run>& runs, const Corrections& corrections,
                                         const Grid& grid) {
  std::vector<model::Run> left;
  for (model::Run run : runs) {
    auto next = std::ranges::lower_bound(corrections, run.index(run.first, grid), {}, &Correction::index);
    for (; next != corrections.end() && next->index < run.index(run.end, grid); ++next) {
      if (next->x(grid) > run.first) left.push_back({run.first, next->x(grid), run.y, run.z});
      run.first = next->x(grid) + 1;
    }
    if (run.first < run.end) left.push_back(run);
  }
  return left;
}

}  // namespace mixel::stages
