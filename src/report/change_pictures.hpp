#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mixel/change.hpp"
#include "mixel/io/subject.hpp"
#include "support/workers.hpp"

namespace mixel::report {

/// The visits' brains in the midway space, in voxels of 1 mm. They have no face, and white matter is equally
/// bright in all. Each shows the image that its lesions were compared on.
struct MidwayImages {
  MidwayImages(const std::vector<io::Subject>& subjects, const Change& change,
               const support::Workers& workers);

  Grid grid;
  std::vector<std::vector<std::uint8_t>> shades;
  /// For each visit, the one before in the contrast that they were subtracted in. It is empty if `shades` has
  /// that.
  std::vector<std::vector<std::uint8_t>> before;
  /// Each visit's LesionChanges::labels. They are empty if it has none.
  std::vector<std::vector<std::uint8_t>> changed;
};

/// Labels on a visit's grid, at the voxels of a grid in the midway world.
std::vector<std::uint8_t> labels_at_midway(const ImageView& labels, const Visit& visit, const Grid& grid,
                                           const support::Workers& workers);
/// The same for a place.
std::array<double, 3> place_at_midway(const std::array<double, 3>& place, const Visit& visit);

/// A row of slices for each visit.
std::string visits_side_by_side(const MidwayImages& images, const std::vector<std::string>& titles);

/// An axial slice through a lesion of that visit, beside the same of the visit before.
std::string lesion_figure(const MidwayImages& images, const Change& change, std::size_t visit,
                          const ChangedLesion& lesion);

}  // namespace mixel::report
