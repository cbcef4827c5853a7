#include "pipeline/cortex.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "stages/cortex/shades.hpp"

namespace mixel::pipeline {
namespace {

/// The longest side of a voxel, and the most noise over the contrast, that still give a thickness.
/// docs/cortex.md has the errors up to these.
constexpr double longest_side_mm = 1.55;
constexpr double most_noise = 0.35;

}  // namespace

std::optional<std::string> objection_to_thickness(const stages::Subject& subject, std::optional<int> t1,
                                                  const model::EmOutcome& fit) {
  if (!t1) return "only a T1 shows the edge of the white matter sharply enough";
  for (const int channel : {*t1, 0}) {
    const double side_mm = std::ranges::max(subject.originals[channel].grid.spacing_mm);
    if (side_mm <= longest_side_mm) continue;
    std::ostringstream cause;
    cause << (channel == t1 ? "the T1's" : "the first image's") << " voxels are " << std::setprecision(2)
          << side_mm << " mm long, and it needs 1.5 mm or less"
          << (channel == t1 ? "" : ". Give the T1 first");
    return cause.str();
  }
  if (!(stages::noise_over_contrast(fit, *t1) <= most_noise))
    return "the T1's noise is too strong for its contrast between grey and white matter";
  return std::nullopt;
}

Notice thickness_withheld(const std::string& cause) {
  return {"thickness_withheld", "The cortex's thickness is withheld, because " + cause + '.'};
}

}  // namespace mixel::pipeline
