#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "ops/pack.hpp"
#include "stages/kernels.hpp"

namespace mixel {

namespace shared {
#include "../../../cl_kernels/cortex/parameters.h"
}

namespace stages {

/// The box of a layout, on which the cortex's images lie. They are 0 outside the mask.
struct CortexBox {
  using Voxel = Eigen::Array3i;

  explicit CortexBox(const ops::Strips& of_mask) : strips(of_mask), grid(box_of(*of_mask.layout)) {
    for (int a = 0; a < 3; ++a) {
      spacing[a] = static_cast<int>(std::lround(std::min(grid.spacing_mm[a], coarsest_mm) * UNITS_PER_MM));
      steps[a] = std::max(1, static_cast<int>(std::lround(1 / grid.spacing_mm[a])));
    }
  }

  static compute::Int4 four(const Voxel& three, int last = 0) { return {three[0], three[1], three[2], last}; }

  /// The planes that a kernel touches if it reads so far from a voxel, and one more.
  compute::Reach planes_within(double mm) const {
    return strips.box_planes(static_cast<std::size_t>(std::ceil(mm * UNITS_PER_MM / spacing[2])) + steps[2] +
                             1);
  }

  /// Launches a kernel whose arguments begin with STRIP_ARGUMENTS. The costs are those of a voxel.
  template <class... Arguments>
  void run(Queue& queue, std::string_view name, double bytes, double flops, const compute::Reach& planes,
           const Arguments&... arguments) const {
    queue.run(cortex_program(), name, strips.blocks(bytes, flops), compute::size_of(grid, strips.count()),
              strips.reach, reads(strips.table, strips.reach), planes, arguments...);
  }

  // The rest serves the references.

  /// Calls `visit(index in a packed image of one map, voxel)` for each voxel of the mask.
  template <class Visit>
  void for_each_voxel(const Visit& visit) const {
    for (std::size_t s = 0; const model::Strip& strip : strips.layout->strips) {
      for (int lane = 0; lane < STRIP; ++lane) {
        if (strip.has(lane)) visit(s * STRIP + lane, Voxel(strip.x + lane, strip.y, strip.z));
      }
      ++s;
    }
  }

  std::size_t index_of(const Voxel& voxel) const {
    return (voxel[2] * grid.size[1] + voxel[1]) * grid.size[0] + voxel[0];
  }

  /// It gives zeros beyond the box.
  template <class T>
  T read(const DeviceImage& image, const Voxel& voxel) const {
    const Voxel size(int(grid.size[0]), int(grid.size[1]), int(grid.size[2]));
    return (voxel >= 0).all() && (voxel < size).all() ? image.values<T>()[index_of(voxel)] : T{};
  }

  static Voxel face_way(int k) {
    return Voxel(int(k / 2 == 0), int(k / 2 == 1), int(k / 2 == 2)) * (k % 2 * 2 - 1);
  }
  static Voxel cube_way(int k) { return {k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1}; }

  /// Thicker slices count as this thick, so that squared distances fit 32 bits.
  static constexpr double coarsest_mm = 6;

  const ops::Strips& strips;
  Grid grid;
  /// A voxel's sides in UNITS_PER_MM, and the voxels in 1 mm, which are at least 1.
  Voxel spacing;
  Voxel steps;
};

}  // namespace stages
}  // namespace mixel
