#include "stages/align/subject.hpp"

#include <algorithm>
#include <cmath>

#include "image/resample.hpp"
#include "model/validation.hpp"
#include "ops/kernels.hpp"
#include "stages/align/motion.hpp"
#include "stages/find/blanks.hpp"
#include "stages/stored_map.hpp"

namespace mixel::stages {
namespace {

using image::Affine;

/// This is a share of the fine detail in the brain. Real pairs reach 0.44 or more, and two people 0.2 at
/// most.
constexpr double least_explained = 0.3;
constexpr double harmful_motion_mm = 1;

/// Whether its voxels can be paired with the grid's as they are stored.
bool lies_on(const Grid& grid, const ImageView& image) {
  return grid.orientation && image.grid.orientation ? image::same_grid(grid, image.grid)
                                                    : grid.size == image.grid.size;
}

void check_usable(const ImageView& image, const Grid& grid, const std::string& role) {
  model::check_image(image, grid.orientation && image.grid.orientation ? image.grid : grid, role);
  if (image.grid.orientation && !image::is_usable(image::voxel_to_world(image.grid)))
    throw InputError("invalid_input", "the orientation of " + role + " is not finite, or spans no volume");
}

/// The voxels of the mask where the channel is NaN.
model::BitMask unseen_in(model::BitMask mask, const std::vector<float>& channel) {
  for (const model::Run& run : mask.runs()) {
    for (int x = run.first; x < run.end; ++x) {
      if (!std::isnan(channel[run.index(x, mask.grid)]))
        mask.words[mask.word_of(x, run.y, run.z)] ^= 1U << x % STRIP;
    }
  }
  return mask;
}

/// Where the channel is NaN in the mask, it gets its mean among the voxels that are as bright in the first.
/// It then adds nothing there, and takes nothing away. Returns the share of the mask that it covers.
double fill_in(std::vector<float>& channel, const ImageView& first, const std::vector<std::uint8_t>& mask) {
  constexpr int shades = 64;
  const ops::Limits limits = limits_of(first);
  std::array<double, shades> sums{};
  std::array<double, shades> counts{};
  std::vector<std::pair<std::size_t, int>> missing;
  first.visit([&](const auto* voxels) {
    for (std::size_t i = 0; i < mask.size(); ++i) {
      if (mask[i] == 0) continue;
      const float brightness = (static_cast<float>(voxels[i]) - limits.low) / (limits.high - limits.low);
      const int shade = brightness > 0 ? static_cast<int>(std::min(brightness, 1.0F) * (shades - 1)) : 0;
      if (std::isnan(channel[i])) {
        missing.emplace_back(i, shade);
      } else {
        sums[shade] += channel[i];
        ++counts[shade];
      }
    }
  });
  double seen = 0;
  double total = 0;
  for (int shade = 0; shade < shades; ++shade) {
    seen += counts[shade];
    total += sums[shade];
  }
  for (const auto& [i, shade] : missing)
    channel[i] = static_cast<float>(counts[shade] > 0 ? sums[shade] / counts[shade] : total / seen);
  return seen / std::max(seen + static_cast<double>(missing.size()), 1.0);
}

std::string tenths(double value) {
  const long rounded = std::lround(10 * value);
  return std::to_string(rounded / 10) + '.' + std::to_string(rounded % 10);
}

bool has_any(const ImageView& mask) {
  return mask.visit([&](const auto* voxels) {
    return std::any_of(voxels, voxels + mask.grid.voxels(), [](double value) { return value > 0.5; });
  });
}

enum class Content { mask, shares };

DeviceImage on_first_grid(const ImageView& image, const std::string& role, Content content,
                          const support::Workers& workers, Subject& subject) {
  const Grid& grid = subject.grid();
  if (lies_on(grid, image)) return ops::scan_of({image.data, image.type, grid});
  subject.notices.push_back(
      {"resampled_by_header",
       "The grid of " + role + " is not the image's, so it was resampled as their headers say.",
       Notice::Level::note});
  std::vector<float> values = image::floats_of(image);
  // A mask may hold 255 or labels, which interpolation would spread.
  if (content == Content::mask)
    std::ranges::transform(values, values.begin(), [](float value) { return value > 0.5F; });
  return compute::image_of(grid, image::resample({values.data(), image.grid}, grid, Affine::Identity(),
                                                 image::Interpolation::linear, 0, workers));
}

}  // namespace

void check_subject(const Input& given, const Options& options) {
  validate(options);
  model::check_channel_count(given.channels.size());
  const Grid& grid = given.channels[0].grid;
  model::check_grid(grid);
  for (std::size_t c = 0; c < given.channels.size(); ++c)
    check_usable(given.channels[c], grid, "channel " + std::to_string(c + 1));
  if (given.mask) check_usable(*given.mask, grid, "the mask");
  if (given.lesions) check_usable(*given.lesions, grid, "the lesion mask");
  for (std::size_t k = 0; k < given.priors.size(); ++k)
    check_usable(given.priors[k], grid, "prior " + std::to_string(k + 1));
  model::check_counts(given, options);
}

void check_first_content(const Input& given, const Options& options) {
  Input first(given.channels[0]);
  if (given.mask && !lies_on(first.channels[0].grid, *given.mask)) return;
  first.mask = given.mask;
  model::check_content(first, options.classes);
}

Subject::Subject(const Input& given, const support::Workers& workers)
    : channels{ops::scan_of(given.channels[0])}, originals(channels) {
  if (given.mask) mask = on_first_grid(*given.mask, "the mask", Content::mask, workers, *this);
  if (given.lesions) {
    lesions = on_first_grid(*given.lesions, "the lesion mask", Content::mask, workers, *this);
    if (!lies_on(grid(), *given.lesions) && !has_any(lesions.view()) && has_any(*given.lesions)) {
      throw InputError("lesions_misplaced",
                       "None of the lesion mask lies within the image, as their headers place them. Check "
                       "that it was drawn on this scan.");
    }
  }
  for (const ImageView& prior : given.priors)
    priors.push_back(
        on_first_grid(prior, "prior " + std::to_string(priors.size() + 1), Content::shares, workers, *this));
}

void Subject::level_slices(const SliceGains& gains) {
  std::vector<float> levelled = image::floats_of(channels[0].view());
  for (std::size_t i = 0; i < levelled.size(); ++i)
    levelled[i] = (levelled[i] - gains.zero) / gains.at(i) + gains.zero;
  channels[0] = compute::image_of(grid(), std::move(levelled));
  notices.push_back({"slices_levelled",
                     "The image's slices differ in brightness, which was corrected with the bias field.",
                     Notice::Level::note});
}

void Subject::add_further_channels(Queue& queue, const Input& given, const model::BitMask& selected,
                                   bool align, bool measure) {
  if (given.channels.size() == 1) return;
  const std::vector<std::uint8_t> inside = selected.voxels();
  std::optional<Aligner> aligner;
  if (measure && std::ranges::min(grid().size) > 3) aligner.emplace(queue, channels[0], inside);
  const image::Vector centre = aligner ? aligner->centre() : image::Vector::Zero();
  for (std::size_t c = 1; c < given.channels.size(); ++c) {
    const std::string name = "Image " + std::to_string(c + 1);
    ImageView channel = given.channels[c];
    const bool same_grid = lies_on(grid(), channel);
    if (same_grid) channel.grid = grid();
    DeviceImage& original =
        originals.emplace_back(compute::image_of(channel.grid, seen_by(queue, ops::scan_of(channel))));
    Motion motion;
    if (aligner && std::ranges::min(channel.grid.size) > 1) motion = aligner->motion_of(original);
    if (align && motion.explained < least_explained) {
      throw InputError(
          "not_one_head",
          name +
              " cannot be of the same head as the first: however it is moved, their anatomy "
              "does not match. Check that both are of one person, and that neither is badly damaged.");
    }
    const double shift_mm = largest_shift(motion.to_other, centre);
    if (!align && (shift_mm > harmful_motion_mm || motion.explained < least_explained)) {
      notices.push_back({"channel_not_aligned", name + " does not lie where the first does: it is off by " +
                                                    tenths(shift_mm) +
                                                    " mm, which makes false tissue at every edge."});
    }
    const bool as_stored = same_grid && (!align || is_negligible(motion.to_other, centre, grid()));
    if (!align || as_stored) motion.to_other.setIdentity();

    std::vector<float> seen =
        as_stored ? image::floats_of(original.view())
                  : image::resample(original.view(), grid(), motion.to_other, image::Interpolation::linear,
                                    image::unknown, queue.workers());
    original.grid =
        image::grid_of(channel.grid.size, motion.to_other.inverse() * image::voxel_to_world(channel.grid));
    unseen.push_back(unseen_in(selected, seen));
    const auto values =
        std::make_shared<const std::vector<float>>(as_stored ? image::floats_of(channel) : seen);
    Alignment& alignment = alignments.emplace_back(alignment_of(motion.to_other, centre, stored_map(values)));
    alignment.coverage = fill_in(seen, channels[0].view(), inside);
    if (alignment.coverage == 0)
      throw InputError("not_one_head",
                       name + " does not overlap the brain of the first, as their headers place them.");
    if (alignment.coverage < 0.98) {
      notices.push_back({"channel_covers_part",
                         name + " covers " + std::to_string(std::lround(100 * alignment.coverage)) +
                             "% of the brain. The rest was segmented from the first image alone.",
                         Notice::Level::note});
    }
    channels.push_back(compute::image_of(grid(), std::move(seen)));
  }
}

}  // namespace mixel::stages
