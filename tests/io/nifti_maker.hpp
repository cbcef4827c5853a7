#pragma once

#include <nifti2_io.h>

#include <cstring>
#include <string>
#include <type_traits>

#include "io/files.hpp"

namespace mixel::io::test {

inline constexpr Size clean_size{7, 6, 5};
inline constexpr std::size_t clean_voxels = 7 * 6 * 5;
inline constexpr Affine clean_affine{{{1, 0, 0, -3}, {0, 1.5, 0, -4}, {0, 0, 2, -5}}};

/// A sound int16 file, for a test to alter.
template <class Header = nifti_1_header>
struct NiftiFile {
  static constexpr bool second = std::is_same_v<Header, nifti_2_header>;

  NiftiFile() {
    h.sizeof_hdr = sizeof h;
    std::memcpy(h.magic, second ? "n+2\0\r\n\032\n" : "n+1", sizeof h.magic);
    for (std::size_t i = 0; i < 8; ++i) h.pixdim[i] = h.dim[i] = 1;
    h.dim[0] = 3;
    for (std::size_t i = 0; i < 3; ++i) {
      h.dim[i + 1] = clean_size[i];
      h.pixdim[i + 1] = clean_affine[i][i];
    }
    h.vox_offset = sizeof h + 4;
    h.xyzt_units = NIFTI_UNITS_MM;
    h.qform_code = h.sform_code = NIFTI_XFORM_SCANNER_ANAT;
    h.qoffset_x = clean_affine[0][3];
    h.qoffset_y = clean_affine[1][3];
    h.qoffset_z = clean_affine[2][3];
    set_sform(clean_affine);
    set_voxels(DT_INT16, pattern<std::int16_t>(clean_voxels));
  }

  void set_sform(const Affine& affine) {
    for (std::size_t i = 0; i < 4; ++i) {
      h.srow_x[i] = affine[0][i];
      h.srow_y[i] = affine[1][i];
      h.srow_z[i] = affine[2][i];
    }
  }

  template <class T>
  void set_voxels(int datatype, const std::vector<T>& values) {
    h.datatype = datatype;
    h.bitpix = 8 * sizeof(T);
    voxels = bytes_of(values);
  }

  void make_pair() {
    h.magic[1] = 'i';
    h.vox_offset = 0;
  }

  void make_big_endian() {
    const int width = h.bitpix / 8;
    if (width > 1) nifti_swap_Nbytes(voxels.size() / width, width, voxels.data());
    swap_nifti_header(&h, second ? 2 : 1);
  }

  std::string header() const { return {reinterpret_cast<const char*>(&h), sizeof h}; }
  std::string bytes() const { return header() + extension + voxels; }

  Header h{};
  std::string extension = std::string(4, '\0');
  std::string voxels;
};

inline void expect_clean(const fs::path& file) {
  SCOPED_TRACE(file.filename().string());
  const Volume volume = read_volume(file);
  EXPECT_EQ(volume.geometry().grid().size, clean_size);
  EXPECT_NEAR(volume.geometry().grid().voxel_ml(), 0.003, 1e-9);
  EXPECT_LT(largest_difference(volume.geometry().affine(), clean_affine), 1e-5);
  EXPECT_EQ(values_of(volume), pattern(clean_voxels));
}

}  // namespace mixel::io::test
