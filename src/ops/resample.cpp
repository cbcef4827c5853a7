#include "ops/resample.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "../../cl_kernels/ops/parameters.h"
#include "image/trilinear.hpp"
#include "image/volume.hpp"

namespace mixel::ops {
namespace {

using Int2 = std::array<std::int32_t, 2>;
using Int4 = std::array<std::int32_t, 4>;
using Float4 = std::array<float, 4>;

int stored_as(ScalarType type) {
  using enum ScalarType;
  return type == uint8    ? STORED_UINT8
         : type == uint16 ? STORED_UINT16
         : type == int16  ? STORED_INT16
                          : STORED_FLOAT32;
}

image::Affine voxel_map(const Grid& target, const Grid& source) {
  return image::voxel_to_world(source).inverse() * image::voxel_to_world(target);
}

}  // namespace

bool is_device_type(ScalarType type) {
  return stored_as(type) != STORED_FLOAT32 || type == ScalarType::float32;
}

std::vector<float> resample_plainly(const ImageView& source, const Grid& target, const Scaling& scaling) {
  const image::Trilinear between(source.grid);
  const Eigen::Array3d size(double(source.grid.size[0]), double(source.grid.size[1]),
                            double(source.grid.size[2]));
  std::vector<float> values(target.voxels());
  source.visit([&](const auto* voxels) {
    const Grid in_source = image::grid_of(target.size, voxel_map(target, source.grid));
    image::for_each_voxel(in_source, [&](std::size_t i, const image::Vector& place) {
      double value = 0;
      between.around(image::point_of(place), [&](int index, double weight) {
        value += weight * (std::isfinite(double(voxels[index])) ? double(voxels[index]) : scaling.missing);
      });
      if ((place.array() < -0.5).any() || (place.array() > size - 0.5).any()) value = scaling.missing;
      values[i] =
          float(std::clamp<double>((value - scaling.offset) * scaling.gain, scaling.low, scaling.high));
    });
  });
  return values;
}

device::ProgramSource resample_source(std::size_t group_size) {
  return {.files = {"vectors.cl", "ops/parameters.h", "ops/resample.cl"},
          .defines = {{"GROUP", std::to_string(group_size)}, {"LANES", group_size == 1 ? "8" : "1"}}};
}

Resampler::Resampler(device::Session& session, std::size_t group_size)
    : group_size_(group_size), kernel_(session.build(resample_source(group_size)).kernel("resample")) {
  const device::Buffer any = session.allocate(sizeof(float));
  device::Scheduler scheduler(session);
  scheduler.warm_up(
      kernel_.bind(Float4{}, Float4{}, Float4{}, Int4{}, Int4{}, Int2{}, Float4{}, 0.0F, any, any),
      group_size_);
  scheduler.finish();
}

compute::DeviceImage Resampler::resample(const ImageView& source, const Grid& target, const Scaling& scaling,
                                         std::size_t first_plane, std::size_t planes,
                                         const compute::Queue& queue) {
  const image::Affine to_world =
      image::voxel_to_world(target) * Eigen::Translation3d(0, 0, double(first_plane));
  compute::DeviceImage resampled =
      compute::allocate({image::grid_of({target.size[0], target.size[1], planes}, to_world)}, queue);
  const Int4 size{int(source.grid.size[0]), int(source.grid.size[1]), int(source.grid.size[2]),
                  stored_as(source.type)};
  const Int4 extent{int(target.size[0]), int(target.size[1]), int(first_plane), int(resampled.grid.voxels())};
  const auto row = [to_source = voxel_map(target, source.grid)](int a) {
    return Float4{float(to_source(a, 0)), float(to_source(a, 1)), float(to_source(a, 2)),
                  float(to_source(a, 3))};
  };
  // Slabs overlap by a plane, since a place lies between two.
  const std::size_t plane_bytes = compute::DeviceImage{source.grid, source.type}.plane_bytes();
  const std::size_t step = std::max<std::size_t>(queue.arena.largest_buffer() / plane_bytes, 2) - 1;
  for (std::size_t first = 0; first + 1 < source.grid.size[2]; first += step) {
    ImageView slab = source;
    slab.data = static_cast<const std::byte*>(source.data) + first * plane_bytes;
    slab.grid.size[2] = std::min(step + 1, source.grid.size[2] - first);
    const compute::DeviceImage voxels = compute::upload(slab, queue);
    constexpr double bytes = 8;
    constexpr double flops = 45;
    kernel_.bind(row(0), row(1), row(2), size, extent, Int2{int(first), int(first + slab.grid.size[2] - 1)},
                 Float4{scaling.offset, scaling.gain, scaling.low, scaling.high}, scaling.missing,
                 *voxels.buffer, *resampled.buffer);
    queue.scheduler.run(kernel_,
                        {.end_block = std::uint32_t(extent[3] + VOXELS_PER_BLOCK - 1) / VOXELS_PER_BLOCK,
                         .group_size = group_size_,
                         .bytes_per_block = bytes * VOXELS_PER_BLOCK,
                         .flops_per_block = flops * VOXELS_PER_BLOCK});
  }
  return resampled;
}

}  // namespace mixel::ops
