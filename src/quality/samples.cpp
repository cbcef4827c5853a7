#include "quality/samples.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "model/estimate.hpp"

namespace mixel::quality {
namespace {

constexpr double cell_mm = 4;

std::size_t clearest_channel(const Result& result) {
  const TissueClass& last = result.classes.back();
  const TissueClass& before = result.classes[result.classes.size() - 2];
  std::vector<double> clarity(last.mean.size());
  for (std::size_t c = 0; c < clarity.size(); ++c)
    clarity[c] = std::abs(last.mean[c] - before.mean[c]) / (last.sd[c] + before.sd[c]);
  return std::ranges::max_element(clarity) - clarity.begin();
}

/// Fills in samples, one row of the image at a time.
class RowReader {
 public:
  RowReader(const Evidence& evidence, const Samples& samples)
      : evidence_(evidence),
        samples_(samples),
        result_(evidence.result),
        deep_{samples.voxels_in(4, 0), samples.voxels_in(4, 1), samples.voxels_in(4, 2)},
        fractions_(result_.classes.size(), std::vector<float>(result_.grid.size[0])),
        to_world_(image::voxel_to_world(result_.grid)) {
    for (const TissueClass& tissue : result_.classes) means_.push_back(tissue.mean[samples.channel]);
    for (const double& mean : means_) {
      double nearest = INFINITY;
      for (const double& other : means_) {
        if (&other != &mean) nearest = std::min(nearest, std::abs(other - mean));
      }
      // The pallidum lies two thirds of the way from GM to WM.
      tolerances_.push_back(0.8 * nearest);
    }
    if (evidence.atlas == nullptr) return;
    atlas_voxels_ = image::Trilinear(evidence.atlas->tissues.grid);
    to_atlas_voxel_ = image::PointMap(image::voxel_to_world(evidence.atlas->tissues.grid).inverse());
  }

  Sample read(const Voxel& voxel) {
    const std::size_t index = samples_.index(voxel);
    const Fit& fit = *result_.fit;
    if (const std::size_t row = index - voxel[0]; std::exchange(row_, row) != row) {
      for (std::size_t k = 0; k < means_.size(); ++k)
        result_.fractions[k].read(row, fractions_[k].size(), fractions_[k].data());
      field_ = fit.fields[samples_.channel].row(coordinate(voxel, 1), coordinate(voxel, 2));
    }
    Sample sample{voxel, result_.labels[index], result_.lesions && result_.lesions->mask[index] != 0,
                  samples_.raw_at(voxel)};
    sample.gain = static_cast<float>(std::exp(model::BiasField::log_field(field_, coordinate(voxel, 0))));
    const double origin = result_.intensity_origin[samples_.channel];
    const double corrected = (sample.raw - origin) / sample.gain + origin;
    sample.shade = static_cast<float>(corrected - means_[means_.size() - 2]) / samples_.contrast;
    double predicted = 0;
    for (std::size_t k = 0; k < means_.size(); ++k) {
      predicted += means_[k] * fractions_[k][voxel[0]];
      sample.tissue += static_cast<float>(k) * fractions_[k][voxel[0]];
    }
    sample.unexplained = !sample.lesion && std::abs(corrected - predicted) > tolerances_[sample.label - 1];
    look_around(sample);
    if (evidence_.atlas == nullptr) return sample;
    sample.atlas_place = evidence_.deformation.to_atlas(to_world_(image::point_of(voxel)));
    sample.atlas_tissue =
        atlas_voxels_.read(evidence_.atlas->tissues.values.data(), to_atlas_voxel_(sample.atlas_place));
    return sample;
  }

 private:
  void look_around(Sample& sample) const {
    sample.deep_white = true;
    for (int side = 0; side < 6; ++side) {
      const int axis = side / 2;
      const int sign = side % 2 * 2 - 1;
      sample.deep_white =
          sample.deep_white && samples_.label_at(moved(sample.voxel, axis, sign * deep_[axis])) == wm;
      if (samples_.label_at(moved(sample.voxel, axis, sign * samples_.cell[axis])) != outside) continue;
      Voxel last = sample.voxel;
      while (samples_.label_at(moved(last, axis, sign)) != outside) last[axis] += sign;
      sample.surface[side] = samples_.label_at(last);
    }
    if (std::abs(sample.shade - 0.5F) <= 0.25F) sample.slope = slope_at(sample);
  }

  float slope_at(const Sample& sample) const {
    image::Vector slope;
    for (int a = 0; a < 3; ++a) {
      const int reach = samples_.voxels_in(1, a);
      const Voxel low = moved(sample.voxel, a, -reach);
      const Voxel high = moved(sample.voxel, a, reach);
      if (samples_.label_at(low) == outside || samples_.label_at(high) == outside) return NAN;
      slope[a] = (samples_.raw_at(high) - samples_.raw_at(low)) / (2 * reach * result_.grid.spacing_mm[a]);
    }
    return static_cast<float>(slope.norm()) / sample.gain / std::abs(samples_.contrast);
  }

  double coordinate(const Voxel& voxel, int axis) const {
    const model::Axis& along = result_.fit->axes[axis];
    return along.coordinate(voxel[axis] - along.first);
  }

  const Evidence& evidence_;
  const Samples& samples_;
  const Result& result_;
  const Voxel deep_;
  std::vector<double> means_;
  std::vector<double> tolerances_;
  std::size_t row_ = SIZE_MAX;
  std::vector<std::vector<float>> fractions_;
  model::BiasField::Row field_{};
  image::PointMap to_world_;
  image::Trilinear atlas_voxels_;
  image::PointMap to_atlas_voxel_;
};

}  // namespace

Samples::Samples(const Evidence& evidence, const support::Workers& workers)
    : result(evidence.result), channel(clearest_channel(result)), image(evidence.input.channels[channel]) {
  contrast = static_cast<float>(result.classes.back().mean[channel] -
                                result.classes[result.classes.size() - 2].mean[channel]);
  if (contrast == 0) contrast = 1;
  Voxel cells{};
  for (int a = 0; a < 3; ++a) {
    // A wrong voxel size must leave neither too few nor too many.
    const int across = result.fit->axes[a].size;
    cell[a] = std::clamp(voxels_in(cell_mm, a), 1 + across / 100, 1 + across / 24);
    cells[a] = (static_cast<int>(result.grid.size[a]) + cell[a] - 1) / cell[a];
  }
  planes_.resize(cells[2]);
  workers.for_each(planes_.size(), [&](std::size_t z) {
    const model::Axis& depth = result.fit->axes[2];
    if (int(z + 1) * cell[2] <= depth.first || int(z) * cell[2] >= depth.first + depth.size) return;
    std::mt19937 random(z);
    const auto within = [&](int position, int axis) {
      return position * cell[axis] + int(random() % cell[axis]);
    };
    RowReader reader(evidence, *this);
    for (int y = 0; y < cells[1]; ++y) {
      Voxel voxel{0, within(y, 1), within(static_cast<int>(z), 2)};
      for (int x = 0; x < cells[0]; ++x) {
        voxel[0] = within(x, 0);
        if (label_at(voxel) != outside) planes_[z].push_back(reader.read(voxel));
      }
    }
  });
  for (const std::vector<Sample>& plane : planes_) all.insert(all.end(), plane.begin(), plane.end());
}

bool Samples::in_view(const Voxel& voxel) const {
  const auto& size = result.grid.size;
  return std::size_t(voxel[0]) < size[0] && std::size_t(voxel[1]) < size[1] &&
         std::size_t(voxel[2]) < size[2];
}

int Samples::voxels_in(double mm, int axis) const {
  return static_cast<int>(std::clamp(mm / result.grid.spacing_mm[axis] + 0.45, 1.0, 1000.0));
}

}  // namespace mixel::quality
