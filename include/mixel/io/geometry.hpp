#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>

#include "mixel/export.hpp"
#include "mixel/image.hpp"

namespace mixel::io {

using Affine = Orientation;

struct DicomOrigin;
struct NiftiSpace;

/// Where a volume's voxels lie. One that came from a NIfTI file is written to outputs exactly as it was read.
class MIXEL_API Geometry {
 public:
  Geometry() = default;
  /// Without an orientation, its axes run along R, A and S, with the first voxel at the origin.
  explicit Geometry(const Grid& grid);
  /// The spacing follows from the affine's columns. Throws InputError if they span no volume.
  Geometry(const std::array<std::size_t, 3>& size, const Affine& affine);

  /// Its orientation is affine(), unless the file states none.
  const Grid& grid() const { return grid_; }
  /// For a file without an orientation, the one that is assumed.
  const Affine& affine() const { return affine_; }

  /// Whether it was read from DICOM, and so knows the images that a Segmentation refers to.
  bool is_from_dicom() const { return dicom_ != nullptr; }

  /// For people: "181x217x181 voxels of 1x1x1 mm, axes RAS, first voxel at (-90, -125, -71)".
  std::string describe() const;

 private:
  friend struct DicomOrigin;
  friend struct NiftiSpace;

  Grid grid_;
  Affine affine_{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
  std::shared_ptr<const NiftiSpace> stored_;
  std::shared_ptr<const DicomOrigin> dicom_;
};

}  // namespace mixel::io
