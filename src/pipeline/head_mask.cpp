#include "pipeline/head_mask.hpp"

#include <algorithm>

#include "extraction/morphology.hpp"
#include "extraction/quantiles.hpp"
#include "extraction/resample.hpp"
#include "mixel/error.hpp"
#include "pipeline/neighbourhood.hpp"
#include "pipeline/placement.hpp"

namespace mixel::pipeline {
namespace {

using extraction::Field;
using extraction::Region;

/// How far the brain's edge may lie inside and outside the atlas's.
constexpr float inwards_mm = 7;
constexpr float outwards_mm = 3;
/// The radius of the thickest bridge to the scalp or the eyes that is cut, and of the widest sulcus that is
/// closed.
constexpr float bridge_mm = 3;
constexpr float sulcus_mm = 8;

/// Where the cells of src/extraction lie: they share the image's centre.
Grid cell_grid(const Grid& grid, const extraction::Box& box) {
  image::Vector scale;
  image::Vector first;
  for (int a = 0; a < 3; ++a) {
    scale[a] = extraction::cell_mm / grid.spacing_mm[a];
    first[a] = (static_cast<double>(grid.size[a]) - 1 - (box.size[a] - 1) * scale[a]) / 2;
  }
  return image::grid_of({std::size_t(box.size[0]), std::size_t(box.size[1]), std::size_t(box.size[2])},
                        image::voxel_to_world(grid) * Eigen::Translation3d(first) * Eigen::Scaling(scale));
}

Region atlas_brain(const Grid& cells, const extraction::Box& box, const Atlas& atlas,
                   const registration::Deformation& deformation, const support::Workers& workers) {
  const image::Trilinear parts(atlas.head[0].grid);
  const image::PointMap to_part(image::voxel_to_world(atlas.head[0].grid).inverse());
  Field brain(box);
  workers.for_each(cells.size[2], [&](std::size_t z) {
    image::for_each_in_plane(cells, z, [&](std::size_t i, const image::Vector& world) {
      float inside = 0;
      parts.around(to_part(deformation.to_atlas(image::point_of(world))), [&](int index, float weight) {
        inside += weight *
                  (atlas.head[0].values[index] + atlas.head[1].values[index] + atlas.head[2].values[index]);
      });
      brain.values[i] = inside;
    });
  });
  return where(box, [&](int i) { return brain[i] > 0.5F; });
}

/// 1 at the brain's usual brightness, whatever the coil's shading.
Field evened(Field cells, const Region& core, const support::Workers& workers) {
  using namespace extraction;
  // Neither CSF nor a lesion.
  constexpr float darkest = 0.6F;
  constexpr float brightest = 1.6F;
  const float usual = std::max(Quantiles(cells, core).at(0.5), 1e-3F);
  Volume<std::uint8_t> typical(cells.box, 0);
  set_where(core, typical, [&](int i) { return cells[i] > darkest * usual && cells[i] < brightest * usual; });
  const Cell& size = cells.box.size;
  image::Volume volume{image::grid_of({std::size_t(size[0]), std::size_t(size[1]), std::size_t(size[2])},
                                      image::Affine(Eigen::Scaling(double{cell_mm}))),
                       {cells.values.begin(), cells.values.end()}};
  divide_by_local_mean(volume, typical.values, usual, workers);
  std::ranges::copy(volume.values, cells.values.begin());
  return cells;
}

/// The outermost cells that are under half as bright as one next to them. A little bright CSF lights a cell
/// that is mostly bone.
Region dim_rim(const Region& brain, const Field& cells) {
  using namespace extraction;
  const Box& box = cells.box;
  const Field inside = as_field(brain);
  Volume<std::uint8_t> dim(box, 0);
  set_where((brain - eroded(brain, cell_mm)) & reframed(Region(box.grown(-1), true), box), dim, [&](int i) {
    float brightest = 0;
    for (int k = 0; k < 27; ++k) {
      const int next = i + (k % 3 - 1) + (k / 3 % 3 - 1) * box.stride(1) + (k / 9 - 1) * box.stride(2);
      brightest = std::max(brightest, inside[next] * cells[next]);
    }
    return cells[i] < brightest / 2;
  });
  return where(box, [&](int i) { return dim[i] != 0; });
}

}  // namespace

std::vector<std::uint8_t> extract_by_atlas(const ImageView& image, Contrast contrast, const Atlas& atlas,
                                           const registration::Deformation& deformation,
                                           const support::Workers& workers) {
  using namespace extraction;
  const Crew crew(workers);
  const image::Limits limits = limits_of(image);
  const Field whole = to_cells(image, {.air = limits.low, .bright = limits.high});
  const Region in_view =
      atlas_brain(cell_grid(image.grid, whole.box), whole.box, atlas, deformation, workers);
  if (count(in_view) == 0) throw InputError("no_brain_found", "No brain was found in the image.");
  // Beyond the field of view the outer cells go on, so that a slab's cut faces are no surface.
  const Box box = bounds(in_view).grown(8);
  const Region expected = extended(in_view, box);
  const Region core = eroded(expected, inwards_mm);
  const Region allowed = dilated(expected, outwards_mm);
  const Field cells = evened(extended(whole, box), core, workers);

  // Bone is dark in every contrast, and parts the brain from the scalp.
  const bool fluid_is_dark = contrast == Contrast::t1 || contrast == Contrast::flair;
  const float level = Quantiles(cells, core).at(0.5) * (fluid_is_dark ? 0.6F : 0.9F);
  const Region lit = core | (allowed & where(box, [&](int i) { return cells[i] > level; }));
  const Region tissue = lit & dilated(connected_to(eroded(lit, bridge_mm), core), bridge_mm + 1);
  const float margin_mm = fluid_is_dark ? 2 : 0;
  const Region brain = filled(eroded(dilated(tissue, sulcus_mm), sulcus_mm - margin_mm));
  return to_voxels(blurred(as_field(fluid_is_dark ? brain : brain - dim_rim(brain, cells))), image.grid);
}

}  // namespace mixel::pipeline
