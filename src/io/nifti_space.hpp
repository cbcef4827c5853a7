#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "io/voxels.hpp"
#include "mixel/io/geometry.hpp"

namespace mixel::io {

/// The fields of a NIfTI header that place it in the world, as stored. It holds no text.
struct NiftiSpace {
  std::array<double, 8> pixdim{1, 1, 1, 1, 1, 1, 1, 1};
  int units = 0;
  int qform_code = 0;
  std::array<double, 3> quaternion{};
  std::array<double, 3> offset{};
  int sform_code = 0;
  Affine srow{};
  /// Whether the transforms are a convention's, for a file that states no orientation.
  bool assumed = false;

  /// What outputs store: the fields that the geometry was read from, else ones that say the same as it.
  static NiftiSpace of(const Geometry& geometry);
  /// The same place, with the codes that say that its world is the MNI's.
  static Geometry in_mni_space(const Geometry& geometry);

  /// In mm; nothing if unset or unusable.
  std::optional<Affine> sform() const;
  std::optional<Affine> qform() const;
  /// Where ITK 5 and ANTs place the voxels; nothing if the file has no transform that they accept.
  std::optional<Affine> as_itk_reads() const;
  /// For a file with neither: radiological order, with the world's origin at this voxel.
  Affine unoriented(const std::array<double, 3>& origin) const;

  /// Whether NIfTI-1's single precision holds every field exactly.
  bool fits_nifti1 = true;

  Geometry geometry(const Size& size, std::vector<std::string>& warnings) const;
};

}  // namespace mixel::io
