#include <memory>
#include <utility>

#include "mixel/review.hpp"
#include "report/result_prefix.hpp"
#include "support/path_text.hpp"

namespace mixel::io {

std::filesystem::path corrections_file(const std::filesystem::path& prefix) {
  return report::prefix_of_result(prefix) += report::corrections_ending;
}

void save_corrections(const std::filesystem::path& prefix, std::vector<std::uint8_t> corrections,
                      Subject& subject) {
  if (subject.channels.empty() || corrections.size() != subject.geometry().grid().voxels())
    throw InputError("corrections_misplaced", "The corrections need one code for each voxel of the image.");
  const auto codes = std::make_shared<const std::vector<std::uint8_t>>(std::move(corrections));
  Volume volume({codes, codes->data()}, ScalarType::uint8, subject.geometry());
  const std::filesystem::path file = corrections_file(prefix);
  OutputSet files({file}, {.overwrite = true});
  files.write_volume(file, volume.view(), subject.geometry());
  files.commit();
  subject.corrections = std::move(volume);
  subject.record.corrections = support::text_of(file.filename());
}

}  // namespace mixel::io
