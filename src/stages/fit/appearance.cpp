#include "stages/fit/appearance.hpp"

#include <algorithm>
#include <cmath>

#include "engine/parameters.hpp"
#include "ops/fill.hpp"

namespace mixel::stages {
namespace {

using enum shared::Paint;

/// GM's mean, and the shades for each unit of intensity towards CSF and towards WM.
compute::Float4 shading_of(const Fit& fit, int channel) {
  const auto mean = [&](int k) { return static_cast<float>(fit.tissues[k].mean[channel]); };
  const float towards_wm = mean(2) > mean(1) ? 1 : -1;
  return {mean(1), towards_wm / std::max(std::abs(mean(1) - mean(0)), 1e-3F),
          towards_wm / std::max(std::abs(mean(2) - mean(1)), 1e-3F)};
}

void paint_plainly(const engine::Brain& brain, const Fit& fit, const Painting& painting,
                   const DeviceImage& box) {
  const model::Layout& layout = *brain.layout;
  const model::IntensityScale& scale = brain.scales[painting.channel];
  const auto raw = ops::packed_values<float>(brain.intensities);
  const auto seen = ops::packed_values<std::uint8_t>(painting.seen);
  const auto fractions = ops::packed_values<std::uint16_t>(painting.fractions);
  const auto [gm, towards_csf, towards_wm, spare] = shading_of(fit, painting.channel);
  for (std::size_t s = 0; s < layout.strips.size(); ++s) {
    const model::Strip& strip = layout.strips[s];
    const auto row = fit.fields[painting.channel].row(layout.axes[1].coordinate(strip.y),
                                                      layout.axes[2].coordinate(strip.z));
    for (int lane = 0; lane < STRIP; ++lane) {
      double value = (raw.strip(s, painting.channel)[lane] - scale.origin) / scale.unit /
                     std::exp(model::BiasField::log_field(row, layout.x_coordinate(strip.x + lane)));
      if (painting.paint == PAINT_SHADES) {
        value = 1 + std::clamp((value - gm) * towards_csf, -1.0, 0.0) +
                std::clamp((value - gm) * towards_wm, 0.0, 1.5);
      } else if (painting.paint == PAINT_FRACTIONS) {
        value = (fractions.strip(s, 1)[lane] + 2.0 * fractions.strip(s, 2)[lane]) / model::whole_share;
      } else if (painting.paint == PAINT_WHITE) {
        const bool is_white = seen.strip(s, shared::SEEN_WHITE)[lane] >= PURE_WHITE &&
                              seen.strip(s, shared::SEEN_LESION)[lane] <= HEALTHY_WHITE;
        value = is_white ? value : 0;
      }
      box.values<float>()[layout.box_index(strip) + lane] = strip.has(lane) ? static_cast<float>(value) : 0;
    }
  }
}

}  // namespace

void paint(Queue& queue, const engine::Brain& brain, const Fit& fit, const Painting& painting,
           const DeviceImage& box) {
  if (queue.is_reference()) return paint_plainly(brain, fit, painting, box);
  const ops::Strips& strips = brain.strips;
  const compute::Reach planes = strips.box_planes();
  queue.run(anatomy_program(), "paint", strips.blocks(8.5, 60),
            compute::Int4{int(box.grid.size[0]), int(box.grid.size[1]), int(strips.count()), painting.paint},
            compute::Int4{painting.channel, brain.channels()}, shading_of(fit, painting.channel),
            engine::correction_of(brain, fit.fields[painting.channel], painting.channel), strips.reach,
            reads(strips.table, strips.reach),
            reads(painting.paint == PAINT_FRACTIONS ? painting.fractions : brain.intensities, strips.reach),
            reads(painting.seen, strips.reach), planes, writes(box, planes));
}

DeviceImage appearance_of(Queue& queue, engine::Run& run, const std::vector<Contrast>& contrasts) {
  // A T1 shows the pallidum and the thalamus's edge as shades of what the fractions call pure WM.
  const auto t1 = std::ranges::find(contrasts, Contrast::t1);
  const Painting painting =
      t1 != contrasts.end() ? Painting{PAINT_SHADES, static_cast<int>(t1 - contrasts.begin())}
                            : Painting{.paint = PAINT_FRACTIONS, .fractions = run.classify().maps.fractions};
  DeviceImage appearance = ops::zeros(queue, box_of(*run.brain().layout));
  paint(queue, run.brain(), run.em().fit(), painting, appearance);
  return appearance;
}

}  // namespace mixel::stages
