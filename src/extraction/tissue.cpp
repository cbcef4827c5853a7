#include "extraction/tissue.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "extraction/bias.hpp"
#include "extraction/min_cut.hpp"
#include "extraction/morphology.hpp"

namespace mixel::extraction {
namespace {

/// Nothing in the brain is as bright as this.
constexpr float fat = 1.25F;

Field divided(const Field& image, const Field& level) {
  return tabulate<float>(image.box, [&](int i) { return image[i] / level[i]; });
}

/// The bulk of tissue that is at least so grey and is not fat, `depth_mm` inside its surface.
Region bulk(const FlatHead& head, float greyness, float depth_mm) {
  const float low = head.csf + greyness * (head.grey - head.csf);
  return eroded(where(head.image.box, [&](int i) { return (head.image[i] > low) & (head.image[i] < fat); }),
                depth_mm) &
         head.in_view;
}

Region thick_and_white(const FlatHead& head) {
  const Field& image = head.image;
  const float low = 0.85F;
  return eroded(where(image.box, [&](int i) { return (image[i] > low) & (image[i] < fat); }), cell_mm) &
         head.in_view;
}

/// The hemispheres and the brainstem may come apart. Lesser parts may be fat or marrow that the seeds ran
/// into.
Region main_parts(const Region& region) {
  const auto parts = components(region);
  Region kept(region.box);
  for (const auto& part : parts) {
    if (5 * part.size() < parts.front().size()) break;
    for (const int i : part) kept[i] = 1;
  }
  return kept;
}

void measure_tissues(FlatHead& head) {
  const Box& box = head.image.box;
  const Region cortex = dilated(head.white, 6.5F) - dilated(head.white, 3);
  head.grey =
      quantile(values_in(head.image, cortex & where(box, [&](int i) { return head.image[i] < 0.9F; })), 0.5);
  const Region amid = eroded(dilated(head.white, 20), 20) & head.in_view;
  head.csf = std::min(quantile(values_in(head.image, amid), 0.02), 0.6F * head.grey);
}

/// Whether nearly all that lies around the part is as bright as brain, as neither bone nor fat is.
bool lies_in_brain(const std::vector<int>& part, const Region& parts, const FlatHead& head) {
  int around = 0;
  int foreign = 0;
  for (const int i : part) {
    for (const int step : parts.box.steps()) {
      if (parts[i + step] || !head.in_view[i + step] || !head.in_view[i + 2 * step]) continue;
      const float beyond = (head.image[i + 2 * step] + head.image[i + 3 * step]) / 2;
      ++around;
      foreign += beyond < head.csf || beyond > 1.1F;
    }
  }
  return foreign < 0.04 * around;
}

/// The midbrain is darker than white matter and may part the cerebellum's from the rest, but it is thick.
void add_outlying_white_matter(FlatHead& head) {
  const Region bridge =
      connected_to(head.white | (bulk(head, 0.7F, 4) & dilated(head.white, 30)), head.white);
  const Region candidates = connected_to(thick_and_white(head) - head.white, bridge);
  for (const auto& part : components(candidates)) {
    if (static_cast<float>(part.size()) * cell_ml < 1) break;
    if (!lies_in_brain(part, candidates, head)) continue;
    for (const int i : part) head.white[i] = 1;
  }
}

/// For each cell, the darkest point of the brightest way there from white matter.
Field brightest_way(const FlatHead& head, const Region& allowed) {
  constexpr int levels = 100;
  const auto steps = head.image.box.steps();
  Field way(head.image.box);
  Region open = allowed;
  std::vector<std::vector<int>> waiting(levels + 1);
  for (int i = 0; i < way.cells(); ++i) {
    if (!head.white[i] || !open[i]) continue;
    waiting[levels].push_back(i);
    open[i] = 0;
  }
  for (int level = levels; level > 0; --level) {
    for (std::size_t next = 0; next < waiting[level].size(); ++next) {
      const int i = waiting[level][next];
      way[i] = static_cast<float>(level) / levels;
      for (const int step : steps) {
        if (!open[i + step]) continue;
        open[i + step] = 0;
        waiting[std::min(level, static_cast<int>(levels * ramp(head.image[i + step], 0, 1) + 0.5F))]
            .push_back(i + step);
      }
    }
  }
  return way;
}

}  // namespace

FlatHead flatten(const Field& whole, const Region& plateau) {
  const Box box = bounds(plateau).grown(30).within(whole.box.grown(1));
  const Field image = extended(whole, box);
  FlatHead head;
  head.in_view = reframed(Region(whole.box.within(box.grown(-1)), 1), box);
  head.white = reframed(plateau, box);
  for (int round = 0; round < 2; ++round) {
    head.image = divided(image, white_level(image, head.white));
    head.white = main_parts(connected_to(thick_and_white(head), head.white));
    measure_tissues(head);
    add_outlying_white_matter(head);
  }
  head.core = connected_to(head.white | (bulk(head, 0.85F, 5) & dilated(head.white, 24)), head.white);
  return head;
}

Region cut_out_tissue(const FlatHead& head) {
  const Box& box = head.image.box;
  const Region solid =
      eroded(where(box, [&](int i) { return head.greyness(i) > 0.6F && head.image[i] < 1.3F; }), 4);
  const Field away = distance_to(head.core, 30);
  const Region near = where(box, [&](int i) { return head.in_view[i] && away[i] <= 30; });
  const Field way = brightest_way(head, near);
  constexpr float unit = 1000;
  CutCosts costs;
  const float a = 0.3, b = 0.1, c = 3, dk = 0.3, d0 = 8, d1 = 20, t0 = .4, t1 = 1.1, eps = .02;
  costs.preference = tabulate<std::int32_t>(box, [&](int i) {
    if (!near[i]) return -100 * unit;
    if (head.white[i]) return 100 * unit;
    const float tissue = ramp(head.greyness(i), 0.3F, 0.7F);
    const float rise = std::max(0.0F, head.image[i] - way[i] - 0.03F);
    return unit * (a * tissue * ramp(away[i], d0 + 4, d0 - 2) - dk * (1 - tissue) -
                   (solid[i] ? 0 : b) * ramp(away[i], d0, d1) - c * rise);
  });
  for (int axis = 0; axis < 3; ++axis) {
    const int step = box.stride(axis);
    costs.bond[axis] = tabulate<std::int16_t>(box, [&](int i) {
      if (!head.in_view[i] || !head.in_view[i + step]) return 0.0F;
      const float light = ramp(std::min(head.greyness(i), head.greyness(i + step)), t0, t1);
      return unit * (eps + light * light);
    });
  }
  return connected_to(minimum_cut(costs), head.white);
}

Field envelope(const FlatHead& head, const Region& tissue) {
  const Box& box = head.image.box;
  const float R = 10;
  // Where the field of view cuts through the brain, the brain is taken to go on.
  const Region padded = extended(reframed(tissue, bounds(head.in_view)), bounds(tissue).grown(R / 2 + 1));
  Region hull = reframed(filled(eroded(dilated(padded, R), R)), box);
  const Region body =
      dilated(largest_component(eroded(where(box, [&](int i) { return hull[i]; }), 10)), 10 + 4);
  hull = where(box, [&](int i) { return hull[i] & body[i]; });
  const Field away = distance_to(hull, 6);
  const Field from_tissue = distance_to(tissue, 4);
  const float m = 3;
  Field inside = tabulate<float>(box, [&](int i) {
    if (hull[i]) return 1.0F;
    if (away[i] > m) return 0.0F;
    return ramp(head.image[i], .5 * head.csf, 1 * head.csf) * ramp(head.greyness(i), .8, .5);
  });
  return blurred(inside, .2);
}

}  // namespace mixel::extraction
