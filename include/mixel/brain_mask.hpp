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

class Engine;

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
  /// It has no effect, since a brain is found in any contrast.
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

/// The brain with the CSF around it, in any contrast and orientation; `voxels` is never empty. Of an image
/// that is already stripped, all but the background. Throws InputError if no brain is found in a head.
///
/// Unless the image is plainly stripped, it opens the default device, and throws DeviceError if none works.
MIXEL_API BrainMask extract_brain(const ImageView& image, const MaskOptions& options = {});
MIXEL_API BrainMask extract_brain(Engine& engine, const ImageView& image, const CancelToken& cancel = {});

/// The mask that `mode` asks for. `voxels` is empty where that is the finite non-zero voxels, which the
/// engine takes by itself; otherwise pass `ImageView(voxels.data(), image.grid)` as Input::mask. It opens a
/// device as extract_brain() does.
MIXEL_API BrainMask choose_mask(const ImageView& image, MaskMode mode = MaskMode::by_image,
                                const MaskOptions& options = {});
MIXEL_API BrainMask choose_mask(Engine& engine, const ImageView& image, MaskMode mode = MaskMode::by_image,
                                const CancelToken& cancel = {});

}  // namespace mixel
