#pragma once

#include "io/input_stream.hpp"
#include "io/nifti_header.hpp"

namespace mixel::io {

/// The header of a .mgh or .mgz file, in NIfTI's terms. Throws as read_nifti_header does.
NiftiHeader read_mgh_header(InputStream& stream);

}  // namespace mixel::io
