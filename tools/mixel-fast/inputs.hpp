#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "common/arguments.hpp"
#include "mixel/io/subject.hpp"

namespace mixel::fast {

struct Inputs {
  /// From channel 1 on, which is the reverse of the command line.
  std::vector<std::filesystem::path> images;
  /// None, or CSF, GM and WM.
  std::vector<std::filesystem::path> priors;
  /// From the priors to the images. Without it they lie on one grid.
  std::optional<io::Affine> matrix;
};

/// Finds the files, whose suffixes may be left out. Prints warnings, and throws InputError.
Inputs find_inputs(const cli::Arguments& arguments);

/// The mask is the voxels above 0 in channel 1. Prints warnings, and throws InputError or Cancelled.
io::Subject load(const Inputs& inputs, unsigned threads, const CancelToken& cancel);

}  // namespace mixel::fast
