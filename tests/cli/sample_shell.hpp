#pragma once

#include "batch_shell.hpp"
#include "mixel/io/read.hpp"

namespace mixel::cli {

/// For commands that need a brain which the atlas fits.
class SampleShell : public Batch {
 protected:
  /// a.nii is the sample in voxels of 2 mm, and b.nii the same with 3% less volume.
  SampleShell() {
    const io::Volume sample = io::read_volume(MIXEL_CLI_TESTS_FOLDER "/../../volumes/ch2bet.nii.gz");
    const auto* const voxels = static_cast<const std::uint8_t*>(sample.view().data);
    std::vector<std::uint8_t> coarse(coarse_grid().voxels());
    for (std::size_t i = 0; i < coarse.size(); ++i)
      coarse[i] = voxels[2 * ((i / 90 / 108 * 217 + i / 90 % 108) * 181 + i % 90)];
    save("a.nii", ImageView(coarse.data(), coarse_grid()));
    save("b.nii", ImageView(coarse.data(), coarse_grid(1.98)));
  }

  static Grid coarse_grid(double mm = 2) {
    return {{90, 108, 90}, {mm, mm, mm}, {{{{mm, 0, 0, -90}, {0, mm, 0, -125}, {0, 0, mm, -71}}}}};
  }
};

}  // namespace mixel::cli
