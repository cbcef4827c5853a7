#include "stages/judge/fit_measures.hpp"

#include <algorithm>
#include <cmath>

#include "stages/judge/local_means.hpp"
#include "stages/judge/voxels.hpp"

namespace mixel::judge {
namespace {

/// The voxels that are midway between GM and WM or unexplained, over those near either.
double ambiguity_of(const Samples& samples) {
  constexpr double near = 1 / 6.0;
  const double middle = (samples.means[1] + samples.means[2]) / 2;
  const double contrast = std::abs(samples.means[2] - samples.means[1]);
  Mean doubtful;
  Mean pure;
  for (const Sample& sample : samples.all) {
    if (is_lesion(sample)) continue;
    const double from_middle = std::abs(samples.corrected(sample) - middle) / contrast;
    doubtful.add(from_middle < near || is_unexplained(sample) ? 1 : 0);
    pure.add(std::abs(from_middle - 0.5) < near ? 0.5 : 0);
  }
  return doubtful.value() / pure.value();
}

/// CSF and cortex cover a brain. Where the mask or the view cuts into it, white matter shows.
double bare_white_matter(const Samples& samples) {
  Mean white;
  Mean fluid;
  for (const Sample& sample : samples.all) {
    for (const int label : sample.surface) {
      if (label == outside) continue;
      white.add(label == wm ? 1 : 0);
      fluid.add(label == csf ? 1 : 0);
    }
  }
  return white.value() / std::max(fluid.value(), 0.1);
}

/// The share of the labeller's GM and WM that lies in the view but not in the mask.
Measure tissue_beyond(const model::BitMask& mask, const Examination& examination) {
  constexpr std::size_t step = 11;
  const Opinion& opinion = *examination.opinion;
  const auto& size = opinion.grid().size;
  const image::PointMap to_voxel(image::voxel_map(opinion.grid(), mask.grid));
  const image::PointMap to_atlas = examination.to_atlas();
  Mean beyond;
  LocalMeans where;
  for (std::size_t i = 0; i < opinion.cells().size(); i += step) {
    const Opinion::Cell& cell = opinion.cells()[i];
    if (cell[Opinion::grey] + cell[Opinion::white] < 0.75 * network::whole_cell) continue;
    const image::Point place =
        to_voxel(image::point_of(std::array{i % size[0], i / size[0] % size[1], i / size[0] / size[1]}));
    const Voxel voxel = nearest(place);
    if (!in_view(mask.grid, voxel)) continue;
    const float is_beyond = mask.has(voxel[0], voxel[1], voxel[2]) ? 0 : 1;
    beyond.add(is_beyond);
    where.add(to_atlas(place), is_beyond);
  }
  return {beyond.value(), where.highest().place};
}

/// The largest difference of left and right in a cube of 48 mm, over the fullest cube. Its place is on the
/// side that has less.
Measure asymmetry_of(const Samples& samples, const image::PointMap& to_atlas) {
  constexpr float cell_mm = 16;
  constexpr int side = 16;
  constexpr int reach = 3;
  // One half of the brain, with the other folded onto it: their difference, and their sum.
  std::vector<Eigen::Array2d> cells(std::size_t{side} * side * side, Eigen::Array2d::Zero());
  for (const Sample& sample : samples.all) {
    image::Point place = to_atlas(image::point_of(sample.voxel));
    const double sign = place[0] < 0 ? -1 : 1;
    place[0] = std::abs(place[0]);
    const Eigen::Array4i cell = (place / cell_mm + side / 2).max(0).min(side - 1).cast<int>();
    cells[(cell[2] * side + cell[1]) * side + cell[0]] += Eigen::Array2d(sign * sample.tissue, sample.tissue);
  }
  for (const std::size_t stride : {1, side, side * side}) {
    for (std::size_t i = 0; i + reach * stride < cells.size(); ++i) {
      for (int k = 1; k < reach; ++k) cells[i] += cells[i + k * stride];
    }
  }
  const auto worst = std::ranges::max_element(cells, {}, [](const auto& cube) { return std::abs(cube[0]); });
  const double fullest = std::ranges::max(cells, {}, [](const auto& cube) { return cube[1]; })[1];
  const auto i = worst - cells.begin();
  const image::Point corner = image::point_of(std::array{i % side, i / side % side, i / side / side});
  image::Point centre = image::point_of((corner + 0.5F * (reach - side)) * cell_mm);
  if ((*worst)[0] > 0) centre[0] = -centre[0];
  return {2 * std::abs((*worst)[0]) / fullest, centre};
}

}  // namespace

Measures measure_mask(const Examination& examination, std::size_t channel) {
  const Samples& samples = *examination.samples[channel];
  const Evidence& evidence = examination.evidence;
  Measures measures{{"ambiguity", {ambiguity_of(samples)}}};
  if (evidence.given_mask != nullptr && examination.opinion)
    measures["tissue_beyond_mask"] = tissue_beyond(*evidence.given_mask, examination);
  // What mixel cut out of a head is not the user's mask to mend.
  if (evidence.whole_head && evidence.result.extracted) return measures;
  measures["bare_wm"] = {bare_white_matter(samples)};
  Mean blank;
  Mean stray;
  for (const Sample& sample : examination.samples[0]->all) {
    blank.add(sample.raw == 0 ? 1 : 0);
    if (samples.has_atlas && sample.label != csf) stray.add(sample.atlas_tissue < 0.25F ? 1 : 0);
  }
  measures["blank"] = {blank.value()};
  measures["stray_tissue"] = {stray.value()};
  return measures;
}

Measures compare_with_network(const Examination& examination, std::size_t channel) {
  const Samples& samples = *examination.samples[channel];
  const image::PointMap to_cell(image::voxel_map(samples.grid, examination.opinion->grid()));
  const image::PointMap to_atlas = examination.to_atlas();
  Mean doubt;
  LocalMeans local_doubt;
  LocalMeans more;
  LocalMeans less;
  for (const Sample& sample : samples.all) {
    if (is_lesion(sample)) continue;
    const image::Point voxel = image::point_of(sample.voxel);
    const Eigen::Array4f seen = examination.opinion->at(to_cell(voxel));
    const float excess = sample.tissue - seen[Opinion::grey] - 2 * seen[Opinion::white];
    const image::Point place = to_atlas(voxel);
    doubt.add(seen[Opinion::doubt]);
    local_doubt.add(place, seen[Opinion::doubt]);
    more.add(place, excess);
    less.add(place, -excess);
  }
  return {{"doubt", {doubt.value(), local_doubt.highest().place}},
          {"disagreement", std::ranges::max(more.highest(), less.highest(), {}, &Measure::value)}};
}

Measures compare_with_atlas(const Examination& examination, std::size_t channel) {
  const Samples& samples = *examination.samples[channel];
  Mean excess;
  for (const Sample& sample : samples.all) {
    // CSF is left out, because its amount is the patient's own.
    if (sample.label != csf && !is_lesion(sample))
      excess.add(std::max(sample.tissue, 1.0F) - std::max(sample.atlas_tissue, 1.0F));
  }
  const image::Vector stretches =
      examination.evidence.deformation.affine_to_subject.linear().colwise().norm();
  return {{"excess_wm", {excess.value()}},
          {"asymmetry", asymmetry_of(samples, examination.to_atlas())},
          {"stretch", {stretches.maxCoeff() / stretches.minCoeff()}}};
}

}  // namespace mixel::judge
