#include <chrono>

#include "pipeline/engine_impl.hpp"

namespace mixel {

Result Engine::Impl::analyse(const Input& input, const PipelineOptions& options, const Control& control) {
  Options model = options.model;
  model.contrast = options.contrast.value_or(Contrast::t1);
  Input masked = input;
  BrainMask mask;
  const auto started = std::chrono::steady_clock::now();
  if (!input.mask && !input.channels.empty()) {
    mask = choose_mask(input.channels[0], options.mask,
                       {model.contrast, unsigned(pool_.size()), control.cancel});
    if (!mask.voxels.empty()) masked.mask = ImageView(mask.voxels.data(), input.channels[0].grid);
  }
  const std::chrono::duration<double, std::milli> masking = std::chrono::steady_clock::now() - started;
  Result result = segment(masked, model, control);
  result.profile.spans.push_back({.name = "mask", .start = started, .duration_ms = masking.count()});
  result.contrasts.assign(input.channels.size(), model.contrast);
  result.extracted = mask.extracted;
  result.warnings.insert(result.warnings.begin(), mask.warnings.begin(), mask.warnings.end());
  result.notices.insert(result.notices.begin(), mask.notices.begin(), mask.notices.end());
  return result;
}

}  // namespace mixel
