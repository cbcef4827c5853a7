#include "masked_subject.hpp"

#include <algorithm>

#include "common/console.hpp"

namespace mixel::cli {

io::Subject load_masked_subject(const io::Settings& settings, const CancelToken& cancel) {
  io::Subject subject = io::load_subject(settings.files, settings.engine.threads, cancel);
  std::ranges::for_each(subject.record.warnings, print_warning);
  if (subject.mask) return subject;
  const auto found = std::make_shared<BrainMask>(
      choose_mask(subject.channels.front().view(), settings.pipeline.mask,
                  {model_options(settings).contrast, settings.engine.threads, cancel}));
  for (const Notice& notice : found->notices) print_coded(notice, /*quiet=*/true);
  if (!found->voxels.empty()) {
    subject.mask.emplace(std::shared_ptr<const void>(found, found->voxels.data()), ScalarType::uint8,
                         subject.geometry());
  }
  return subject;
}

Options model_options(const io::Settings& settings) {
  Options options = settings.pipeline.model;
  options.contrast = settings.pipeline.contrast.value_or(Contrast::t1);
  return options;
}

}  // namespace mixel::cli
