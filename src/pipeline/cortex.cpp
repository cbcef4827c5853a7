#include "pipeline/cortex.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace mixel::pipeline {
namespace {

/// The longest side of a voxel that still gives a thickness, in mm. docs/cortex.md has the error beyond it.
constexpr double longest_side_mm = 1.55;

}  // namespace

std::optional<std::string> objection_to_thickness(const stages::Subject& subject,
                                                  const std::vector<Contrast>& contrasts) {
  const std::size_t t1 = std::ranges::find(contrasts, Contrast::t1) - contrasts.begin();
  if (t1 == contrasts.size()) return "only a T1 shows the edge of the white matter sharply enough";
  for (const std::size_t channel : {t1, std::size_t{0}}) {
    const double side_mm = std::ranges::max(subject.originals[channel].grid.spacing_mm);
    if (side_mm <= longest_side_mm) continue;
    std::ostringstream cause;
    cause << (channel == t1 ? "the T1's" : "the first image's") << " voxels are " << std::setprecision(2)
          << side_mm << " mm long, and it needs 1.5 mm or less"
          << (channel == t1 ? "" : ". Give the T1 first");
    return cause.str();
  }
  return std::nullopt;
}

Notice thickness_withheld(const std::string& cause) {
  return {"thickness_withheld", "The cortex's thickness is withheld, because " + cause + '.'};
}

}  // namespace mixel::pipeline
