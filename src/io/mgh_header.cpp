#include "io/mgh_header.hpp"

#include <nifti2_io.h>

#include <bit>

#include "image/affine.hpp"
#include "io/text.hpp"
#include "mixel/error.hpp"

namespace mixel::io {
namespace {

constexpr bool mgh_is_swapped = std::endian::native == std::endian::little;
constexpr std::uint64_t mgh_voxel_offset = 284;
/// The bits above these may hold an intent, which says that the voxels are labels, for example.
constexpr std::int32_t mgh_version_bits = 0xFF;

template <class T, std::size_t Count = 1>
std::array<T, Count> read_big_endian(InputStream& stream) {
  std::array<T, Count> values{};
  stream.read(std::as_writable_bytes(std::span(values)));
  if (mgh_is_swapped) nifti_swap_Nbytes(Count, sizeof(T), values.data());
  return values;
}

int datatype_of_mgh(std::int32_t type) {
  switch (type) {
    case 0:
      return DT_UINT8;
    case 1:
      return DT_INT32;
    case 3:
      return DT_FLOAT32;
    case 4:
      return DT_INT16;
    case 10:
      return DT_UINT16;
    default:
      throw InputError("unsupported_voxels", text("its voxels are of MGH type ", type, ". Save it as float"));
  }
}

/// The header gives the axes' directions and the place of the voxel at half the size.
NiftiSpace read_mgh_space(InputStream& stream, const Size& size) {
  const auto spacing = read_big_endian<float, 3>(stream);
  const auto directions = read_big_endian<float, 9>(stream);
  const auto centre = read_big_endian<float, 3>(stream);
  image::Affine affine = image::Affine::Identity();
  affine.linear() = Eigen::Matrix3f(directions.data()).cast<double>() *
                    Eigen::Vector3f(spacing.data()).cast<double>().asDiagonal();
  const image::Vector middle(size[0] / 2.0, size[1] / 2.0, size[2] / 2.0);
  affine.translation() = Eigen::Vector3f(centre.data()).cast<double>() - affine.linear() * middle;
  return NiftiSpace::of(Geometry(size, image::orientation_of(affine)));
}

}  // namespace

NiftiHeader read_mgh_header(InputStream& stream) {
  const auto [version, width, height, depth, frames, type, freedom] =
      read_big_endian<std::int32_t, 7>(stream);
  if ((version & mgh_version_bits) != 1) {
    throw InputError("damaged_file",
                     "it does not begin with an MGH header. Check that it was copied or downloaded in full");
  }
  NiftiHeader header{.size = checked_size(std::array<std::int64_t, 4>{width, height, depth, frames}),
                     .datatype = datatype_of_mgh(type),
                     .swapped = mgh_is_swapped,
                     .voxel_offset = mgh_voxel_offset};
  if (const bool placed = read_big_endian<std::int16_t>(stream)[0] > 0; placed) {
    header.space = read_mgh_space(stream, header.size);
  } else {
    header.space.pixdim = {1};
    header.space.units = NIFTI_UNITS_MM;
  }
  return header;
}

}  // namespace mixel::io
