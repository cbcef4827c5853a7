#include "io/nifti_header.hpp"

#include <nifti2_io.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <string_view>

#include "io/text.hpp"
#include "mixel/error.hpp"
#include "mixel/io/read.hpp"

namespace mixel::io {
namespace {

/// After a header come four bytes that say whether it has extensions.
constexpr std::size_t extender_bytes = 4;

struct MemoryStream {
  std::string_view rest;

  void read(std::span<std::byte> out) {
    if (rest.size() < out.size()) throw InputError("damaged_file", "its header is cut short");
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(out.data()), out.size()));
  }
};

template <class Header, class Stream>
Header read_rest(Stream& stream, std::int32_t first_field) {
  std::array<std::byte, sizeof(Header)> bytes{};
  std::memcpy(bytes.data(), &first_field, sizeof first_field);
  stream.read(std::span(bytes).subspan(sizeof first_field));
  Header header{};
  std::memcpy(&header, bytes.data(), sizeof header);
  return header;
}

template <class Header>
NiftiSpace space_of(const Header& h) {
  NiftiSpace space;
  const auto keep = [&](double value) {
    space.fits_nifti1 = space.fits_nifti1 && (std::isnan(value) || static_cast<float>(value) == value);
    return value;
  };
  for (std::size_t i = 0; i < space.pixdim.size(); ++i)
    space.pixdim[i] = i <= 3 ? keep(h.pixdim[i]) : h.pixdim[i];
  space.units = static_cast<unsigned char>(h.xyzt_units);
  space.qform_code = h.qform_code;
  space.quaternion = {keep(h.quatern_b), keep(h.quatern_c), keep(h.quatern_d)};
  space.offset = {keep(h.qoffset_x), keep(h.qoffset_y), keep(h.qoffset_z)};
  space.sform_code = h.sform_code;
  for (std::size_t i = 0; i < 4; ++i) {
    space.srow[0][i] = keep(h.srow_x[i]);
    space.srow[1][i] = keep(h.srow_y[i]);
    space.srow[2][i] = keep(h.srow_z[i]);
  }
  return space;
}

template <class Header>
NiftiHeader interpret(const Header& h, bool swapped, bool pair) {
  const std::int64_t rank = h.dim[0];
  if (rank < 1 || rank > 7)
    throw InputError("damaged_file", text("its header is damaged: it claims ", rank, " dimensions"));
  std::vector<std::int64_t> dimensions;
  for (std::int64_t axis = 1; axis <= rank; ++axis) {
    const std::int64_t extent = h.dim[axis];
    // Some writers leave 0 in the dimensions that they do not use.
    dimensions.push_back(axis > 3 && extent == 0 ? 1 : extent);
  }
  NiftiHeader header;
  header.size = checked_size(dimensions);
  header.datatype = h.datatype;
  header.swapped = swapped;

  auto offset = static_cast<double>(h.vox_offset);
  const bool plausible = offset >= 0 && offset < 1e15;
  if (!plausible)
    throw InputError("damaged_file", text("its header is damaged: it puts the voxels at byte ", offset));
  // nifti1.h: "If vox_offset is less than 352 in a .nii file, it is equivalent to 352".
  if (!pair) offset = std::max<double>(offset, sizeof h + extender_bytes);
  header.voxel_offset = static_cast<std::uint64_t>(offset);

  if (std::isfinite(h.scl_slope) && h.scl_slope != 0) {
    header.slope = h.scl_slope;
    header.intercept = std::isfinite(h.scl_inter) ? h.scl_inter : 0;
  }
  header.space = space_of(h);
  return header;
}

/// Analyze has other things, text among them, where NIfTI has its transforms. SPM keeps an origin there.
NiftiHeader interpret_analyze(nifti_1_header h, bool swapped) {
  std::array<std::int16_t, 3> origin{};
  std::memcpy(origin.data(), reinterpret_cast<const char*>(&h) + offsetof(nifti_analyze75, originator),
              sizeof origin);
  if (swapped) {
    nifti_swap_2bytes(origin.size(), origin.data());
    nifti_swap_as_nifti1(&h);
  }
  NiftiHeader header = interpret(h, swapped, true);
  NiftiSpace& space = header.space = {};
  space.units = NIFTI_UNITS_MM;
  for (std::size_t axis = 1; axis <= 3; ++axis) space.pixdim[axis] = std::abs(h.pixdim[axis]);
  const auto is_near = [](int voxel, std::size_t side) {
    return voxel > -static_cast<int>(side) && voxel < 2 * static_cast<int>(side);
  };
  if (origin != decltype(origin){} && std::ranges::equal(origin, header.size, is_near)) {
    space.srow = space.unoriented({origin[0] - 1.0, origin[1] - 1.0, origin[2] - 1.0});
    space.sform_code = NIFTI_XFORM_ALIGNED_ANAT;
    space.assumed = true;
  }
  return header;
}

int datatype_of(ScalarType type) {
  constexpr std::array codes{DT_UINT8,  DT_INT8,  DT_UINT16,  DT_INT16,
                             DT_UINT32, DT_INT32, DT_FLOAT32, DT_FLOAT64};
  return codes.at(static_cast<std::size_t>(type));
}

template <class Header>
std::string serialise(const Size& size, ScalarType type, const NiftiSpace& space, std::string_view magic,
                      bool pair, std::size_t components) {
  Header h{};
  h.sizeof_hdr = sizeof h;
  magic.copy(h.magic, sizeof h.magic);
  std::string_view("mixel").copy(h.descrip, sizeof h.descrip);
  h.dim[0] = 3;
  for (std::size_t axis = 1; axis < 8; ++axis) h.dim[axis] = axis <= 3 ? size[axis - 1] : 1;
  if (components > 1) {
    h.dim[0] = 5;
    h.dim[5] = components;
    h.intent_code = NIFTI_INTENT_VECTOR;
  }
  h.datatype = datatype_of(type);
  h.bitpix = 8 * bytes_of(type);
  h.vox_offset = pair ? 0 : sizeof h + extender_bytes;
  h.scl_slope = 1;
  for (std::size_t i = 0; i < space.pixdim.size(); ++i) h.pixdim[i] = space.pixdim[i];
  if (components > 1) h.pixdim[4] = h.pixdim[5] = 1;
  h.xyzt_units = space.units;
  h.qform_code = space.qform_code;
  h.quatern_b = space.quaternion[0];
  h.quatern_c = space.quaternion[1];
  h.quatern_d = space.quaternion[2];
  h.qoffset_x = space.offset[0];
  h.qoffset_y = space.offset[1];
  h.qoffset_z = space.offset[2];
  h.sform_code = space.sform_code;
  for (std::size_t i = 0; i < 4; ++i) {
    h.srow_x[i] = space.srow[0][i];
    h.srow_y[i] = space.srow[1][i];
    h.srow_z[i] = space.srow[2][i];
  }
  return std::string(reinterpret_cast<const char*>(&h), sizeof h) + std::string(extender_bytes, '\0');
}

template <class Stream>
NiftiHeader parse_header(Stream& stream, bool pair) {
  std::int32_t stored = 0;
  stream.read(std::as_writable_bytes(std::span(&stored, 1)));
  std::int32_t reversed = stored;
  nifti_swap_4bytes(1, &reversed);

  if (stored == sizeof(nifti_1_header) || reversed == sizeof(nifti_1_header)) {
    const bool swapped = stored != sizeof(nifti_1_header);
    auto h = read_rest<nifti_1_header>(stream, stored);
    if (NIFTI_VERSION(h) == 1) {
      if (swapped) nifti_swap_as_nifti1(&h);
      return interpret(h, swapped, pair);
    }
    if (pair) return interpret_analyze(h, swapped);
  } else if (stored == sizeof(nifti_2_header) || reversed == sizeof(nifti_2_header)) {
    const bool swapped = stored != sizeof(nifti_2_header);
    auto h = read_rest<nifti_2_header>(stream, stored);
    if (swapped) nifti_swap_as_nifti2(&h);
    if (NIFTI_VERSION(h) == 2) return interpret(h, swapped, pair);
  }
  throw InputError("damaged_file",
                   "it does not begin with a NIfTI header. Check that it was copied or downloaded in full");
}

}  // namespace

NiftiHeader read_nifti_header(InputStream& stream, bool pair) { return parse_header(stream, pair); }

Geometry nifti_geometry(std::string_view header, std::vector<std::string>& warnings) {
  MemoryStream stream{header};
  const NiftiHeader parsed = parse_header(stream, /*pair=*/true);
  return parsed.space.geometry(parsed.size, warnings);
}

std::string make_nifti_header(const Size& size, ScalarType type, const NiftiSpace& space, bool nifti2,
                              bool pair, std::size_t components) {
  using namespace std::string_view_literals;
  if (!nifti2) return serialise<nifti_1_header>(size, type, space, pair ? "ni1" : "n+1", pair, components);
  return serialise<nifti_2_header>(size, type, space, pair ? "ni2\0\r\n\032\n"sv : "n+2\0\r\n\032\n"sv, pair,
                                   components);
}

}  // namespace mixel::io
