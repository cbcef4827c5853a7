#include "report/transforms.hpp"

#include <cmath>
#include <vector>

#include "image/affine.hpp"
#include "io/nifti_space.hpp"

namespace mixel::report {
namespace {

using VectorField = std::array<VoxelMap, 3>;
using VoxelTerms = Eigen::Matrix<double, 3, 4>;

/// Further bits of a displacement would be noise, which no compression removes.
constexpr double steps_per_mm = 256;
/// Two placements of a scan are the same if their matrices differ by less than this share.
constexpr double same_placement = 1e-6;

/// From the world in which mixel placed the scan to the one in which ITK places it.
image::Affine to_itk_world(const io::Geometry& scan) {
  return image::affine_of(io::NiftiSpace::of(scan).as_itk_reads().value_or(scan.affine())) *
         image::affine_of(scan.affine()).inverse();
}

/// Gives each voxel the vector `turn * vector + terms * (x, y, z, 1)`, where x, y and z are its indices.
VectorField recombined(const VectorField& field, const Grid& grid, const Eigen::Matrix3d& turn,
                       const VoxelTerms& terms) {
  VectorField result;
  for (int axis = 0; axis < 3; ++axis) {
    const auto read = [=, size = grid.size](std::size_t first, std::size_t count, float* out) {
      Eigen::MatrixX3f vectors = Eigen::MatrixX3f::Zero(Eigen::Index(count), 3);
      for (int from = 0; from < 3; ++from) {
        if (turn(axis, from) != 0) field.at(from).read(first, count, vectors.col(from).data());
      }
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t row = (first + i) / size[0];
        const std::size_t plane = row / size[1];
        const Eigen::Vector4d voxel(double((first + i) % size[0]), double(row % size[1]), double(plane), 1);
        const double mm =
            turn.row(axis).dot(vectors.row(Eigen::Index(i)).cast<double>()) + terms.row(axis).dot(voxel);
        out[i] = static_cast<float>(std::rint(mm * steps_per_mm) / steps_per_mm);
      }
    };
    result.at(axis) = {grid.voxels(), read};
  }
  return result;
}

}  // namespace

io::Geometry geometry_of(const StandardSpace& space) {
  return io::NiftiSpace::in_mni_space({space.grid.size, space.grid.orientation.value()});
}

VectorField field_to_scan(const StandardSpace& space, const io::Geometry& scan) {
  const image::Affine to_itk = to_itk_world(scan);
  if (to_itk.matrix().isIdentity(same_placement)) return space.to_subject;
  // A displacement starts at the same place in the atlas as before, and its end moves with the scan.
  const image::Affine start = image::voxel_to_world(space.grid);
  return recombined(space.to_subject, space.grid, to_itk.linear(),
                    (to_itk * start).affine() - start.affine());
}

VectorField field_to_atlas(const StandardSpace& space, const io::Geometry& scan) {
  const image::Affine to_itk = to_itk_world(scan);
  if (to_itk.matrix().isIdentity(same_placement)) return space.to_atlas;
  // A displacement ends at the same place in the atlas as before, and its start moves with the scan.
  const image::Affine start = image::affine_of(scan.affine());
  return recombined(space.to_atlas, scan.grid(), Eigen::Matrix3d::Identity(),
                    start.affine() - (to_itk * start).affine());
}

}  // namespace mixel::report
