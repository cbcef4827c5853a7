#include "stages/lesions/inventory.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>

namespace mixel::stages {

std::vector<Lesion> measure_lesions(const std::vector<ops::Part>& parts, const Grid& grid) {
  const image::Affine to_world = image::voxel_to_world(grid);
  std::vector<Lesion> lesions;
  for (const ops::Part& part : parts) {
    image::Vector sum = image::Vector::Zero();
    for (const model::Run& run : part)
      sum += (run.end - run.first) * image::Vector((run.first + run.end - 1) / 2.0, run.y, run.z);
    const auto voxels = static_cast<double>(ops::voxels_in(part));
    const image::Vector centre = to_world * (sum / voxels);
    lesions.push_back({voxels * grid.voxel_ml(), {centre[0], centre[1], centre[2]}});
  }
  return lesions;
}

LesionSite site_of(const ops::Part& part, const Grid& grid, const std::vector<std::uint8_t>& structures) {
  // The voxels at a lesion's border are partly WM, so it seldom touches the next structure itself.
  constexpr double reach_mm = 2;
  const std::array<std::size_t, 3> strides{1, grid.size[0], grid.size[0] * grid.size[1]};
  std::array<std::size_t, 256> beside{};
  for (int a = 0; a < 3; ++a) {
    const int reach = static_cast<int>(std::clamp(std::round(reach_mm / grid.spacing_mm[a]), 1.0, 20.0));
    for (const model::Run& run : part) {
      for (int x = run.first; x < run.end; ++x) {
        const int own = std::array{x, run.y, run.z}[a];
        const std::size_t line = run.index(x, grid) - own * strides[a];
        for (int at = std::max(own - reach, 0); at <= std::min(own + reach, int(grid.size[a]) - 1); ++at)
          ++beside[structures[line + at * strides[a]]];
      }
    }
  }
  const auto count = [&](std::initializer_list<int> codes) {
    std::size_t sum = 0;
    for (const int code : codes) sum += beside[code];
    return sum;
  };
  if (count({7, 8, 16, 46, 47}) > count({2, 3, 41, 42})) return LesionSite::infratentorial;
  if (count({4, 5, 43, 44}) > 0) return LesionSite::periventricular;
  return count({3, 42}) > 0 ? LesionSite::juxtacortical : LesionSite::deep;
}

void place_in_atlas(Queue& queue, const registration::Deformation& deformation,
                    std::vector<Lesion>& lesions) {
  if (lesions.empty()) return;
  // The finer level moves the deep structures by a millimetre or so, and would take longer to fetch.
  const registration::HostDisplacement displacement(queue, {deformation.displacement.whole});
  const image::PointMap to_atlas(deformation.affine_to_subject.inverse());
  for (Lesion& lesion : lesions) {
    const image::Point place = displacement.displaced(to_atlas(image::point_of(lesion.centre_mm)));
    lesion.standard_mm = {place[0], place[1], place[2]};
  }
}

}  // namespace mixel::stages
