#include "ops/resample.hpp"

#include <algorithm>
#include <cmath>

#include "image/trilinear.hpp"
#include "ops/rows.hpp"

namespace mixel::ops {
namespace {

using image::Affine;
using image::Vector;

Vector size_as_vector(const Grid& grid) { return image::point_of(grid.size).head<3>().cast<double>(); }

void resample_plainly(const ImageView& source, const Affine& to_source, const Affine& to_view,
                      const Sampling& sampling, const DeviceImage& target) {
  const image::Trilinear between(source.grid);
  const Eigen::Array3d end = size_as_vector(source.grid).array() - 0.5;
  const std::span<float> values = target.values<float>();
  source.visit([&](const auto* voxels) {
    image::for_each_voxel(Grid{target.grid.size}, [&](std::size_t i, const Vector& voxel) {
      const Eigen::Array3d place = to_source * voxel;
      const Eigen::Array3d share = to_view * voxel;
      double value = 0;
      between.around(image::point_of(sampling.nearest ? place.round().eval() : place), [&](int index,
                                                                                           double weight) {
        value += weight * (std::isfinite(double(voxels[index])) ? double(voxels[index]) : sampling.missing);
      });
      if ((place < -0.5).any() || (place > end).any()) value = sampling.outside;
      value = std::clamp<double>((value - sampling.offset) * sampling.gain, sampling.low, sampling.high);
      values[i] = (share >= 0).all() && (share <= 1).all() ? static_cast<float>(value) : image::unknown;
    });
  });
}

}  // namespace

DeviceImage resample(Queue& queue, const DeviceImage& source, const Grid& target, const Sampling& sampling) {
  const Affine to_world = sampling.to_source * image::voxel_to_world(target);
  Affine to_source = image::voxel_to_world(source.grid).inverse() * to_world;
  Affine to_view = Eigen::Translation3d(0.5, 0.5, 0.5) * Eigen::Scaling(0.0);
  if (sampling.known) {
    to_view = Eigen::Scaling(Vector(size_as_vector(*sampling.known).cwiseInverse())) *
              Eigen::Translation3d(0.5, 0.5, 0.5) * image::voxel_to_world(*sampling.known).inverse() *
              to_world;
  }
  DeviceImage resampled(target);
  if (queue.is_reference()) {
    resample_plainly(source.view(), to_source, to_view, sampling, resampled);
    return resampled;
  }

  // The kernel reads pairs along x. An image that is one voxel wide has the same bytes with that axis last.
  DeviceImage scan = source;
  for (int turn = 0; turn < 2 && scan.grid.size[0] == 1; ++turn) {
    std::ranges::rotate(scan.grid.size, scan.grid.size.begin() + 1);
    to_source.matrix().row(0).swap(to_source.matrix().row(1));
    to_source.matrix().row(1).swap(to_source.matrix().row(2));
  }
  const std::size_t rows = target.size[1] * target.size[2];
  const compute::Reach planes = planes_of_rows(target);
  for (const compute::Range slab : queue.slabs_of(scan)) {
    const compute::Reach of_slab = [slab](compute::Range /*blocks*/) { return slab; };
    queue.run(program(), "resample", blocks_of_rows(target, 4 + voxel_bytes(scan), 45),
              compute::rows_of(to_source, {sampling.offset, sampling.gain, sampling.low, sampling.high}),
              compute::rows_of(to_view, {sampling.missing, sampling.outside, sampling.nearest ? 1.0F : 0.0F}),
              stored_size(scan), compute::Int4{int(target.size[0]), int(target.size[1]), int(rows)},
              compute::Int4{int(slab.first), std::max(int(slab.end) - 1, 1)}, of_slab, reads(scan, of_slab),
              planes, writes(resampled, planes));
  }
  return resampled;
}

}  // namespace mixel::ops
