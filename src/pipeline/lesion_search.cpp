#include "pipeline/lesion_search.hpp"

#include <algorithm>

#include "atlas/atlas.hpp"
#include "pipeline/appearance.hpp"
#include "pipeline/brain_walk.hpp"
#include "pipeline/bright_lesions.hpp"
#include "pipeline/clusters.hpp"
#include "pipeline/dark_lesions.hpp"

namespace mixel::pipeline {

LesionMarks search_lesions(engine::Run& run, const std::vector<Contrast>& contrasts,
                           const image::Volume& appearance, const model::Packed<std::uint8_t>& priors,
                           double guidance, const support::Workers& workers) {
  const LesionSite site(*run.brain().layout, priors, guidance, workers);
  const bool has_t1 = std::ranges::count(contrasts, Contrast::t1) > 0;
  LesionMarks marks;
  if (const auto flair = std::ranges::find(contrasts, Contrast::flair); flair != contrasts.end()) {
    const auto channel = static_cast<int>(flair - contrasts.begin());
    const auto mean = [&](int k) { return static_cast<float>(run.em().fit().tissues[k].mean[channel]); };
    BrightVoxels found =
        bright_lesions(site, {corrected_in_box(run, channel, workers), mean(Atlas::gm), mean(Atlas::wm)},
                       appearance, has_t1);
    marks.lesions = std::move(found.lesions);
    marks.doubtful = std::move(found.doubtful);
  } else {
    marks.lesions = has_t1 ? dark_lesions(site, appearance, true)
                           : dark_lesions(site, shades_in_box(run, 0, workers), false);
  }
  // The next slice says nothing of this one, if they are thick.
  constexpr double farthest_fringe_mm = 2.5;
  std::array<int, 3> steps{};
  for (int a = 0; a < 3; ++a) steps[a] = site.grid().spacing_mm[a] < farthest_fringe_mm ? 1 : 0;
  std::vector<bool> listed(marks.lesions.empty() ? 0 : site.grid().voxels());
  for (const std::size_t index : marks.lesions) {
    for_each_around(index, site.grid(), steps, [&](std::size_t next, int /*dx*/, int /*dy*/, int /*dz*/) {
      if (!listed[next]) marks.fringe.push_back(next);
      listed[next] = true;
    });
  }
  return marks;
}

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
  // So low that only a voxel that nothing else explains joins a lesion.
  constexpr int if_plain = 1;
  workers.for_ranges(priors.strips(), 4096, [&](std::size_t first, std::size_t end) {
    for (std::size_t strip = first; strip < end; ++strip)
      std::fill_n(priors.strip(strip, Atlas::lesion), model::strip_voxels, 0);
  });
  const auto make_white = [&](std::size_t index, int lesion_prior) {
    const auto [strip, lane] = strip_of(layout, index);
    if (strip == model::Layout::no_strip) return;
    int nuclei = 0;
    for (int map = Atlas::thalamus; map < Atlas::lesion; ++map) nuclei += priors.strip(strip, map)[lane];
    if (nuclei_weight * nuclei >
        priors.strip(strip, Atlas::wm)[lane] + priors.strip(strip, Atlas::stem)[lane])
      return;
    priors.strip(strip, Atlas::lesion)[lane] = lesion_prior;
    priors.strip(strip, Atlas::gm)[lane] = 0;
    priors.strip(strip, Atlas::wall)[lane] = 255;
  };
  for (const std::size_t index : marks.doubtful) make_white(index, 0);
  for (const std::size_t index : marks.fringe) make_white(index, if_plain);
  for (const std::size_t index : marks.lesions) {
    const auto [strip, lane] = strip_of(layout, index);
    if (strip == model::Layout::no_strip) continue;
    for (int map = 0; map < Atlas::prior_count; ++map)
      priors.strip(strip, map)[lane] = map == Atlas::lesion ? 255 : 0;
  }
}

}  // namespace mixel::pipeline
