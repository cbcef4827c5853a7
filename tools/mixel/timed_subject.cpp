#include "timed_subject.hpp"

#include <algorithm>

#include "common/console.hpp"

namespace mixel::cli {

io::Subject load_timed_subject(const io::Settings& settings, const CancelToken& cancel) {
  io::Subject subject = io::load_subject(settings.files, settings.engine.threads, cancel);
  std::ranges::for_each(subject.record.warnings, print_warning);
  if (subject.mask || settings.wants_atlas()) return subject;
  const auto found =
      std::make_shared<BrainMask>(choose_mask(subject.channels.front().view(), settings.pipeline.mask,
                                              {.threads = settings.engine.threads, .cancel = cancel}));
  for (const Notice& notice : found->notices) print_coded(notice, /*quiet=*/true);
  if (!found->voxels.empty()) {
    subject.mask.emplace(std::shared_ptr<const void>(found, found->voxels.data()), ScalarType::uint8,
                         subject.geometry());
  }
  return subject;
}

}  // namespace mixel::cli
