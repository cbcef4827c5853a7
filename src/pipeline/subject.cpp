#include "pipeline/subject.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "image/resample.hpp"
#include "model/validation.hpp"
#include "pipeline/alignment.hpp"
#include "pipeline/stored_map.hpp"
#include "stages/overview.hpp"
#include "stages/survey.hpp"
#include "support/large_vector.hpp"

namespace mixel::pipeline {
namespace {

using image::Affine;

/// Of the fine detail in the brain. Real pairs reach 0.44 or more, and two people 0.2 at most.
constexpr double least_explained = 0.3;
/// In voxels. Resampling blurs, which costs more than so small a motion.
constexpr double negligible_motion = 0.3;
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

/// The farthest that the motion takes a point of the brain's surface, measured after `units`.
double largest_shift(const Affine& motion, const image::Vector& centre, const Eigen::Matrix3d& units) {
  constexpr double radius_mm = 65;
  double largest = 0;
  for (int k = 0; k < 6; ++k) {
    const image::Vector place = centre + (k % 2 == 0 ? radius_mm : -radius_mm) * image::Vector::Unit(k / 2);
    largest = std::max(largest, (units * (motion * place - place)).norm());
  }
  return largest;
}

/// Where the channel is NaN in the mask, it gets its mean among the voxels that are as bright in the first.
/// It then adds nothing there, and takes nothing away. Returns the share of the mask that it covers.
double fill_in(std::vector<float>& channel, const ImageView& first, const std::vector<std::uint8_t>& mask) {
  constexpr int shades = 64;
  const image::Limits limits = stages::limits_of(first);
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

std::vector<float> floats_of(const ImageView& image) {
  auto floats = support::large_vector<float>(image.grid.voxels());
  image.visit([&](const auto* voxels) { std::copy_n(voxels, floats.size(), floats.begin()); });
  return floats;
}

/// NaN where stripping or padding has blanked it.
std::vector<float> seen_by(const ImageView& image) {
  std::vector<float> floats = floats_of(image);
  if (const std::optional<double> background = stages::survey(image).background)
    std::ranges::replace(floats, static_cast<float>(*background), image::unknown);
  return floats;
}

std::string tenths(double value) {
  const long rounded = std::lround(10 * value);
  return std::to_string(rounded / 10) + '.' + std::to_string(rounded % 10);
}

}  // namespace

Subject::Subject(const Input& given, const support::Workers& workers) : input_(given.channels[0]) {
  model::check_grid(grid());
  for (std::size_t c = 0; c < given.channels.size(); ++c)
    check_usable(given.channels[c], grid(), "channel " + std::to_string(c + 1));
  if (given.mask) input_.mask = on_grid(*given.mask, "the mask", Content::mask, workers);
  if (given.lesions) input_.lesions = on_grid(*given.lesions, "the lesion mask", Content::mask, workers);
  for (const ImageView& prior : given.priors)
    input_.priors.push_back(
        on_grid(prior, "prior " + std::to_string(input_.priors.size() + 1), Content::shares, workers));
}

ImageView Subject::keep(std::vector<float> values) {
  return {resampled_.emplace_back(std::move(values)).data(), grid()};
}

ImageView Subject::on_grid(const ImageView& image, const std::string& role, Content content,
                           const support::Workers& workers) {
  check_usable(image, grid(), role);
  if (lies_on(grid(), image)) return {image.data, image.type, grid()};
  notices.push_back({"resampled_by_header",
                     "The grid of " + role + " is not the image's, so it was resampled as their headers say.",
                     Notice::Level::note});
  if (content == Content::shares)
    return keep(image::resample(image, grid(), Affine::Identity(), image::Interpolation::linear, 0, workers));
  // A mask may hold 255 or labels, which interpolation would spread.
  std::vector<float> inside = floats_of(image);
  for (float& value : inside) value = value > 0.5F ? 1 : 0;
  return keep(image::resample({inside.data(), image.grid}, grid(), Affine::Identity(),
                              image::Interpolation::linear, 0, workers));
}

void Subject::set_mask(std::vector<std::uint8_t> mask) {
  mask_ = std::move(mask);
  input_.mask = ImageView(mask_.data(), grid());
}

void Subject::level_slices(const stages::SliceGains& gains) {
  std::vector<float> levelled = floats_of(input_.channels[0]);
  for (std::size_t i = 0; i < levelled.size(); ++i) levelled[i] /= gains.at(i);
  input_.channels[0] = keep(std::move(levelled));
  notices.push_back({"slices_levelled",
                     "The image's slices differ in brightness, which was corrected with the bias field.",
                     Notice::Level::note});
}

std::vector<std::uint8_t> Subject::mask_voxels() const {
  std::vector<std::uint8_t> inside(grid().voxels());
  const bool given = input_.mask.has_value();
  input_.mask.value_or(input_.channels[0]).visit([&](const auto* voxels) {
    std::transform(voxels, voxels + inside.size(), inside.begin(),
                   [given](float value) { return given ? value > 0.5F : std::abs(value) > 0; });
  });
  return inside;
}

ImageView Subject::placed_as_first(const Input& given, std::size_t channel) const {
  ImageView image = given.channels[channel];
  const Affine back = image::affine_of(alignments[channel - 1].motion).inverse();
  image.grid = image::grid_of(image.grid.size,
                              back * image::voxel_to_world(lies_on(grid(), image) ? grid() : image.grid));
  return image;
}

Motion Subject::motion_in_common(const ImageView& channel, const std::vector<float>& seen,
                                 std::vector<std::uint8_t> mask, const Context& context) const {
  const std::vector<float> by_headers =
      image::resample({seen.data(), channel.grid}, grid(), Affine::Identity(), image::Interpolation::nearest,
                      image::unknown, context.workers);
  const auto whole = std::ranges::count(mask, 1);
  for (std::size_t i = 0; i < mask.size(); ++i) mask[i] = std::isnan(by_headers[i]) ? 0 : mask[i];
  // A small part of two brains may be alike by chance.
  if (2 * std::ranges::count(mask, 1) < whole) return {};
  return Aligner(input_.channels[0], ImageView(mask.data(), grid()), context).motion_of(channel);
}

void Subject::add_further_channels(const Input& given, bool align, const Context& context) {
  if (given.channels.size() == 1) return;
  const std::vector<std::uint8_t> mask = mask_voxels();
  std::optional<Aligner> aligner;
  if (context.registration != nullptr && std::ranges::min(grid().size) > 3 && std::ranges::count(mask, 1) > 0)
    aligner.emplace(input_.channels[0], ImageView(mask.data(), grid()), context);
  const image::Vector centre = aligner ? aligner->centre() : image::Vector::Zero();
  for (std::size_t c = 1; c < given.channels.size(); ++c) {
    const std::string name = "Image " + std::to_string(c + 1);
    ImageView channel = given.channels[c];
    const bool same_grid = lies_on(grid(), channel);
    if (same_grid) channel.grid = grid();
    Motion motion =
        aligner && std::ranges::min(channel.grid.size) > 1 ? aligner->motion_of(channel) : Motion{};
    std::vector<float> seen = seen_by(channel);
    if (aligner && motion.explained < least_explained && std::ranges::min(channel.grid.size) > 1)
      motion =
          std::ranges::max(motion, motion_in_common(channel, seen, mask, context), {}, &Motion::explained);
    if (align && motion.explained < least_explained) {
      throw InputError("not_one_head",
                       name +
                           " cannot be of the same head as the first: however it is moved, their anatomy "
                           "does not match. Check that both are of one person.");
    }
    const double shift_mm = largest_shift(motion.to_other, centre, Eigen::Matrix3d::Identity());
    if (!align && (shift_mm > harmful_motion_mm || motion.explained < least_explained)) {
      notices.push_back({"channel_not_aligned", name + " does not lie where the first does: it is off by " +
                                                    tenths(shift_mm) +
                                                    " mm, which makes false tissue at every edge."});
    }
    const Eigen::Matrix3d to_voxels = image::voxel_to_world(grid()).linear().inverse();
    const bool as_stored =
        same_grid && (!align || largest_shift(motion.to_other, centre, to_voxels) < negligible_motion);
    if (!align || as_stored) motion.to_other.setIdentity();

    if (!as_stored) {
      seen = image::resample({seen.data(), channel.grid}, grid(), motion.to_other,
                             image::Interpolation::linear, image::unknown, context.workers);
    }
    const auto values = std::make_shared<const std::vector<float>>(as_stored ? floats_of(channel) : seen);
    Alignment& alignment = alignments.emplace_back(Alignment{
        image::orientation_of(motion.to_other), (motion.to_other * centre - centre).norm(),
        Eigen::AngleAxisd(motion.to_other.linear()).angle() * 180 / std::numbers::pi, 1, stored_map(values)});
    alignment.coverage = fill_in(seen, input_.channels[0], mask);
    if (alignment.coverage == 0)
      throw InputError("not_one_head",
                       name + " does not overlap the brain of the first, as their headers place them.");
    channel = keep(std::move(seen));
    if (alignment.coverage < 0.98) {
      notices.push_back({"channel_covers_part",
                         name + " covers " + std::to_string(std::lround(100 * alignment.coverage)) +
                             "% of the brain. The rest was segmented from the first image alone.",
                         Notice::Level::note});
    }
    input_.channels.push_back(channel);
  }
}

}  // namespace mixel::pipeline
