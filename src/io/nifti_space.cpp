#include "io/nifti_space.hpp"

#include <nifti2_io.h>

#include <algorithm>
#include <cmath>

#include "image/affine.hpp"
#include "io/text.hpp"

namespace mixel::io {
namespace {

using Spacing = std::array<double, 3>;

double mm_per_unit(int units) {
  if (XYZT_TO_SPACE(units) == NIFTI_UNITS_METER) return 1000;
  return XYZT_TO_SPACE(units) == NIFTI_UNITS_MICRON ? 0.001 : 1;
}

bool is_length(double value) { return std::abs(value) > 1e-30 && std::abs(value) < 1e30; }

/// In the file's units. As in other readers, a sign is dropped and a missing size is 1 mm.
Spacing stored_spacing(const NiftiSpace& space) {
  Spacing spacing{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double value = space.pixdim[axis + 1];
    spacing[axis] = is_length(value) ? std::abs(value) : 1 / mm_per_unit(space.units);
  }
  return spacing;
}

Spacing stored_spacing_mm(const NiftiSpace& space) {
  Spacing spacing = stored_spacing(space);
  for (double& step : spacing) step *= mm_per_unit(space.units);
  return spacing;
}

std::optional<Affine> usable_in_mm(Affine affine, int units) {
  for (auto& row : affine) {
    for (double& value : row) value *= mm_per_unit(units);
  }
  return image::is_usable(image::affine_of(affine)) ? std::optional(affine) : std::nullopt;
}

bool same_spacing(const Spacing& a, const Spacing& b) {
  return std::ranges::equal(a, b, [](double x, double y) { return std::abs(x - y) <= 0.01 * y; });
}

Spacing voxel_size_mm(const NiftiSpace& space, const Size& size, std::vector<std::string>& warnings) {
  const Spacing stated = stored_spacing_mm(space);
  bool complete = true;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    complete = complete && (is_length(space.pixdim[axis + 1]) || size[axis] == 1);
  }
  const auto sform = space.sform();
  if (!sform) {
    if (!complete) warnings.push_back(text("the header lacks a voxel size; ", by(stated), " mm is assumed"));
    return stated;
  }
  const Spacing implied = image::spacing_of(image::affine_of(*sform));
  if (!complete) return implied;
  if (same_spacing(stated, implied)) return stated;
  // An sform that leads to another space may stretch the head; pixdim then still holds the true size.
  const bool stretched = space.qform_code > 0 || space.sform_code > NIFTI_XFORM_ALIGNED_ANAT;
  warnings.push_back(text("the voxel size is ", by(stated), " mm by pixdim but ", by(implied),
                          " mm by the sform; volumes follow ", stretched ? "pixdim" : "the sform"));
  return stretched ? stated : implied;
}

}  // namespace

NiftiSpace NiftiSpace::of(const Geometry& geometry) {
  if (geometry.stored_) return *geometry.stored_;
  NiftiSpace space;
  space.units = NIFTI_UNITS_MM;
  space.sform_code = NIFTI_XFORM_SCANNER_ANAT;
  space.srow = geometry.affine();
  std::ranges::copy(geometry.grid().spacing_mm, space.pixdim.begin() + 1);
  if (image::squareness(image::affine_of(space.srow)) > 1 - 1e-6) {  // A qform cannot shear.
    nifti_dmat44 matrix{};
    for (std::size_t row = 0; row < 3; ++row) std::ranges::copy(space.srow[row], matrix.m[row]);
    auto& [b, c, d] = space.quaternion;
    auto& [x, y, z] = space.offset;
    nifti_dmat44_to_quatern(matrix, &b, &c, &d, &x, &y, &z, nullptr, nullptr, nullptr, space.pixdim.data());
    space.qform_code = NIFTI_XFORM_SCANNER_ANAT;
  }
  return space;
}

Geometry NiftiSpace::in_mni_space(const Geometry& geometry) {
  NiftiSpace space = of(geometry);
  space.sform_code = NIFTI_XFORM_MNI_152;
  if (space.qform_code > 0) space.qform_code = NIFTI_XFORM_MNI_152;
  Geometry result = geometry;
  result.stored_ = std::make_shared<NiftiSpace>(space);
  return result;
}

std::optional<Affine> NiftiSpace::sform() const {
  return sform_code > 0 ? usable_in_mm(srow, units) : std::nullopt;
}

std::optional<Affine> NiftiSpace::qform() const {
  if (qform_code <= 0) return std::nullopt;
  const Spacing step = stored_spacing(*this);
  const nifti_dmat44 matrix =
      nifti_quatern_to_dmat44(quaternion[0], quaternion[1], quaternion[2], offset[0], offset[1], offset[2],
                              step[0], step[1], step[2], pixdim[0]);
  Affine affine{};
  for (std::size_t row = 0; row < 3; ++row) std::ranges::copy(matrix.m[row], affine[row].begin());
  return usable_in_mm(affine, units);
}

std::optional<Affine> NiftiSpace::as_itk_reads() const {
  // ITK takes the sform only if it has no shear, and is either the scanner's or the only transform.
  const auto stated = sform();
  if (!stated || (qform_code > 0 && sform_code != NIFTI_XFORM_SCANNER_ANAT)) return qform();
  image::Affine placed = image::affine_of(*stated);
  const Eigen::Matrix3d directions = placed.linear().colwise().normalized();
  constexpr double most_shear = 1e-4;
  if (!(directions * directions.transpose()).isIdentity(most_shear)) return qform();
  // Even then, its voxel size is pixdim's.
  placed.linear() = directions * image::Vector(stored_spacing_mm(*this).data()).asDiagonal();
  return image::orientation_of(placed);
}

Affine NiftiSpace::unoriented(const std::array<double, 3>& origin) const {
  const Spacing step = stored_spacing_mm(*this);
  return {{{-step[0], 0, 0, step[0] * origin[0]},
           {0, step[1], 0, -step[1] * origin[1]},
           {0, 0, step[2], -step[2] * origin[2]}}};
}

Geometry NiftiSpace::geometry(const Size& size, std::vector<std::string>& warnings) const {
  const auto placed = sform() ? sform() : qform();
  if (!placed || assumed) {
    warnings.emplace_back("the file states no orientation, so left and right may be swapped in pictures");
  } else if (sform_code > 0 && !sform()) {
    warnings.emplace_back("the sform is damaged; the qform is used");
  }
  Geometry result;
  result.grid_ = {size, voxel_size_mm(*this, size, warnings)};
  result.affine_ =
      placed.value_or(unoriented({(size[0] - 1) / 2.0, (size[1] - 1) / 2.0, (size[2] - 1) / 2.0}));
  if (!assumed) result.grid_.orientation = placed;
  result.stored_ = std::make_shared<NiftiSpace>(*this);
  const auto [finest, coarsest] = std::ranges::minmax(result.grid_.spacing_mm);
  if (coarsest < 0.01 || finest > 20) {
    warnings.push_back(text("voxels of ", by(result.grid_.spacing_mm),
                            " mm are implausible; if the header's units are wrong, so are the volumes"));
  }
  return result;
}

}  // namespace mixel::io
