#pragma once

// A saved result, read back to be looked at. Link mixel::io.

#include <filesystem>

#include "mixel/export.hpp"
#include "mixel/io/subject.hpp"

namespace mixel::io {

/// Reads what a ResultWriter wrote, onto the grid of the subject's first image. `prefix` may also name the
/// labels, the statistics or the report.
///
/// The result has the labels, fractions, classes, contrasts, warnings, notes, structures, lesions, verdict
/// and alignments; the latter have their images if the subject has as many channels as it had then. It has
/// the parcels, the lobes and the thickness if they were saved, and the number of corrected voxels. Throws
/// InputError, also for the result of another grid, or Cancelled.
MIXEL_API Result load_result(const std::filesystem::path& prefix, const Subject& subject,
                             const CancelToken& cancel = {});

}  // namespace mixel::io
