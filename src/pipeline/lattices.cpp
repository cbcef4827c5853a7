#include "pipeline/lattices.hpp"

#include <algorithm>

#include "image/resample.hpp"
#include "registration/displacement.hpp"

namespace mixel::pipeline {
namespace {

bool is_much_finer(const image::Volume& map, const Grid& lattice) {
  return lattice.spacing_mm[0] > 1.6 * std::ranges::min(map.grid.spacing_mm);
}

image::Volume averaged_into(const Grid& lattice, const image::Volume& map, const image::Affine& to_map,
                            const support::Workers& workers) {
  const bool shrinks = is_much_finer(map, lattice);
  const image::Volume shrunk = shrinks ? shrunk_for(lattice, map, workers) : image::Volume{};
  return {lattice, image::resample((shrinks ? shrunk : map).view(), lattice, to_map,
                                   image::Interpolation::linear, 0, workers)};
}

}  // namespace

Grid brain_lattice(double cell_mm) { return registration::lattice({-78, -114, -72}, {78, 84, 90}, cell_mm); }

Grid deep_lattice() { return registration::lattice({-43.5, -57, -61.5}, {43.5, 33, 33}, 1.5); }

image::Volume shrunk_for(const Grid& lattice, const image::Volume& map, const support::Workers& workers) {
  return is_much_finer(map, lattice) ? image::shrink(map.view(), 0.8 * lattice.spacing_mm[0], workers) : map;
}

image::Volume atlas_on(const Grid& lattice, const image::Volume& map, const support::Workers& workers) {
  return averaged_into(lattice, map, image::Affine::Identity(), workers);
}

image::Volume subject_on(const Grid& lattice, const image::Volume& map, const Grid& field_of_view,
                         const image::Affine& atlas_to_subject, const support::Workers& workers) {
  constexpr double lowest_mm = -75;
  image::Volume fixed = averaged_into(lattice, map, atlas_to_subject, workers);
  const image::Affine to_voxel = image::voxel_to_world(field_of_view).inverse() * atlas_to_subject;
  const Eigen::Array3d size(double(field_of_view.size[0]), double(field_of_view.size[1]),
                            double(field_of_view.size[2]));
  workers.for_each(lattice.size[2], [&](std::size_t z) {
    image::for_each_in_plane(lattice, z, [&](std::size_t i, const image::Vector& place) {
      const Eigen::Array3d voxel = (to_voxel * place).array() + 0.5;
      if (place.z() < lowest_mm || (voxel < 0).any() || (voxel > size).any())
        fixed.values[i] = image::unknown;
    });
  });
  return fixed;
}

}  // namespace mixel::pipeline
