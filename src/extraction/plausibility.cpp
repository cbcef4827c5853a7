#include "extraction/plausibility.hpp"

#include <cmath>
#include <numeric>

#include "extraction/morphology.hpp"

namespace mixel::extraction {
namespace {

/// From an infant of a few months to the largest adults.
constexpr float least_ml = 600;
constexpr float most_ml = 2400;
/// The lower brainstem leaves the field of view in many a good scan.
constexpr float harmless_cut_cm2 = 25;

/// The surface of the tissue, in faces of cells.
struct Surface {
  int all = 0;
  int at_edge_of_view = 0;
  int through_tissue = 0;
};

Surface surface_of(const FlatHead& head, const Region& tissue) {
  std::vector<Surface> of_planes(tissue.box.size[2]);
  share_out(tissue.box.size[2], [&](int z) {
    Surface surface;
    tissue.for_each_run(z, [&](const Run& run) {
      for_each_face(run, tissue, [&](Cell cell, int axis, int sign) {
        const int i = tissue.box.index(cell);
        cell[axis] += sign;
        ++surface.all;
        if (!head.in_view.has(cell))
          ++surface.at_edge_of_view;
        else if (head.greyness(i) > 0.8F && head.greyness(tissue.box.index(cell)) > 0.8F)
          ++surface.through_tissue;
      });
    });
    of_planes[z] = surface;
  });
  return std::accumulate(of_planes.begin(), of_planes.end(), Surface(),
                         [](const Surface& a, const Surface& b) {
                           return Surface{a.all + b.all, a.at_edge_of_view + b.at_edge_of_view,
                                          a.through_tissue + b.through_tissue};
                         });
}

std::string rounded(float value) { return std::to_string(std::lround(value)); }

}  // namespace

std::vector<Notice> doubts_about(const FlatHead& head, const Region& tissue, const Region& mask) {
  const Surface surface = surface_of(head, tissue);
  const float cut_cm2 = face_cm2 * static_cast<float>(surface.at_edge_of_view);
  const float unclear = static_cast<float>(surface.through_tissue) / static_cast<float>(surface.all);
  const float ml = cell_ml * static_cast<float>(count(mask));
  const float fat_ml =
      cell_ml *
      static_cast<float>(count(mask & where(mask.box, [&](int i) { return head.image[i] > 1.4F; })));
  const bool cut_off = cut_cm2 > harmless_cut_cm2;

  std::vector<Notice> doubts;
  if (cut_off)
    doubts.push_back({"brain_cut_off", "The field of view cuts through the brain over " + rounded(cut_cm2) +
                                           " cm², so the volumes are those of only a part of it."});
  if (ml > most_ml || (ml < least_ml && !cut_off))
    doubts.push_back({"implausible_mask", "The extracted brain measures " + rounded(ml) +
                                              " ml, which is implausible for a human."});
  if (unclear > 0.03F)
    doubts.push_back(
        {"mask_through_tissue",
         rounded(100 * unclear) +
             "% of the extracted brain's surface runs through tissue rather than along CSF or bone."});
  if (fat_ml > 0.01F * ml)
    doubts.push_back({"mask_holds_fat", "The extracted brain holds " + rounded(fat_ml) +
                                            " ml that is far brighter than white matter, such as fat."});
  return doubts;
}

}  // namespace mixel::extraction
