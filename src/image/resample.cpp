#include "image/resample.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

namespace mixel::image {
namespace {

/// In the source's voxels, in fixed point.
using Place = std::array<std::int64_t, 3>;
constexpr int place_bits = 32;
constexpr std::int64_t one_voxel = std::int64_t{1} << place_bits;
/// Fixed point reaches this many voxels, with room for sums.
constexpr double furthest_place = 1 << 28;

/// Places count to a 4096th of a voxel. A voxel that coincides with one of the source, but for the rounding
/// of headers, then takes its very value: zeros stay zeros, and a neighbour's NaN stays out.
constexpr int fraction_bits = 12;
constexpr std::int64_t finest_step = one_voxel >> fraction_bits;

constexpr double most_samples_per_axis = 16;
constexpr std::size_t voxels_per_task = 1 << 13;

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

Place to_place(const Vector& voxels) {
  return {std::llround(voxels[0] * one_voxel), std::llround(voxels[1] * one_voxel),
          std::llround(voxels[2] * one_voxel)};
}

Place moved(const Place& from, const Place& by, std::int64_t times = 1) {
  return {from[0] + times * by[0], from[1] + times * by[1], from[2] + times * by[2]};
}

template <class T>
class Sampler {
 public:
  Sampler(const T* voxels, const Grid& grid)
      : voxels_(voxels),
        last_(to_place({grid.size[0] - 1.0, grid.size[1] - 1.0, grid.size[2] - 1.0})),
        stride_{1, grid.size[0], grid.size[0] * grid.size[1]} {}

  bool sees(const Place& place) const {
    constexpr std::int64_t reach = (one_voxel + finest_step) / 2;
    const auto within = [&](int axis) { return place[axis] >= -reach && place[axis] <= last_[axis] + reach; };
    return within(0) && within(1) && within(2);
  }

  float nearest(const Place& place) const {
    const auto offset = [&](int axis) {
      return stride_[axis] * ((rounded(place, axis) + one_voxel / 2) >> place_bits);
    };
    return static_cast<float>(voxels_[offset(0) + offset(1) + offset(2)]);
  }

  /// Not finite if one of the voxels is not.
  float plain_linear(const Place& place) const {
    const Between x = between(place, 0);
    const Between y = between(place, 1);
    const Between z = between(place, 2);
    const T* first = voxels_ + x.below + y.below + z.below;
    const auto along_x = [&](const T* row) { return x.mix(row[0], row[x.step]); };
    const auto in_slice = [&](const T* slice) { return y.mix(along_x(slice), along_x(slice + y.step)); };
    return z.mix(in_slice(first), in_slice(first + z.step));
  }

  void add_linear(const Place& place, Blend& blend) const {
    if (const float value = plain_linear(place); std::isfinite(value)) return blend.add(value, 1);
    const Between x = between(place, 0);
    const Between y = between(place, 1);
    const Between z = between(place, 2);
    const T* first = voxels_ + x.below + y.below + z.below;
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

  /// Rounded once the bits below the finest step are dropped.
  std::int64_t rounded(const Place& place, int axis) const {
    return std::min(std::max<std::int64_t>(place[axis], 0), last_[axis]) + finest_step / 2;
  }

  Between between(const Place& place, int axis) const {
    const std::int64_t at = rounded(place, axis);
    const auto steps = static_cast<int>(static_cast<std::uint32_t>(at) >> (place_bits - fraction_bits));
    return {stride_[axis] * (at >> place_bits), steps == 0 ? 0 : stride_[axis],
            steps * (1.0F / (1 << fraction_bits))};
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
    const double span = step.norm() + 1.0 / (1 << fraction_bits);
    const int samples = span >= 1.5 ? static_cast<int>(std::min(std::round(span), most_samples_per_axis)) : 1;
    std::vector<Place> spread;
    for (int i = 0; i < samples; ++i) {
      const Place along = to_place(((i + 0.5) / samples - 0.5) * step);
      for (const Place& from : offsets) spread.push_back(moved(from, along));
    }
    offsets = std::move(spread);
  }
  return offsets;
}

template <class T>
float average(const Sampler<T>& sampler, const Place& centre, const std::vector<Place>& offsets) {
  Blend blend;
  for (const Place& offset : offsets) {
    if (const Place place = moved(centre, offset); sampler.sees(place)) sampler.add_linear(place, blend);
  }
  // A source thinner than the target voxel may lie between the samples.
  if (blend.weight + blend.missing == 0) sampler.add_linear(centre, blend);
  return blend.mean();
}

/// The sampler is a copy, which the writes to the row cannot alias.
template <class T>
void fill_row(const Sampler<T> sampler, Place place, const Place step, Interpolation interpolation,
              const std::vector<Place>& offsets, std::span<float> row) {
  const bool averaging = offsets.size() > 1;
  for (float& out : row) {
    if (sampler.sees(place)) {
      if (interpolation == Interpolation::nearest) {
        out = sampler.nearest(place);
      } else {
        const float value = averaging ? NAN : sampler.plain_linear(place);
        out = std::isfinite(value) ? value : average(sampler, place, offsets);
      }
    }
    place = moved(place, step);
  }
}

}  // namespace

std::vector<float> resample(const ImageView& source, const Grid& target,
                            const Affine& target_world_to_source_world, Interpolation interpolation,
                            float outside, const support::Workers& workers) {
  std::vector<float> values(target.voxels(), outside);
  const Affine to_source =
      voxel_to_world(source.grid).inverse() * target_world_to_source_world * voxel_to_world(target);
  const bool in_reach = to_source.matrix().cwiseAbs().sum() * std::ranges::max(target.size) < furthest_place;
  if (values.empty() || source.grid.voxels() == 0 || !in_reach) return values;

  const std::vector<Place> offsets = sample_offsets(to_source);
  const auto column = [&](int index) { return to_place(to_source.affine().col(index)); };
  const std::array steps{column(0), column(1), column(2)};
  const Place origin = column(3);
  const std::size_t width = target.size[0];
  const std::size_t rows_per_task = 1 + voxels_per_task / (width * offsets.size());
  workers.for_ranges(values.size() / width, rows_per_task, [&](std::size_t first, std::size_t end) {
    source.visit([&](const auto* voxels) {
      const Sampler sampler(voxels, source.grid);
      for (std::size_t row = first; row < end; ++row) {
        const Place start =
            moved(moved(origin, steps[1], row % target.size[1]), steps[2], row / target.size[1]);
        fill_row(sampler, start, steps[0], interpolation, offsets,
                 std::span(values).subspan(row * width, width));
      }
    });
  });
  return values;
}

}  // namespace mixel::image
