#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mixel/cancel.hpp"
#include "mixel/export.hpp"
#include "mixel/image.hpp"
#include "mixel/notice.hpp"
#include "mixel/options.hpp"

namespace mixel {

/// Which voxels to segment when the user gives no mask of their own.
enum class MaskMode {
  /// The extracted brain of a whole head; all but the background of a stripped image.
  by_image,
  /// The voxels that are not 0.
  nonzero,
  /// The extracted brain.
  brain
};

struct MaskOptions {
  /// The weighting of the image. A brain can be extracted from T1 only.
  Contrast contrast = Contrast::t1;
  /// Cap on host threads; 0 is one a core, less one in eight, up to 16.
  unsigned threads = 0;
  CancelToken cancel;
};

struct BrainMask {
  /// 1 inside and 0 outside, on the image's grid. Empty where Input needs no mask.
  std::vector<std::uint8_t> voxels;
  /// Whether the brain was cut out of a whole head.
  bool extracted = false;
  /// A decision that the user did not ask for and should hear of; empty if there was none.
  std::string note;
  /// Why the mask is doubtful.
  std::vector<std::string> warnings;
  /// The note and the warnings, with their codes.
  std::vector<Notice> notices;
};

/// Whether the image is plainly not skull-stripped. It reads only a sample of the voxels.
MIXEL_API bool is_whole_head(const ImageView& image);

/// The brain with the CSF around it, in any orientation; `voxels` is never empty. Of an image that is already
/// stripped, all but the background. Throws InputError for a whole head that is not T1-weighted, or if no
/// brain is found.
MIXEL_API BrainMask extract_brain(const ImageView& image, const MaskOptions& options = {});

/// The mask that `mode` asks for. `voxels` is empty where that is the finite non-zero voxels, which the
/// engine takes by itself; otherwise pass `ImageView(voxels.data(), image.grid)` as Input::mask.
MIXEL_API BrainMask choose_mask(const ImageView& image, MaskMode mode = MaskMode::by_image,
                                const MaskOptions& options = {});

}  // namespace mixel
