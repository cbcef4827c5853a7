#include "stages/find/blanks.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "ops/parts.hpp"

namespace mixel::stages {
namespace {

/// Noise leaves single zeros in bone and CSF, but no connected patch of this size.
constexpr double least_patch_ml = 1;

/// The large connected parts of a mask.
std::vector<model::Run> patches_of(const model::BitMask& mask) {
  std::vector<model::Run> runs;
  for (const ops::Part& part : ops::large_parts(mask, least_patch_ml))
    runs.insert(runs.end(), part.begin(), part.end());
  return runs;
}

/// Padding is 0, unless the image was rescaled afterwards. It is then the darkest value, and fills a corner.
std::set<float> padding_values(const std::vector<float>& values, const ImageView& image) {
  const auto& size = image.grid.size;
  const float darkest = limits_of(image).low;
  for (int k = 0; k < 8; ++k) {
    const auto end = [&](int a) { return (k >> a & 1) * (size[a] - 1); };
    if (values[(end(2) * size[1] + end(1)) * size[0] + end(0)] == darkest) return {0, darkest};
  }
  return {0};
}

}  // namespace

std::vector<float> seen_by(Queue& queue, const DeviceImage& scan) {
  const ImageView image = scan.view();
  std::vector<float> values = image::floats_of(image);
  std::set<float> paddings = padding_values(values, image);
  const std::optional<double> background = survey(image).background;
  if (background) paddings.erase(static_cast<float>(*background));
  for (const float padding : paddings) {
    for (const model::Run& run :
         patches_of(ops::download(queue, ops::mask_of(queue, scan, {padding, padding}))))
      std::fill_n(&values[run.index(run.first, image.grid)], run.end - run.first, image::unknown);
  }
  const float blank = background ? static_cast<float>(*background) : INFINITY;
  std::ranges::replace_if(
      values, [blank](float value) { return value == blank || std::isinf(value); }, image::unknown);
  return values;
}

float blank_value(const Scan& scan, const Sighting& sighting) {
  constexpr double least_fluid_signal = 0.05;
  const auto blank = static_cast<float>(scan.surveyed.background.value_or(0));
  const TissueLevels& levels = sighting.levels;
  const bool is_fluid = std::abs(levels.csf - blank) < least_fluid_signal * levels.range();
  return is_fluid && sighting.surroundings == Surroundings::head ? image::unknown : blank;
}

std::vector<model::Run> blanks_in(Queue& queue, const model::BitMask& mask, const Scan& scan,
                                  const Sighting& sighting) {
  const float blank = blank_value(scan, sighting);
  if (std::isnan(blank)) return {};
  const ops::Mask blanks = ops::upload(mask);
  ops::narrow(queue, blanks, scan.voxels, {blank, blank});
  return patches_of(ops::download(queue, blanks));
}

std::vector<Notice> trim_to_stripped(Queue& queue, engine::Selection& given, const Scan& scan,
                                     const Sighting& sighting) {
  const std::vector<model::Run> blanks = blanks_in(queue, given.bits, scan, sighting);
  // A mask that holds nothing else is refused later, with its own cause.
  if (blanks.empty() || ops::voxels_in(blanks) == ops::voxels_in(given.bits.runs())) return {};
  given.take_out(blanks);
  return {{"mask_trimmed", "The mask reaches beyond the stripped brain, so its blank voxels were left out.",
           Notice::Level::note}};
}

}  // namespace mixel::stages
