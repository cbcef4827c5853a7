#include "extraction/flat_head.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "extraction/bias.hpp"
#include "extraction/morphology.hpp"
#include "extraction/quantiles.hpp"

namespace mixel::extraction {
namespace {

constexpr float brightest_white = 1.25F;
/// The cerebellum reaches this far beyond the white matter of the cerebrum.
constexpr int margin_cells = static_cast<int>(60 / cell_mm);

/// What lies `depth_mm` deep in tissue that is brighter than `darkest` and is not fat.
Region deep_in(const FlatHead& head, float darkest, float depth_mm) {
  const Field& image = head.image;
  const Region tissue =
      where(image.box, [&](int i) { return (image[i] > darkest) & (image[i] < brightest_white); });
  return eroded(tissue, depth_mm) & head.in_view;
}

/// The white matter with the thick tissue that joins it, no farther than `reach_mm` in case that leads
/// astray.
Region with_solid_tissue(const FlatHead& head, float greyness, float depth_mm, float reach_mm) {
  Region solid;
  Region near;
  side_by_side({[&] { solid = deep_in(head, head.csf + greyness * (head.grey - head.csf), depth_mm); },
                [&] { near = dilated(head.white, reach_mm); }});
  return connected_to(head.white | (solid & near), head.white);
}

/// The hemispheres may come apart. Lesser parts may be fat or marrow that the first guess ran into.
Region main_parts(const Region& region) {
  const auto parts = Parts(region).largest();
  Region kept(region.box);
  for (const auto& part : parts) {
    if (5 * part.cells < parts.front().cells) break;
    add(part, kept);
  }
  return kept;
}

void measure_tissues(FlatHead& head) {
  std::optional<Quantiles> amid;
  side_by_side({[&] {
                  // Amid the white matter there is no bone or air: the darkest cells are ventricles and
                  // sulci.
                  amid.emplace(head.image, eroded(dilated(head.white, 20), 20) & head.in_view);
                },
                [&] {
                  const Region below_white =
                      where(head.image.box, [&](int i) { return head.image[i] < 0.9F; });
                  const Region cortex = (dilated(head.white, 6.5F) - dilated(head.white, 3)) & below_white;
                  head.grey = std::max(Quantiles(head.image, cortex).at(0.5), 0.3F);
                }});
  head.csf = std::clamp(amid->at(0.02), 0.02F, 0.6F * head.grey);
  head.pure_csf = std::clamp(amid->at(0.005), 0.02F, head.csf);
  // At most 55% of that is white matter, so if more passes for it, the contrast is low and calls for a
  // stricter limit.
  head.darkest_white = std::clamp(amid->at(0.45), head.darkest_white, 0.93F);
}

/// Whether nearly all that lies around the part is as bright as brain, as neither bone nor fat is.
bool lies_in_brain(const Part& part, const Region& parts, const FlatHead& head) {
  int around = 0;
  int foreign = 0;
  for (const Run& run : part.runs) {
    for_each_face(run, parts, [&](Cell cell, int axis, int sign) {
      const int i = parts.box.index(cell);
      for (int away = 1; away <= 2; ++away) {
        cell[axis] += sign;
        if (!head.in_view.has(cell)) return;
      }
      const int step = sign * parts.box.stride(axis);
      const float beyond = (head.image[i + 2 * step] + head.image[i + 3 * step]) / 2;
      ++around;
      foreign += beyond < head.csf || beyond > 1.1F;
    });
  }
  return 25 * foreign < around;
}

/// Adds the parts of `thick` that are white matter too. The midbrain is darker than white matter and may part
/// the cerebellum's from the rest, so a large part may also be reached through solid grey tissue.
void add_outlying_white_matter(FlatHead& head, const Region& thick) {
  constexpr float large_ml = 2.5F;
  const Parts parts(thick);
  const Region attached = parts.holding(head.white);
  const Region candidates = parts.holding(with_solid_tissue(head, 0.7F, 4, 30)) - head.white;
  for (const auto& part : Parts(candidates).largest()) {
    const bool large = static_cast<float>(part.cells) * cell_ml >= large_ml;
    const Run& run = part.runs.front();
    const bool is_attached = attached.next(run.y, run.z, run.first, true) == run.first;
    if ((large || is_attached) && lies_in_brain(part, candidates, head)) add(part, head.white);
  }
}

void crop(FlatHead& head, const Box& box) {
  head.image = extended(head.image, box);
  head.in_view = reframed(reframed(head.in_view, box.grown(-1)), box);
  head.white = reframed(head.white, box);
  head.core = reframed(head.core, box);
}

}  // namespace

FlatHead flatten(const Field& image, const Region& plateau) {
  const Box box = bounds(plateau).grown(margin_cells).within(image.box.grown(1));
  const Field biased = extended(image, box);
  FlatHead head;
  head.in_view = reframed(Region(box.grown(-1), true), box);
  head.white = reframed(plateau, box);
  // The first field finds the white matter, and that gives a better field.
  for (int round = 0; round < 2; ++round) {
    head.image = without_bias(biased, head.white);
    const Region thick = deep_in(head, head.darkest_white, cell_mm);
    head.white = main_parts(thick & dilated(head.white, 2 * cell_mm));
    if (count(head.white) == 0) return head;
    measure_tissues(head);
    add_outlying_white_matter(head, thick);
  }
  head.core = with_solid_tissue(head, 0.8F, 5, 24);
  crop(head, bounds(head.core).grown(static_cast<int>(reach_from_core_mm / cell_mm) + 1).within(box));
  return head;
}

}  // namespace mixel::extraction
