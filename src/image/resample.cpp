#include "image/resample.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

namespace mixel::image {
namespace {

/// In the source's voxels.
using Place = std::array<double, 3>;

/// Places are rounded to a 4096th of a voxel. A voxel that coincides with one of the source, but for the
/// rounding of headers, then takes its very value: zeros stay zeros, and a neighbour's NaN stays out.
constexpr int fraction_bits = 12;
constexpr std::int64_t one_voxel = std::int64_t{1} << fraction_bits;

constexpr double most_samples_per_axis = 16;
constexpr std::size_t voxels_per_task = 1 << 16;

/// A weighted sum of finite values, with their weight and that of the others.
struct Blend {
  float sum = 0;
  float weight = 0;
  float missing = 0;

  void add(float value, float share) {
    if (std::isfinite(value)) {
      sum += share * value;
      weight += share;
    } else {
      missing += share;
    }
  }
  float mean() const { return weight >= missing ? sum / weight : std::numeric_limits<float>::quiet_NaN(); }
};

template <class T>
class Sampler {
 public:
  Sampler(const T* voxels, const Grid& grid)
      : voxels_(voxels),
        last_{grid.size[0] - 1.0, grid.size[1] - 1.0, grid.size[2] - 1.0},
        stride_{1, grid.size[0], grid.size[0] * grid.size[1]} {}

  bool sees(const Place& place) const {
    constexpr double reach = 0.5 + 0.5 / one_voxel;
    const auto within = [&](int axis) { return place[axis] >= -reach && place[axis] <= last_[axis] + reach; };
    return within(0) && within(1) && within(2);
  }

  float nearest(const Place& place) const {
    const auto offset = [&](int axis) {
      return stride_[axis] * ((fixed_point(place, axis) + one_voxel / 2) >> fraction_bits);
    };
    return static_cast<float>(voxels_[offset(0) + offset(1) + offset(2)]);
  }

  void add_linear(const Place& place, Blend& blend) const {
    const Between x = between(place, 0);
    const Between y = between(place, 1);
    const Between z = between(place, 2);
    const T* first = voxels_ + x.below + y.below + z.below;
    const auto along_x = [&](const T* row) { return x.mix(row[0], row[x.step]); };
    const auto in_slice = [&](const T* slice) { return y.mix(along_x(slice), along_x(slice + y.step)); };
    if (const float value = z.mix(in_slice(first), in_slice(first + z.step)); std::isfinite(value)) {
      blend.add(value, 1);
      return;
    }
    for (unsigned corner = 0; corner < 8; ++corner) {
      const unsigned i = corner & 1U, j = corner >> 1 & 1U, k = corner >> 2;
      blend.add(first[i * x.step + j * y.step + k * z.step], x.share(i) * y.share(j) * z.share(k));
    }
  }

 private:
  /// The two voxels around a place on one axis, as offsets in memory.
  struct Between {
    std::size_t below;
    std::size_t step;
    float fraction;

    float mix(float low, float high) const { return low + fraction * (high - low); }
    float share(unsigned side) const { return side == 0 ? 1 - fraction : fraction; }
  };

  std::int64_t fixed_point(const Place& place, int axis) const {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is not negative, and lround is a slow call.
    return static_cast<std::int64_t>(std::clamp(place[axis], 0.0, last_[axis]) * one_voxel + 0.5);
  }

  Between between(const Place& place, int axis) const {
    const std::int64_t at = fixed_point(place, axis);
    const std::int64_t fraction = at & (one_voxel - 1);
    return {stride_[axis] * (at >> fraction_bits), fraction == 0 ? 0 : stride_[axis],
            static_cast<float>(fraction) / one_voxel};
  }

  const T* voxels_;
  Place last_;
  std::array<std::size_t, 3> stride_;
};

/// From a target voxel's centre to samples spread evenly over it, about one source voxel apart.
std::vector<Place> sample_offsets(const Affine& to_source) {
  std::vector<Place> offsets{{0, 0, 0}};
  for (int axis = 0; axis < 3; ++axis) {
    const Vector step = to_source.linear().col(axis);
    const double span = step.norm() + 1.0 / one_voxel;
    const int samples = span >= 1.5 ? static_cast<int>(std::min(std::round(span), most_samples_per_axis)) : 1;
    std::vector<Place> spread;
    for (int i = 0; i < samples; ++i) {
      const double along = (i + 0.5) / samples - 0.5;
      for (const Place& from : offsets) {
        spread.push_back({from[0] + along * step[0], from[1] + along * step[1], from[2] + along * step[2]});
      }
    }
    offsets = std::move(spread);
  }
  return offsets;
}

template <class T>
float average(const Sampler<T>& sampler, const Place& centre, const std::vector<Place>& offsets) {
  Blend blend;
  if (offsets.size() > 1) {
    for (const Place& offset : offsets) {
      const Place place{centre[0] + offset[0], centre[1] + offset[1], centre[2] + offset[2]};
      if (sampler.sees(place)) sampler.add_linear(place, blend);
    }
  }
  // A source thinner than the target voxel may lie between the samples.
  if (blend.weight + blend.missing == 0) sampler.add_linear(centre, blend);
  return blend.mean();
}

}  // namespace

std::vector<float> resample(const ImageView& source, const Grid& target,
                            const Affine& target_world_to_source_world, Interpolation interpolation,
                            float outside, const support::Workers& workers) {
  std::vector<float> values(target.voxels(), outside);
  if (values.empty() || source.grid.voxels() == 0) return values;
  const Affine to_source =
      voxel_to_world(source.grid).inverse() * target_world_to_source_world * voxel_to_world(target);
  const Orientation matrix = orientation_of(to_source);
  const std::vector<Place> offsets = sample_offsets(to_source);
  const std::size_t width = target.size[0];

  const auto fill_row = [&](const auto& sampler, std::size_t row) {
    const std::size_t y = row % target.size[1];
    const std::size_t z = row / target.size[1];
    Place start{};
    for (int axis = 0; axis < 3; ++axis) {
      start[axis] = matrix[axis][1] * y + matrix[axis][2] * z + matrix[axis][3];
    }
    float* out = &values[row * width];
    for (std::size_t x = 0; x < width; ++x) {
      const Place place{start[0] + matrix[0][0] * x, start[1] + matrix[1][0] * x,
                        start[2] + matrix[2][0] * x};
      if (!sampler.sees(place)) continue;
      out[x] =
          interpolation == Interpolation::nearest ? sampler.nearest(place) : average(sampler, place, offsets);
    }
  };
  const std::size_t rows_per_task = 1 + voxels_per_task / (width * offsets.size());
  workers.for_ranges(values.size() / width, rows_per_task, [&](std::size_t first, std::size_t end) {
    source.visit([&](const auto* voxels) {
      const Sampler sampler(voxels, source.grid);
      for (std::size_t row = first; row < end; ++row) fill_row(sampler, row);
    });
  });
  return values;
}

}  // namespace mixel::image
