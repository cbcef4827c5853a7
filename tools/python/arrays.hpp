#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <string>
#include <vector>

#include "mixel/io/volume.hpp"
#include "mixel/voxel_map.hpp"

// NumPy's arrays and mixel's volumes. In Fortran order the first axis runs fastest, as it does in a Grid.
namespace mixel::python {

namespace nb = nanobind;

using GivenArray = nb::ndarray<nb::ro, nb::ndim<3>, nb::f_contig, nb::device::cpu>;

/// Shares the array's memory, and keeps it alive.
io::Volume volume_of(const GivenArray& array, io::Geometry geometry, std::vector<std::string> warnings);

template <class T>
nb::object array_of(std::vector<T> voxels, const Grid& grid) {
  if (voxels.size() != grid.voxels()) return nb::none();
  auto* owned = new std::vector<T>(std::move(voxels));
  const nb::capsule owner(owned, [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  return nb::ndarray<nb::numpy, T, nb::f_contig>(owned->data(), 3, grid.size.data(), owner).cast();
}

/// Both give None for an image that was not kept.
nb::object array_of(const VoxelMap& map, const Grid& grid);

}  // namespace mixel::python
