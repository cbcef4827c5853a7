#include "stages/judge/samples.hpp"

#include <algorithm>
#include <cmath>

#include "stages/judge/sampling.hpp"

namespace mixel::judge {
namespace {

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

void set_tolerances(const std::vector<double>& means, shared::SampleRule& rule) {
  for (std::size_t k = 0; k < means.size(); ++k) {
    double nearest = INFINITY;
    for (std::size_t other = 0; other < means.size(); ++other) {
      if (other != k) nearest = std::min(nearest, std::abs(means[other] - means[k]));
    }
    rule.means[k] = static_cast<float>(means[k]);
    // The pallidum lies two thirds of the way from GM to WM.
    rule.tolerances[k] = static_cast<float>(0.8 * nearest);
  }
}

}  // namespace

std::size_t leading_channel(const Evidence& evidence) {
  const Result& result = evidence.result;
  const TissueClass& last = result.classes.back();
  const TissueClass& before = result.classes[result.classes.size() - 2];
  std::vector<std::pair<bool, double>> merits;
  merits.reserve(evidence.channels.size());
  for (std::size_t c = 0; c < evidence.channels.size(); ++c) {
    merits.emplace_back(result.contrasts[c] == Contrast::t1,
                        std::abs(last.mean[c] - before.mean[c]) / (last.sd[c] + before.sd[c]));
  }
  return std::ranges::max_element(merits) - merits.begin();
}

Samples::Samples(Queue& queue, const Evidence& evidence, std::size_t channel)
    : grid(evidence.result.grid),
      noise(evidence.result.noise_sd[channel]),
      has_atlas(evidence.atlas != nullptr) {
  const Result& result = evidence.result;
  const Channel& image = evidence.channels[channel];
  for (const TissueClass& tissue : result.classes) means.push_back(tissue.mean[channel]);
  // The fit gives a further image little weight, and follows it loosely.
  if (image.levels && channel != leading_channel(evidence))
    means = {image.levels->csf, image.levels->gm, image.levels->wm};
  const auto [darkest, brightest] = std::ranges::minmax(means);
  if (brightest > darkest) range = brightest - darkest;
  const Contrast kind = result.contrasts[channel];
  base = kind == Contrast::t1 ? means[means.size() - 2] : means.front();
  const double other = kind == Contrast::t1 || kind == Contrast::flair ? means.back() : means[1];
  if (other != base) contrast = other - base;

  const Grid& tissues = evidence.atlas_tissues.grid;
  shared::SampleRule rule{.to_atlas = stages::grid_map(evidence.deformation.from_voxels(grid), grid),
                          .to_tissues = stages::grid_map(image::voxel_to_world(tissues).inverse(), tissues),
                          .base = static_cast<float>(base),
                          .contrast = static_cast<float>(contrast),
                          .origin = static_cast<float>(result.intensity_origin[channel]),
                          .classes = static_cast<int>(means.size()),
                          .channel = static_cast<int>(channel),
                          .channels = static_cast<int>(evidence.channels.size()),
                          .has_lesions = int(bool(evidence.lesions)),
                          .has_atlas = int(bool(evidence.atlas_tissues))};
  set_cells(*evidence.fitted.brain.layout, rule);
  set_tolerances(means, rule);
  std::ranges::copy(rule.cell, cell.begin());
  all = take_samples(queue, evidence, rule);
  std::erase_if(all, [unseen = image.unseen](const Sample& sample) {
    return sample.label == outside ||
           (unseen != nullptr && unseen->has(sample.voxel[0], sample.voxel[1], sample.voxel[2]));
  });
}

}  // namespace mixel::judge
