#include "model/validation.hpp"

#include <algorithm>
#include <cmath>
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

  const auto classes = static_cast<std::size_t>(options.classes);
  require(input.priors.empty() || input.priors.size() == classes,
          "there are " + std::to_string(input.priors.size()) + " priors for " + std::to_string(classes) +
              " classes; give one a class, in label order");
  require(options.start_means.empty() || options.start_means.size() == classes * input.channels.size(),
          "there are " + std::to_string(options.start_means.size()) + " start means; give " +
              std::to_string(classes) + " for each channel");
}

}  // namespace mixel
