#include "stages/find/mask.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "image/trilinear.hpp"
#include "mixel/error.hpp"
#include "ops/blur.hpp"
#include "ops/fill.hpp"
#include "ops/parts.hpp"
#include "ops/resample.hpp"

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

/// Lowers the cells that are above 0.5 only in islands, and raises those below it only in holes. Returns the
/// runs of the part that is kept, without its holes.
std::vector<model::Run> make_solid(Queue& queue, const DeviceImage& field) {
  model::BitMask changed = ops::download(queue, ops::mask_of(queue, field, ops::Test::above(0.5F)));
  model::BitMask solid = changed;
  std::vector<model::Run> runs = ops::keep_largest_part(solid);
  ops::fill_holes(solid);
  std::ranges::transform(changed.words, solid.words, changed.words.begin(), std::bit_xor());
  std::vector<ops::Entry> entries;
  for (const model::Run& run : changed.runs()) {
    for (int x = run.first; x < run.end; ++x)
      entries.push_back({std::uint32_t(run.index(x, field.grid)), solid.has(x, run.y, run.z) ? 1.0F : 0.0F});
  }
  ops::scatter(queue, entries, field);
  return runs;
}

/// The voxels of `grid` where the field is above 0.5, once it is made solid.
ops::Mask solid_mask(Queue& queue, const DeviceImage& field, const Grid& grid) {
  // Only the box of voxels around the solid is resampled.
  const image::Affine to_voxel = image::voxel_map(field.grid, grid);
  const image::PointMap map(to_voxel);
  Eigen::AlignedBox4f reached;
  for (const model::Run& run : make_solid(queue, field)) {
    for (const int x : {run.first, run.end - 1})
      reached.extend(map(image::point_of(std::array{x, run.y, run.z})).matrix());
  }
  const image::Vector cell = to_voxel.linear().cwiseAbs().rowwise().sum();
  std::array<int, 3> first{};
  std::array<std::size_t, 3> size{};
  for (int a = 0; a < 3; ++a) {
    const double last = static_cast<double>(grid.size[a]) - 1;
    first[a] = static_cast<int>(std::clamp(reached.min()[a] - cell[a], 0.0, last));
    if (a == 0) first[a] -= first[a] % STRIP;
    size[a] = static_cast<int>(std::clamp<double>(reached.max()[a] + cell[a], first[a], last)) - first[a] + 1;
  }
  const Grid box =
      image::grid_of(size, image::voxel_to_world(grid) * Eigen::Translation3d(first[0], first[1], first[2]));
  return {grid, first, ops::mask_of(queue, ops::resample(queue, field, box), ops::Test::above(0.5F)).words};
}

/// This is above 0.5 in the brain, and in the part of the cavity that lies within about 3 mm of it.
DeviceImage brain_with_csf(Queue& queue, const DeviceImage& labelling) {
  // Together these passes have a deviation of 3 mm. That closes the sulci, and leaves this share of the brain
  // at 3 mm from a flat surface.
  constexpr double blur_mm = 2;
  constexpr int passes = 4;
  constexpr float near_share = 0.16F;
  Weighing is_brain;
  std::fill(is_brain.weights.begin() + network::lateral_ventricle, is_brain.weights.end(), 1.0F);
  Weighing in_cavity{.added = 1,
                     .ceiling = ops::blur(queue, weigh_classes(queue, labelling, is_brain), blur_mm, passes),
                     .ceiling_gain = 0.5F / near_share};
  in_cavity.weights[network::outside] = -1;
  return weigh_classes(queue, labelling, in_cavity);
}

engine::Selection without_background(Queue& queue, const ops::Mask& mask, const Scan& scan) {
  ops::narrow(queue, mask, scan.voxels,
              ops::Test::other_than(static_cast<float>(scan.surveyed.background.value_or(0))));
  engine::Selection selection(queue, mask);
  if (std::ranges::all_of(selection.bits.words, std::logical_not()))
    throw InputError("empty_image",
                     "The image holds nothing but background. Check that it is the right file.");
  return selection;
}

/// The area of the mask on the faces of the image, in cm².
double cut_area(const model::BitMask& mask) {
  const Grid& grid = mask.grid;
  const auto end = [&](int a) { return mask.first[a] + mask.size[a] * (a == 0 ? STRIP : 1); };
  double area = 0;
  for (int face = 0; face < 6; ++face) {
    const int a = face / 2;
    const int u = (a + 1) % 3;
    const int v = (a + 2) % 3;
    std::array<int, 3> voxel{};
    voxel[a] = face % 2 * (static_cast<int>(grid.size[a]) - 1);
    if (voxel[a] < mask.first[a] || voxel[a] >= end(a)) continue;
    int cut = 0;
    for (voxel[v] = mask.first[v]; voxel[v] < end(v); ++voxel[v]) {
      for (voxel[u] = mask.first[u]; voxel[u] < end(u); ++voxel[u])
        cut += mask.has(voxel[0], voxel[1], voxel[2]) ? 1 : 0;
    }
    area += cut * grid.spacing_mm[u] * grid.spacing_mm[v] / 100;
  }
  return area;
}

void tell_doubts(BrainMask& mask, const model::BitMask& voxels, double cavity_ml) {
  // From an infant of a few months to the largest adults.
  constexpr double least_ml = 600;
  constexpr double most_ml = 2400;
  // The lower brain stem leaves the field of view in many a good scan.
  constexpr double harmless_cut_cm2 = 25;
  if (const double cut_cm2 = cut_area(voxels); cut_cm2 > harmless_cut_cm2) {
    tell(mask, {"brain_cut_off", "The field of view cuts through the brain over " +
                                     std::to_string(std::lround(cut_cm2)) +
                                     " cm², so the volumes are those of only a part of it."});
  } else if (cavity_ml < least_ml || cavity_ml > most_ml) {
    tell(mask, {"implausible_mask", "The extracted brain measures " + std::to_string(std::lround(cavity_ml)) +
                                        " ml, which is implausible for a human."});
  }
}

FoundMask by_network(Queue& queue, MaskMode mode, const Scan& scan, const Sighting& sighting) {
  const ops::Mask mask = solid_mask(queue, brain_with_csf(queue, sighting.labelling), scan.voxels.grid);
  if (sighting.surroundings == Surroundings::head) {
    FoundMask found{{queue, mask}, {.extracted = true}};
    tell_doubts(found.about, found.selection.bits, sighting.cavity_ml);
    if (mode == MaskMode::by_image)
      tell(found.about, {"brain_extracted", "The image is a whole head, so the brain was extracted from it.",
                         Notice::Level::note});
    return found;
  }
  if (scan.voxels.type == ScalarType::float32) ops::narrow(queue, mask, scan.voxels, ops::Test::finite());
  FoundMask found{without_background(queue, mask, scan), {.extracted = mode == MaskMode::brain}};
  if (sighting.surroundings == Surroundings::halo) {
    tell(found.about,
         {"halo_removed",
          "The image fades into its background, as after resampling, so the faint voxels around the "
          "brain were left out of the mask.",
          Notice::Level::note});
  } else if (sighting.surroundings == Surroundings::rim) {
    tell(found.about,
         {"rim_removed",
          "The image was stripped loosely, so the dura and bone around the brain were left out of the mask.",
          Notice::Level::note});
  }
  return found;
}

FoundMask all_but_background(Queue& queue, MaskMode mode, const Scan& scan) {
  FoundMask found{without_background(queue, ops::mask_of(queue, scan.voxels, ops::Test::finite()), scan)};
  if (mode == MaskMode::brain) {
    tell(found.about,
         {"already_stripped", "The image is already skull-stripped, so the mask is all but its background.",
          Notice::Level::note});
  } else {
    tell(found.about, {"constant_background",
                       "The image's background is a constant other than 0, and was left out of the mask.",
                       Notice::Level::note});
  }
  return found;
}

FoundMask all_but_air(Queue& queue, const Scan& scan) {
  constexpr double cell_mm = 2;
  constexpr std::size_t most_cells = 1 << 22;
  constexpr float least_object = 0.25F;
  const DeviceImage cells = overview(queue, scan.voxels, scan.limits, cell_mm, most_cells);
  const DeviceImage field =
      ops::resample(queue, cells, cells.grid, {.gain = 0.5F / least_object, .high = 1, .nearest = true});
  FoundMask found{{queue, solid_mask(queue, field, scan.voxels.grid)}};
  tell(found.about,
       {"not_a_head",
        "The image shows neither a head nor a stripped brain, so the mask is all that stands out from "
        "the air."});
  return found;
}

}  // namespace

MaskMethod mask_method(MaskMode mode, const Survey& surveyed, const Sighting* sighting) {
  if (mode == MaskMode::nonzero) return MaskMethod::nonzero;
  if (sighting != nullptr) {
    if (sighting->surroundings != Surroundings::nothing || mode == MaskMode::brain)
      return MaskMethod::by_network;
  } else if (surveyed.subject == Shows::unmasked) {
    return MaskMethod::all_but_air;
  } else if (surveyed.subject == Shows::head) {
    throw InputError("no_brain_found", "The image is not skull-stripped, and no brain was found in it.");
  }
  const bool is_zero_around = surveyed.background.value_or(0) == 0;
  return mode == MaskMode::by_image && is_zero_around ? MaskMethod::nonzero : MaskMethod::all_but_background;
}

FoundMask find_mask(Queue& queue, MaskMethod method, MaskMode mode, const Scan& scan,
                    const Sighting* sighting) {
  if (method == MaskMethod::by_network) return by_network(queue, mode, scan, *sighting);
  if (method == MaskMethod::all_but_background) return all_but_background(queue, mode, scan);
  if (method == MaskMethod::all_but_air) return all_but_air(queue, scan);
  return {{queue, engine::given_mask(queue, scan.voxels, {})}};
}

}  // namespace mixel::stages
