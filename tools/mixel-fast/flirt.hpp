#pragma once

#include <filesystem>

#include "mixel/cancel.hpp"
#include "mixel/io/volume.hpp"

// A FLIRT matrix leads from one image's scaled voxels to another's: the voxel index times the voxel size,
// with the first axis counted from its far end if the image's affine has a positive determinant.
namespace mixel::fast {

/// Throws InputError unless the file holds an affine 4x4 matrix that can be inverted.
io::Affine read_flirt_matrix(const std::filesystem::path& file);

/// `source`, interpolated linearly on `target`; 0 where it has no value.
io::Volume apply_flirt_matrix(const io::Volume& source, const io::Affine& matrix, const io::Geometry& target,
                              unsigned threads, const CancelToken& cancel);

}  // namespace mixel::fast
