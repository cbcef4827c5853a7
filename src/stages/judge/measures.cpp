#include "stages/judge/measures.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <unordered_set>

#include "image/volume.hpp"

namespace mixel::judge {
namespace {

using image::quantile;

/// A mean of fewer values says nothing.
constexpr std::size_t fewest = 30;

class Mean {
 public:
  void add(double value) {
    sum_ += value;
    ++count_;
  }
  double value() const { return count_ < fewest ? NAN : sum_ / static_cast<double>(count_); }

 private:
  double sum_ = 0;
  std::size_t count_ = 0;
};

/// This is far quicker than the standard hash. Adding 0 makes the two zeros one.
struct BitsOfFloat {
  std::size_t operator()(float value) const { return std::bit_cast<std::uint32_t>(value + 0.0F); }
};

/// The standard deviation, if they were normal.
double spread(const std::vector<float>& values) {
  return values.size() < fewest ? NAN : (quantile(values, 0.84) - quantile(values, 0.16)) / 2;
}

void measure_intensities(const Samples& samples, Measures& measures) {
  constexpr std::size_t plenty = 256;
  if (samples.all.size() < fewest) return;
  std::vector<float> raw(samples.all.size());
  std::ranges::transform(samples.all, raw.begin(), &Sample::raw);
  std::unordered_set<float, BitsOfFloat> levels(4 * plenty);
  for (std::size_t i = 0; i < raw.size() && levels.size() < plenty; ++i) levels.insert(raw[i]);
  if (raw.size() > plenty) measures["grey_levels"] = static_cast<double>(levels.size());
  // A few stray voxels may lie above the ceiling.
  const float ceiling = quantile(raw, 0.998);
  measures["saturated"] = double(std::ranges::count(raw, ceiling)) / double(raw.size());
  measures["blank"] = double(std::ranges::count(raw, 0.0F)) / double(raw.size());
}

/// Blur makes an image look even, so each of these also counts what blur costs.
void measure_clarity(const Samples& samples, Measures& measures) {
  constexpr float near = 1 / 6.0F;
  std::vector<float> white;
  std::vector<float> slopes;
  Mean doubtful;
  Mean pure;
  for (const Sample& sample : samples.all) {
    if (is_lesion(sample)) continue;
    if ((sample.flags & SAMPLE_DEEP_WHITE) != 0) white.push_back(sample.shade);
    const float from_middle = std::abs(sample.shade - 0.5F);
    doubtful.add(from_middle < near || is_unexplained(sample) ? 1 : 0);
    pure.add(std::abs(from_middle - 0.5F) < near ? 0.5 : 0);
    if (std::isfinite(sample.slope)) slopes.push_back(sample.slope);
  }
  measures["ambiguity"] = doubtful.value() / pure.value();
  if (slopes.size() < fewest) return;
  const double edge_mm = 1 / quantile(slopes, 0.5);
  measures["blur_mm"] =
      std::max(edge_mm - std::max(std::ranges::min(samples.image.grid.spacing_mm), 1.0), 0.0);
  // White noise averages out of the volumes, and smoothing would hide it.
  const double variance = std::pow(spread(white), 2) - std::pow(samples.noise, 2);
  measures["ripple_mm"] = edge_mm * std::sqrt(std::max(variance, 0.0));
}

/// CSF and cortex cover a brain. Where the mask or the view cuts into it, white matter shows.
void measure_surface(const Samples& samples, Measures& measures) {
  Mean white;
  Mean fluid;
  for (const Sample& sample : samples.all) {
    for (const int label : sample.surface) {
      if (label == outside) continue;
      white.add(label == wm ? 1 : 0);
      fluid.add(label == csf ? 1 : 0);
    }
  }
  measures["bare_wm"] = white.value() / std::max(fluid.value(), 0.1);
}

/// CSF is left out, because its amount is the patient's own.
void measure_agreement(const Samples& samples, Measures& measures) {
  constexpr float patch_mm = 32;
  Mean stray;
  Mean excess;
  constexpr int side = 10;
  std::vector<Mean> patches(side * side * side);
  for (const Sample& sample : samples.all) {
    if (sample.label == csf || is_lesion(sample)) continue;
    stray.add(sample.atlas_tissue < 0.25F ? 1 : 0);
    const double more_white = std::max(sample.tissue, 1.0F) - std::max(sample.atlas_tissue, 1.0F);
    excess.add(more_white);
    const Eigen::Array4i patch =
        (image::point_of(sample.place) / patch_mm + side / 2).max(0).min(side - 1).cast<int>();
    patches[(patch[2] * side + patch[1]) * side + patch[0]].add(more_white);
  }
  Mean variance;
  for (const Mean& mean : patches) {
    if (!std::isnan(mean.value())) variance.add(std::pow(mean.value() - excess.value(), 2));
  }
  measures["stray_tissue"] = stray.value();
  measures["excess_wm"] = excess.value();
  measures["patchiness"] = std::sqrt(variance.value());
}

/// It goes by the affine alone, since the displacement would squeeze the atlas into whatever is left.
void measure_asymmetry(const Samples& samples, Measures& measures) {
  constexpr float cell_mm = 16;
  constexpr int side = 16;
  constexpr int reach = 3;
  const Grid& grid = samples.image.grid;
  const image::PointMap to_atlas(samples.to_subject.inverse() * image::voxel_to_world(grid));
  // One half of the brain, with the other folded onto it: their difference, and their sum.
  std::vector<Eigen::Array2d> cells(side * side * side, Eigen::Array2d::Zero());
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
  Eigen::Array2d largest = Eigen::Array2d::Zero();
  for (const Eigen::Array2d& block : cells) largest = largest.max(block.abs());
  measures["asymmetry"] = 2 * largest[0] / largest[1];
}

using Voxel = std::array<int, 3>;

bool in_view(const Grid& grid, const Voxel& voxel) {
  return std::size_t(voxel[0]) < grid.size[0] && std::size_t(voxel[1]) < grid.size[1] &&
         std::size_t(voxel[2]) < grid.size[2];
}

Voxel nearest(const image::Point& place) {
  const Eigen::Array4i voxel = place.max(-1).min(1e6F).round().cast<int>();
  return {voxel[0], voxel[1], voxel[2]};
}

void measure_coverage(const Samples& samples, Measures& measures) {
  constexpr std::size_t step = 4;
  const image::Volume& tissues = samples.atlas->tissues;
  const image::Affine& to_subject = samples.to_subject;
  const image::PointMap to_voxel(image::voxel_to_world(samples.image.grid).inverse() * to_subject *
                                 image::voxel_to_world(tissues.grid));
  const auto& size = tissues.grid.size;
  Mean unseen;
  for (std::size_t z = 0; z < size[2]; z += step) {
    for (std::size_t y = 0; y < size[1]; y += step) {
      for (std::size_t x = 0; x < size[0]; x += step) {
        if (tissues.values[(z * size[1] + y) * size[0] + x] < 0.8F) continue;
        unseen.add(in_view(samples.image.grid, nearest(to_voxel(image::point_of(std::array{x, y, z})))) ? 0
                                                                                                        : 1);
      }
    }
  }
  measures["out_of_view"] = unseen.value();
  const image::Vector stretches = to_subject.linear().colwise().norm();
  measures["stretch"] = stretches.maxCoeff() / stretches.minCoeff();
}

/// The mean of the 27 voxels around one, in which little noise is left. It is NaN at the edge of the view,
/// and beside a voxel above `ceiling`.
float mean_around(const Samples& samples, const Voxel& voxel, double ceiling) {
  const Voxel first{voxel[0] - 1, voxel[1] - 1, voxel[2] - 1};
  if (!in_view(samples.image.grid, first) ||
      !in_view(samples.image.grid, {voxel[0] + 1, voxel[1] + 1, voxel[2] + 1}))
    return NAN;
  const auto& size = samples.image.grid.size;
  float sum = 0;
  samples.image.visit([&](const auto* voxels) {
    for (int k = 0; k < 9; ++k) {
      const auto* const row = voxels + ((first[2] + k / 3) * size[1] + first[1] + k % 3) * size[0] + first[0];
      for (int x = 0; x < 3; ++x)
        sum += static_cast<double>(row[x]) > ceiling ? NAN : static_cast<float>(row[x]);
    }
  });
  return sum / 27;
}

/// Motion carries the head's signal into the air above the ears.
void measure_air(const Samples& samples, Measures& measures) {
  const image::PointMap to_voxel(image::voxel_to_world(samples.image.grid).inverse() * samples.to_subject);
  const image::Vector centre(0, -18, 5);
  const image::Vector clear_of_scalp(100, 120, 110);
  const Grid places = registration::lattice({-120, -160, 10}, {120, 130, 130}, 12);
  // No ghost is brighter than this, but a marker or a damaged slice beyond the head may be.
  const double ceiling = samples.means.back() + 5 * std::abs(samples.contrast);
  std::vector<float> air;
  image::for_each_voxel(places, [&](std::size_t /*index*/, const image::Vector& place) {
    const double squared = (place - centre).cwiseQuotient(clear_of_scalp).squaredNorm();
    if (squared < 1 || squared > 1.2 * 1.2 || place.z() < 10) return;
    const float value = mean_around(samples, nearest(to_voxel(image::point_of(place))), ceiling);
    if (std::isfinite(value)) air.push_back(value);
  });
  // The air of a ratio image, such as MP2RAGE, is brighter than its CSF, and says nothing.
  if (air.size() < fewest || quantile(air, 0.5) > samples.means[0]) return;
  measures["ghosts"] = (quantile(air, 0.9) - quantile(air, 0.1)) / std::abs(samples.contrast);
}

}  // namespace

Measures measure(const Samples& samples, const support::Workers& workers) {
  std::vector<void (*)(const Samples&, Measures&)> gauges{measure_intensities};
  if (samples.means.size() == 3) gauges.insert(gauges.end(), {measure_clarity, measure_surface});
  if (samples.atlas != nullptr)
    gauges.insert(gauges.end(), {measure_agreement, measure_asymmetry, measure_coverage});
  if (samples.atlas != nullptr && samples.whole_head) gauges.push_back(measure_air);
  std::vector<Measures> found(gauges.size());
  workers.for_each(gauges.size(), [&](std::size_t i) { gauges[i](samples, found[i]); });
  Measures measures{{"voxel_mm", std::ranges::max(samples.image.grid.spacing_mm)}};
  for (Measures& some : found) measures.merge(some);
  return measures;
}

}  // namespace mixel::judge
