#pragma once

#include <filesystem>

#include "mixel/io/volume.hpp"

// A FLIRT matrix leads from one image's scaled voxels to another's: the voxel index times the voxel size,
// with the first axis counted from its far end if the image's affine has a positive determinant.
namespace mixel::fast {

/// Throws InputError unless the file holds an affine 4x4 matrix that can be inverted.
io::Affine read_flirt_matrix(const std::filesystem::path& file);

/// `source` interpolated trilinearly at the voxels of `mask`, a uint8 volume. It is 0 at the others, and
/// fades to 0 within a voxel of the source's edge.
io::Volume resample(const io::Volume& source, const io::Affine& source_to_mask, const io::Volume& mask);

}  // namespace mixel::fast
