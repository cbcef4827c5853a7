#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/input_stream.hpp"
#include "io/nifti_space.hpp"
#include "io/voxels.hpp"

namespace mixel::io {

/// What matters of a NIfTI-1, NIfTI-2 or Analyze header.
struct NiftiHeader {
  Size size{};
  int datatype = 0;
  bool swapped = false;
  /// Where the voxels begin, in whichever file holds them.
  std::uint64_t voxel_offset = 0;
  double slope = 1;
  double intercept = 0;
  NiftiSpace space;
  std::vector<std::string> warnings;
};

/// Throws InputError unless the stream begins with the header of one volume within the limits.
NiftiHeader read_nifti_header(InputStream& stream, bool pair);

/// All that precedes the voxels. Nothing of an input but its NiftiSpace can reach it.
std::string make_nifti_header(const Size& size, ScalarType type, const NiftiSpace& space, bool nifti2,
                              bool pair, std::size_t components = 1);

}  // namespace mixel::io
