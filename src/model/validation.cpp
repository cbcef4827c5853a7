#include "model/validation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "mixel/error.hpp"
#include "model/dimensions.hpp"

namespace mixel {
namespace {

// Strips store their row and plane in 16 bits each.
constexpr std::size_t longest_axis = 65535;
constexpr double strongest_weight = 1000;

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw InputError("invalid_input", otherwise);
}

bool is_weight(double value) { return value >= 0 && value <= strongest_weight; }

std::string size_text(const Grid& grid) {
  return std::to_string(grid.size[0]) + "x" + std::to_string(grid.size[1]) + "x" +
         std::to_string(grid.size[2]);
}

}  // namespace

void validate(const Options& options) {
  require(options.classes >= 2 && options.classes <= model::max_tissues,
          "classes must be 2 to 8, not " + std::to_string(options.classes));
  require(options.neighbours == 6 || options.neighbours == 18 || options.neighbours == 26,
          "neighbours must be 6, 18 or 26, not " + std::to_string(options.neighbours));
  require(options.iterations >= 1,
          "iterations must be at least 1, not " + std::to_string(options.iterations));
  require(is_weight(options.smoothing.value_or(0)), "smoothing must be a number from 0 to 1000");
  require(is_weight(options.prior_weight), "the prior weight must be a number from 0 to 1000");
  require(options.tolerance >= 0 && std::isfinite(options.tolerance),
          "tolerance must be a number, 0 or more");
  require(std::ranges::all_of(options.start_means, [](double mean) { return std::isfinite(mean); }),
          "the start means must be finite numbers");
}

void model::check_channel_count(std::size_t channels) {
  require(channels >= 1 && channels <= max_channels,
          "give 1 to 4 images of a subject, not " + std::to_string(channels));
}

void model::check_image(const ImageView& image, const Grid& grid, const std::string& role) {
  require(image.grid.size == grid.size, role + " has " + size_text(image.grid) +
                                            " voxels, but the image has " + size_text(grid) +
                                            "; resample it onto the image's grid");
  require(image.data != nullptr, role + " has no voxel data");
}

void model::check_grid(const Grid& grid) {
  require(std::ranges::all_of(grid.size, [](std::size_t size) { return size >= 1 && size <= longest_axis; }),
          "the image has " + size_text(grid) + " voxels; each axis must have 1 to 65535");
  // Kernels count the values of all channels, and their borders, in 31 bits.
  require(grid.voxels() <= 450'000'000,
          "the image has " + size_text(grid) +
              " voxels, and may have at most 450 million; crop it or resample it");
  require(std::ranges::all_of(grid.spacing_mm, [](double mm) { return mm > 0 && std::isfinite(mm); }),
          "the voxel spacing must be positive along each axis");
}

void model::check_input(const Input& input, const Options& options) {
  validate(options);
  check_channel_count(input.channels.size());
  const Grid& grid = input.channels[0].grid;
  check_grid(grid);
  for (std::size_t c = 0; c < input.channels.size(); ++c) {
    check_image(input.channels[c], grid, "channel " + std::to_string(c + 1));
  }
  if (input.mask) check_image(*input.mask, grid, "the mask");
  for (std::size_t k = 0; k < input.priors.size(); ++k) {
    check_image(input.priors[k], grid, "prior " + std::to_string(k + 1));
  }

  check_counts(input, options);
}

void model::check_counts(const Input& input, const Options& options) {
  const auto classes = static_cast<std::size_t>(options.classes);
  require(input.priors.empty() || input.priors.size() == classes,
          "there are " + std::to_string(input.priors.size()) + " priors for " + std::to_string(classes) +
              " classes; give one a class, in label order");
  require(options.start_means.empty() || options.start_means.size() == classes * input.channels.size(),
          "there are " + std::to_string(options.start_means.size()) + " start means; give " +
              std::to_string(classes) + " for each channel");
}

void model::refuse_empty(const Grid& grid, bool mask_is_given, bool for_want_of_finite_voxels) {
  const std::string counts = "0 of " + std::to_string(grid.voxels()) + " voxels, 0 distinct values";
  if (for_want_of_finite_voxels)
    throw InputError("empty_mask",
                     "nothing to segment (" + counts + "): every voxel in the mask is NaN or infinite");
  if (mask_is_given)
    throw InputError("empty_mask",
                     "the mask is empty (" + counts + "); its voxels must be above 0.5 in the brain");
  throw InputError("empty_mask", "the image is blank, so the mask is empty (" + counts +
                                     "); check that it is the right file");
}

bool model::DistinctValues::add(float value) {
  ++voxels_;
  if (seen_.size() < needed() && std::ranges::count(seen_, value) == 0) seen_.push_back(value);
  return seen_.size() == needed();
}

void model::DistinctValues::require_enough(std::size_t channel, std::size_t channels) const {
  if (seen_.size() == needed()) return;
  throw InputError("too_few_values", (channels > 1 ? "channel " + std::to_string(channel + 1) : "the image") +
                                         " has " + std::to_string(seen_.size()) + " distinct value" +
                                         (seen_.size() > 1 ? "s" : "") + " in the " +
                                         std::to_string(voxels_) + " voxels of the mask, too few for " +
                                         std::to_string(classes_) +
                                         " classes; check that it is a scan, not a mask or a label map");
}

void model::check_content(const Input& input, int classes) {
  const Grid& grid = input.channels[0].grid;
  const auto value_of = [](const ImageView& image, std::size_t i) {
    return image.visit([i](const auto* voxels) { return static_cast<double>(voxels[i]); });
  };
  for (std::size_t c = 0; c < input.channels.size(); ++c) {
    DistinctValues values(classes);
    bool any_wanted = false;
    for (std::size_t i = 0; i < grid.voxels(); ++i) {
      if (input.mask ? !(value_of(*input.mask, i) > 0.5) : value_of(input.channels[0], i) == 0) continue;
      any_wanted = true;
      const double value = value_of(input.channels[c], i);
      if (std::abs(value) <= std::numeric_limits<float>::max() && values.add(static_cast<float>(value)))
        break;
    }
    if (values.voxels() == 0) refuse_empty(grid, input.mask.has_value(), any_wanted);
    values.require_enough(c, input.channels.size());
  }
}

}  // namespace mixel
