#include "pipeline/lesion_marks.hpp"

#include <algorithm>

#include "atlas/atlas.hpp"
#include "pipeline/brain_walk.hpp"

namespace mixel::pipeline {

LesionMarks given_lesions(const ImageView& given, const model::Layout& layout,
                          const support::Workers& workers) {
  const Grid box = box_of(layout);
  LesionMarks marks;
  given.visit([&](const auto* voxels) {
    for (std::size_t row = 0; row < box.size[1] * box.size[2]; ++row) {
      workers.cancel.throw_if_cancelled();
      const auto* values = voxels + layout.grid_index({}, {std::uint16_t(row % box.size[1]),
                                                           std::uint16_t(row / box.size[1])});
      for (std::size_t x = 0; x < std::min(box.size[0], layout.grid.size[0] - layout.left); ++x) {
        if (static_cast<float>(values[x]) > 0.5F) marks.lesions.push_back(row * box.size[0] + x);
      }
    }
  });
  return marks;
}

void impose(const LesionMarks& marks, const model::Layout& layout, const model::Packed<std::uint8_t>& priors,
            const support::Workers& workers) {
  // Their priors are scaled down, so that white matter beside them stays so.
  constexpr int nuclei_weight = 6;
  workers.for_ranges(priors.strips(), 4096, [&](std::size_t first, std::size_t end) {
    for (std::size_t strip = first; strip < end; ++strip)
      std::fill_n(priors.strip(strip, Atlas::lesion), model::strip_voxels, 0);
  });
  const auto make_white = [&](std::size_t index) {
    const auto [strip, lane] = strip_of(layout, index);
    if (strip == model::Layout::no_strip) return;
    int nuclei = 0;
    for (int map = Atlas::thalamus; map < Atlas::lesion; ++map) nuclei += priors.strip(strip, map)[lane];
    if (nuclei_weight * nuclei >
        priors.strip(strip, Atlas::wm)[lane] + priors.strip(strip, Atlas::stem)[lane])
      return;
    priors.strip(strip, Atlas::gm)[lane] = 0;
    priors.strip(strip, Atlas::wall)[lane] = 255;
  };
  for (const std::size_t index : marks.doubtful) make_white(index);
  for (const std::size_t index : marks.lesions) {
    const auto [strip, lane] = strip_of(layout, index);
    if (strip == model::Layout::no_strip) continue;
    for (int map = 0; map < Atlas::prior_count; ++map)
      priors.strip(strip, map)[lane] = map == Atlas::lesion ? 255 : 0;
  }
}

}  // namespace mixel::pipeline
