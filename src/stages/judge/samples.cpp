#include "stages/judge/samples.hpp"

#include <algorithm>
#include <cmath>

#include "stages/judge/sampling.hpp"

namespace mixel::judge {
namespace {

std::size_t clearest_channel(const Result& result) {
  const TissueClass& last = result.classes.back();
  const TissueClass& before = result.classes[result.classes.size() - 2];
  std::vector<double> clarity(last.mean.size());
  for (std::size_t c = 0; c < clarity.size(); ++c)
    clarity[c] = std::abs(last.mean[c] - before.mean[c]) / (last.sd[c] + before.sd[c]);
  return std::ranges::max_element(clarity) - clarity.begin();
}

void set_cells(const model::Layout& layout, shared::SampleRule& rule) {
  constexpr double cell_mm = 4;
  for (int a = 0; a < 3; ++a) {
    const model::Axis& axis = layout.axes[a];
    const auto voxels_in = [&](double mm) {
      return static_cast<int>(std::clamp(mm / axis.spacing_mm + 0.45, 1.0, 1000.0));
    };
    rule.first[a] = a == 0 ? layout.left : axis.first;
    rule.box[a] = a == 0 ? layout.columns : axis.size;
    // A wrong voxel size must leave neither too few cells nor too many.
    rule.cell[a] = std::clamp(voxels_in(cell_mm), 1 + axis.size / 100, 1 + axis.size / 24);
    rule.first_cell[a] = axis.first / rule.cell[a];
    rule.cells[a] = (axis.first + axis.size - 1) / rule.cell[a] + 1 - rule.first_cell[a];
    rule.deep[a] = voxels_in(4);
    rule.near[a] = voxels_in(1);
    rule.near_mm[a] = static_cast<float>(rule.near[a] * axis.spacing_mm);
  }
}

}  // namespace

Samples::Samples(Queue& queue, const Evidence& evidence)
    : whole_head(evidence.whole_head),
      atlas(evidence.atlas),
      to_subject(evidence.deformation.affine_to_subject) {
  const Result& result = evidence.result;
  const std::size_t channel = clearest_channel(result);
  image = evidence.channels[channel].view();
  for (const TissueClass& tissue : result.classes) means.push_back(tissue.mean[channel]);
  if (const auto gap = static_cast<float>(means.back() - means[means.size() - 2]); gap != 0) contrast = gap;
  noise = result.noise_sd[channel] / std::abs(contrast);

  const Grid& tissues = evidence.atlas_tissues.grid;
  shared::SampleRule rule{
      .to_atlas = stages::grid_map(evidence.deformation.from_voxels(result.grid), result.grid),
      .to_tissues = stages::grid_map(image::voxel_to_world(tissues).inverse(), tissues),
      .contrast = contrast,
      .origin = static_cast<float>(result.intensity_origin[channel]),
      .classes = static_cast<int>(means.size()),
      .channel = static_cast<int>(channel),
      .channels = static_cast<int>(evidence.channels.size()),
      .has_lesions = int(bool(evidence.lesions)),
      .has_atlas = int(bool(evidence.atlas_tissues))};
  set_cells(*evidence.fitted.brain.layout, rule);
  std::ranges::copy(rule.cell, cell.begin());
  for (std::size_t k = 0; k < means.size(); ++k) {
    double nearest = INFINITY;
    for (std::size_t other = 0; other < means.size(); ++other) {
      if (other != k) nearest = std::min(nearest, std::abs(means[other] - means[k]));
    }
    rule.means[k] = static_cast<float>(means[k]);
    // The pallidum lies two thirds of the way from GM to WM.
    rule.tolerances[k] = static_cast<float>(0.8 * nearest);
  }
  all = take_samples(queue, evidence, rule);
  std::erase_if(all, [](const Sample& sample) { return sample.label == outside; });
}

}  // namespace mixel::judge
