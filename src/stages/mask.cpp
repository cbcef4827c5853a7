#include "stages/mask.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "image/blur.hpp"
#include "image/parts.hpp"
#include "image/threshold.hpp"
#include "mixel/error.hpp"
#include "stages/overview.hpp"

namespace mixel::stages {
namespace {

void tell(BrainMask& mask, const Notice& notice) {
  mask.notices.push_back(notice);
  if (notice.level == Notice::Level::note) {
    mask.note = notice.message;
  } else {
    mask.warnings.push_back(notice.message);
  }
}

/// Cells that are above 0.5 only in islands are lowered, and those below it only in holes are raised.
void make_solid(image::Volume& field) {
  std::vector<std::uint8_t> inside(field.values.size());
  std::ranges::transform(field.values, inside.begin(), [](float value) { return value > 0.5F; });
  image::keep_largest_part(inside, field.grid);
  image::fill_holes(inside, field.grid);
  for (std::size_t i = 0; i < inside.size(); ++i) {
    if ((field.values[i] > 0.5F) != (inside[i] != 0)) field.values[i] = inside[i];
  }
}

/// Above 0.5 in the brain and in the part of the cavity that lies within about 3 mm of it.
image::Volume brain_with_csf(const Labelling& labelling, const support::Workers& workers) {
  // Together these passes have a deviation of 3 mm. That closes the sulci, and leaves this share of the brain
  // at 3 mm from a flat surface.
  constexpr double blur_mm = 2;
  constexpr int passes = 4;
  constexpr float near_share = 0.16F;
  ClassWeights is_brain{};
  std::fill(is_brain.begin() + network::lateral_ventricle, is_brain.end(), 1.0F);
  image::Volume field = image::blurred(weighted_map(labelling, is_brain, workers), blur_mm, passes, workers);
  for (std::size_t i = 0; i < field.values.size(); ++i) {
    const float cavity = 1 - static_cast<float>(labelling.cells[i][network::outside]) / network::whole_cell;
    field.values[i] = std::min(cavity, field.values[i] * (0.5F / near_share));
  }
  make_solid(field);
  return field;
}

void leave_out_background(const ImageView& image, double background, std::vector<std::uint8_t>& mask) {
  image.visit([&](const auto* voxels) {
    std::transform(voxels, voxels + mask.size(), mask.begin(), mask.begin(),
                   [background](double value, bool inside) {
                     return inside && std::isfinite(value) && value != background;
                   });
  });
  if (std::ranges::find(mask, 1) == mask.end())
    throw InputError("empty_image",
                     "The image holds nothing but background. Check that it is the right file.");
}

/// The area of the mask on the faces of the image, in cm².
double cut_area(const std::vector<std::uint8_t>& mask, const Grid& grid) {
  const std::array<std::size_t, 3> strides{1, grid.size[0], grid.size[0] * grid.size[1]};
  double area = 0;
  for (int a = 0; a < 3; ++a) {
    const int u = (a + 1) % 3;
    const int v = (a + 2) % 3;
    for (std::size_t k = 0; k < grid.size[u] * grid.size[v]; ++k) {
      const std::size_t first = k % grid.size[u] * strides[u] + k / grid.size[u] * strides[v];
      area += (mask[first] + mask[first + (grid.size[a] - 1) * strides[a]]) * grid.spacing_mm[u] *
              grid.spacing_mm[v] / 100;
    }
  }
  return area;
}

void tell_doubts(BrainMask& mask, const Grid& grid, double cavity_ml) {
  // From an infant of a few months to the largest adults.
  constexpr double least_ml = 600;
  constexpr double most_ml = 2400;
  // The lower brain stem leaves the field of view in many a good scan.
  constexpr double harmless_cut_cm2 = 25;
  if (const double cut_cm2 = cut_area(mask.voxels, grid); cut_cm2 > harmless_cut_cm2) {
    tell(mask, {"brain_cut_off", "The field of view cuts through the brain over " +
                                     std::to_string(std::lround(cut_cm2)) +
                                     " cm², so the volumes are those of only a part of it."});
  } else if (cavity_ml < least_ml || cavity_ml > most_ml) {
    tell(mask, {"implausible_mask", "The extracted brain measures " + std::to_string(std::lround(cavity_ml)) +
                                        " ml, which is implausible for a human."});
  }
}

BrainMask by_network(const ImageView& image, MaskMode mode, const Survey& surveyed, const Sighting& sighting,
                     const support::Workers& workers) {
  BrainMask mask;
  mask.voxels = image::voxels_above(brain_with_csf(sighting.labelling, workers), 0.5F, image.grid, workers);
  if (sighting.surroundings == Surroundings::head) {
    mask.extracted = true;
    tell_doubts(mask, image.grid, sighting.cavity_ml);
    if (mode == MaskMode::by_image)
      tell(mask, {"brain_extracted", "The image is a whole head, so the brain was extracted from it.",
                  Notice::Level::note});
    return mask;
  }
  leave_out_background(image, surveyed.background.value_or(0), mask.voxels);
  mask.extracted = mode == MaskMode::brain;
  if (sighting.surroundings == Surroundings::halo) {
    tell(mask, {"halo_removed",
                "The image fades into its background, as after resampling, so the faint voxels around the "
                "brain were "
                "left out of the mask.",
                Notice::Level::note});
  } else if (sighting.surroundings == Surroundings::rim) {
    tell(mask,
         {"rim_removed",
          "The image was stripped loosely, so the dura and bone around the brain were left out of the mask.",
          Notice::Level::note});
  }
  return mask;
}

BrainMask as_stripped(const ImageView& image, MaskMode mode, const Survey& surveyed) {
  BrainMask mask;
  const double background = surveyed.background.value_or(0);
  if (mode == MaskMode::by_image && background == 0) return mask;
  mask.voxels.assign(image.grid.voxels(), 1);
  leave_out_background(image, background, mask.voxels);
  if (mode == MaskMode::brain) {
    tell(mask,
         {"already_stripped", "The image is already skull-stripped, so the mask is all but its background.",
          Notice::Level::note});
  } else {
    tell(mask, {"constant_background",
                "The image's background is a constant other than 0, and was left out of the mask.",
                Notice::Level::note});
  }
  return mask;
}

/// For a test object, which has no brain to find.
BrainMask all_but_air(const ImageView& image, const support::Workers& workers) {
  constexpr double cell_mm = 2;
  constexpr std::size_t most_cells = 1 << 22;
  constexpr float least_object = 0.25F;
  image::Volume cells = overview(image, limits_of(image), cell_mm, most_cells, workers);
  for (float& value : cells.values) value = std::min(value * (0.5F / least_object), 1.0F);
  make_solid(cells);
  BrainMask mask;
  mask.voxels = image::voxels_above(cells, 0.5F, image.grid, workers);
  tell(mask, {"not_a_head",
              "The image shows neither a head nor a stripped brain, so the mask is all that stands out from "
              "the air."});
  return mask;
}

}  // namespace

BrainMask mask_for(const ImageView& image, MaskMode mode, const Survey& surveyed,
                   const std::optional<Sighting>& sighting, const support::Workers& workers) {
  if (mode == MaskMode::nonzero) return {};
  if (sighting && (sighting->surroundings != Surroundings::nothing || mode == MaskMode::brain))
    return by_network(image, mode, surveyed, *sighting, workers);
  if (!sighting && surveyed.subject == Subject::unmasked) return all_but_air(image, workers);
  if (!sighting && surveyed.subject == Subject::head)
    throw InputError("no_brain_found", "The image is not skull-stripped, and no brain was found in it.");
  return as_stripped(image, mode, surveyed);
}

}  // namespace mixel::stages
