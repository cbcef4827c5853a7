#include "mixel/brain_mask.hpp"

#include "mixel/engine.hpp"
#include "stages/find/mask.hpp"

namespace mixel {

bool is_whole_head(const ImageView& image) {
  const stages::Shows subject = stages::survey(image).subject;
  return subject == stages::Shows::head || subject == stages::Shows::unmasked;
}

BrainMask extract_brain(const ImageView& image, const MaskOptions& options) {
  return choose_mask(image, MaskMode::brain, options);
}

BrainMask extract_brain(Engine& engine, const ImageView& image, const CancelToken& cancel) {
  return choose_mask(engine, image, MaskMode::brain, cancel);
}

BrainMask choose_mask(const ImageView& image, MaskMode mode, const MaskOptions& options) {
  if (mode == MaskMode::nonzero) return {};
  // The reference opens no device, and will not have to run the network.
  const bool needs_device = stages::needs_sighting(mode, stages::survey(image));
  Engine engine({.device = needs_device ? "" : "reference", .threads = options.threads});
  return choose_mask(engine, image, mode, options.cancel);
}

}  // namespace mixel
