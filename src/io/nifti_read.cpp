#include "io/nifti_read.hpp"

#include <nifti2_io.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <vector>

#include "io/input_stream.hpp"
#include "io/mgh_header.hpp"
#include "io/nifti_header.hpp"
#include "io/text.hpp"
#include "support/wide_vectors.hpp"

namespace mixel::io {
namespace {

template <class Stored>
void read_values(InputStream& stream, std::span<Stored> values, bool swapped) {
  stream.read(std::as_writable_bytes(values));
  if (swapped && sizeof(Stored) > 1) nifti_swap_Nbytes(values.size(), sizeof(Stored), values.data());
}

/// Results nearer to 0 than `rounding` become 0.
template <class Stored, class Real>
MIXEL_WIDE_VECTORS void scale_values(const std::vector<Stored>& stored, double slope, double intercept,
                                     double rounding, Real* __restrict out) {
  for (std::size_t i = 0; i < stored.size(); ++i) {
    const double value = static_cast<double>(stored[i]) * slope + intercept;
    out[i] = static_cast<Real>(std::abs(value) < rounding ? 0 : value);
  }
}

template <class Stored, class Real>
void read_scaled(InputStream& stream, const NiftiHeader& header, std::span<Real> out) {
  const double slope = header.slope;
  const double intercept = header.intercept;
  // Slope and intercept are rounded to single precision, which would turn a background of 0 into a tiny
  // number and so put it in the mask.
  const double rounding =
      std::is_integral_v<Stored>
          ? std::min(2 * std::numeric_limits<float>::epsilon() * std::abs(intercept), std::abs(slope) / 4)
          : 0;
  std::vector<Stored> part(std::min<std::size_t>(out.size(), 64 << 10));
  for (; !out.empty(); out = out.subspan(part.size())) {
    part.resize(std::min(part.size(), out.size()));
    read_values(stream, std::span(part), header.swapped);
    scale_values(part, slope, intercept, rounding, out.data());
  }
}

template <class Stored>
Volume load_as(InputStream& stream, NiftiHeader& header) {
  // ScalarType has no 64-bit integers.
  using Real = std::conditional_t<sizeof(Stored) == 8, double, float>;
  using Kept = std::conditional_t<sizeof(Stored) == 8, double, Stored>;
  const bool as_stored = std::is_same_v<Kept, Stored> && header.slope == 1 && header.intercept == 0;
  const ScalarType type = as_stored ? scalar_type_of<Kept>() : scalar_type_of<Real>();

  const Geometry geometry = header.space.geometry(header.size, header.warnings);
  const std::size_t count = geometry.grid().voxels();
  stream.require(header.voxel_offset + count * sizeof(Stored));
  stream.skip_to(header.voxel_offset);
  const auto voxels = allocate_voxels(count, type);
  if (as_stored) {
    read_values(stream, std::span(reinterpret_cast<Kept*>(voxels.get()), count), header.swapped);
  } else {
    read_scaled<Stored>(stream, header, std::span(reinterpret_cast<Real*>(voxels.get()), count));
  }
  stream.finish();
  return {voxels, type, geometry, header.warnings};
}

using Loader = Volume (*)(InputStream&, NiftiHeader&);

Loader loader_for(int datatype) {
  switch (datatype) {
    case DT_UINT8:
      return load_as<std::uint8_t>;
    case DT_INT8:
      return load_as<std::int8_t>;
    case DT_UINT16:
      return load_as<std::uint16_t>;
    case DT_INT16:
      return load_as<std::int16_t>;
    case DT_UINT32:
      return load_as<std::uint32_t>;
    case DT_INT32:
      return load_as<std::int32_t>;
    case DT_UINT64:
      return load_as<std::uint64_t>;
    case DT_INT64:
      return load_as<std::int64_t>;
    case DT_FLOAT32:
      return load_as<float>;
    case DT_FLOAT64:
      return load_as<double>;
    case DT_RGB24:
    case DT_RGBA32:
      throw InputError("unsupported_voxels", "its voxels are RGB colours. Give the grey-level scan");
    case DT_COMPLEX64:
    case DT_COMPLEX128:
    case DT_COMPLEX256:
      throw InputError("unsupported_voxels", "its voxels are complex numbers. Give the magnitude image");
    case DT_BINARY:
    case DT_FLOAT128:
      throw InputError("unsupported_voxels",
                       text("its voxels are of type ", nifti_datatype_string(datatype),
                            ", whose layout differs between programs. Save it as float32"));
    default:
      throw InputError("damaged_file", text("its header is damaged: ", datatype, " is no voxel type"));
  }
}

/// The named file itself, or its partner, which may be compressed or spelt differently.
std::filesystem::path find_half(const std::filesystem::path& path, const VolumeName& name, FileKind wanted) {
  std::filesystem::path alike = pair_half(path, wanted);
  std::error_code ignored;
  if (name.kind == wanted || exists(alike, ignored)) return alike;
  const bool header = wanted == FileKind::pair_header;
  for (const char* suffix : header ? std::array{".hdr", ".HDR"} : std::array{".img", ".IMG"}) {
    for (const char* compression : {"", ".gz", ".GZ"}) {
      auto other = name.stem;
      (other += suffix) += compression;
      if (exists(other, ignored)) return other;
    }
  }
  throw InputError("missing_half",
                   text("its ", header ? "header" : "image", " file ", in_quotes(alike.filename()),
                        " is missing. Keep both files of a pair in one folder"));
}

}  // namespace

Volume read_nifti(const std::filesystem::path& path, const VolumeName& name, const CancelToken& cancel) {
  InputStream first(name.is_pair() ? find_half(path, name, FileKind::pair_header) : path, true, cancel);
  NiftiHeader header =
      name.kind == FileKind::mgh ? read_mgh_header(first) : read_nifti_header(first, name.is_pair());
  const Loader load = loader_for(header.datatype);
  if (!name.is_pair()) return load(first, header);

  first.finish();
  const auto image = find_half(path, name, FileKind::pair_image);
  InputStream second(image, parse_volume_name(image).value_or(name).gzip, cancel);
  return load(second, header);
}

}  // namespace mixel::io
