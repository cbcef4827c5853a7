#include "edits.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "mixel/corrections.hpp"

namespace mixel::view {
namespace {

/// In Result::labels of a result that has structures.
constexpr std::uint8_t white_matter_label = 3;
/// How far a lesion grows from one click. It bounds a leak, and most lesions are smaller.
constexpr double growth_mm = 10;
/// A seed must differ from the white matter around it by this many standard deviations.
constexpr double least_seed_contrast = 2;
/// The standard deviation of a Gaussian, in median absolute deviations.
constexpr double sd_per_mad = 1.4826;

Place moved(const Place& place, const Place& step, int times = 1) {
  return {place[0] + times * step[0], place[1] + times * step[1], place[2] + times * step[2]};
}

double length_mm(const VoxelAxes& axes, const Place& step) {
  return std::hypot(step[0] * axes.spacing_mm(0), step[1] * axes.spacing_mm(1), step[2] * axes.spacing_mm(2));
}

/// The steps to a voxel's 6 neighbours, or to all 26.
std::vector<Place> neighbour_steps(bool faces_only) {
  std::vector<Place> steps;
  for (int i = 0; i < 27; ++i) {
    const Place step{i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1};
    const auto still = std::ranges::count(step, 0);
    if (still == 2 || (still < 2 && !faces_only)) steps.push_back(step);
  }
  return steps;
}

/// The seed, and the voxels that `belongs` accepts and that are connected to it.
template <class Test>
std::vector<Place> flood(const VoxelAxes& axes, const Place& seed, bool faces_only, const Test& belongs) {
  const std::vector<Place> steps = neighbour_steps(faces_only);
  std::vector<bool> seen(static_cast<std::size_t>(axes.size(0)) * axes.size(1) * axes.size(2));
  std::vector<Place> found{seed};
  seen[axes.offset(seed)] = true;
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const Place& step : steps) {
      const Place next = moved(found[i], step);
      if (!axes.contains(next)) continue;
      const std::size_t voxel = axes.offset(next);
      if (seen[voxel]) continue;
      seen[voxel] = true;
      if (belongs(next, voxel)) found.push_back(next);
    }
  }
  return found;
}

/// Finds what lies around a structure, by looking from one of its voxels along 26 rays.
class Surroundings {
 public:
  Surroundings(const Scene& scene, std::uint8_t structure) : scene_(scene), structure_(structure) {
    for (const Place& step : neighbour_steps(false))
      rays_.push_back({step, length_mm(scene.scan->voxel_axes, step)});
    std::ranges::sort(rays_, {}, [](const Ray& ray) { return std::pair(ray.step_mm, ray.step); });
  }

  /// As a correction. It is never a lesion, so that erasing makes none.
  std::uint8_t nearest(const Place& place) const {
    const VoxelAxes& axes = scene_.scan->voxel_axes;
    double least_mm = std::numeric_limits<double>::infinity();
    std::uint8_t found = 0;
    for (const Ray& ray : rays_) {
      for (int n = 1; n * ray.step_mm < least_mm; ++n) {
        const Place next = moved(place, ray.step, n);
        if (!axes.contains(next)) break;
        const std::size_t voxel = axes.offset(next);
        const std::uint8_t code = scene_.structure_at(voxel);
        if (code == structure_ || code == lesion_code) continue;
        if (const double mm = n * ray.step_mm + handicap_mm(voxel); mm < least_mm) {
          least_mm = mm;
          found = code;
        }
        break;
      }
    }
    return found == 0 ? not_brain : found;
  }

 private:
  struct Ray {
    Place step;
    double step_mm;
  };

  /// A lesion counts as white matter, so deleting one must not widen the ventricle beside it.
  double handicap_mm(std::size_t voxel) const {
    constexpr double wider_than_a_head_mm = 1000;
    return structure_ == lesion_code && (*scene_.labels)[voxel] != white_matter_label ? wider_than_a_head_mm
                                                                                      : 0;
  }

  const Scene& scene_;
  std::uint8_t structure_;
  std::vector<Ray> rays_;
};

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// The healthy white matter near a place.
struct WhiteMatter {
  double level = 0;
  double sd = 0;
  /// The structure that most of it belongs to.
  std::uint8_t structure = 0;
};

double intensity_at(const ImageView& image, std::size_t voxel) {
  return image.visit([=](const auto* voxels) -> double { return voxels[voxel]; });
}

std::optional<WhiteMatter> white_matter_around(const Scene& scene, const ImageView& image,
                                               const Place& place) {
  const VoxelAxes& axes = scene.scan->voxel_axes;
  std::vector<double> values;
  std::array<int, 256> votes{};
  for (const Place& near : swept_by({1.5 * growth_mm, true}, axes, Plane::axial, place, place)) {
    const std::size_t voxel = axes.offset(near);
    const std::uint8_t code = scene.structure_at(voxel);
    const double value = intensity_at(image, voxel);
    if ((*scene.labels)[voxel] != white_matter_label || code == lesion_code || !std::isfinite(value))
      continue;
    values.push_back(value);
    ++votes[code];
  }
  if (values.empty()) return std::nullopt;
  const double level = median_of(values);
  for (double& value : values) value = std::abs(value - level);
  return WhiteMatter{level, sd_per_mad * median_of(values),
                     static_cast<std::uint8_t>(std::ranges::max_element(votes) - votes.begin())};
}

}  // namespace

std::vector<Place> swept_by(const Brush& brush, const VoxelAxes& axes, Plane plane, const Place& from,
                            const Place& to) {
  Place low{};
  Place high{};
  std::array<double, 3> path{};
  double path_squared = 0;
  for (int a = 0; a < 3; ++a) {
    const bool is_flat = a == axes_of(plane).through && !brush.is_ball;
    const int reach = is_flat ? 0 : static_cast<int>(brush.radius_mm / axes.spacing_mm(a));
    low[a] = std::max(std::min(from[a], to[a]) - reach, 0);
    high[a] = std::min(std::max(from[a], to[a]) + reach, axes.size(a) - 1);
    path[a] = (to[a] - from[a]) * axes.spacing_mm(a);
    path_squared += path[a] * path[a];
  }
  const auto is_covered = [&](const Place& place) {
    std::array<double, 3> off{};
    double along = 0;
    for (int a = 0; a < 3; ++a) {
      off[a] = (place[a] - from[a]) * axes.spacing_mm(a);
      along += off[a] * path[a];
    }
    along = path_squared > 0 ? std::clamp(along / path_squared, 0.0, 1.0) : 0;
    double squared = 0;
    // The voxels on the path count however small the brush is, so that a stroke has no gaps.
    bool is_on_path = true;
    for (int a = 0; a < 3; ++a) {
      const double mm = off[a] - along * path[a];
      squared += mm * mm;
      is_on_path &= std::abs(mm) <= axes.spacing_mm(a) / 2;
    }
    return is_on_path || squared <= brush.radius_mm * brush.radius_mm;
  };
  std::vector<Place> places;
  for (int z = low[2]; z <= high[2]; ++z) {
    for (int y = low[1]; y <= high[1]; ++y) {
      for (int x = low[0]; x <= high[0]; ++x) {
        if (is_covered({x, y, z})) places.push_back({x, y, z});
      }
    }
  }
  return places;
}

Edits fill(const Scene& scene, const std::vector<Place>& places, std::uint8_t code) {
  Edits edits;
  for (const Place& place : places) edits.push_back({scene.scan->voxel_axes.offset(place), code});
  return edits;
}

Edits erase(const Scene& scene, const std::vector<Place>& places, std::uint8_t structure) {
  const Surroundings around(scene, structure);
  Edits edits;
  for (const Place& place : places) {
    const std::size_t voxel = scene.scan->voxel_axes.offset(place);
    if (scene.structure_at(voxel) == structure) edits.push_back({voxel, around.nearest(place)});
  }
  return edits;
}

Edits delete_lesion(const Scene& scene, const Place& place) {
  const VoxelAxes& axes = scene.scan->voxel_axes;
  const auto is_lesion = [&](const Place&, std::size_t voxel) {
    return scene.structure_at(voxel) == lesion_code;
  };
  if (!axes.contains(place) || !is_lesion(place, axes.offset(place)))
    throw InputError("There is no lesion at that point.");
  return erase(scene, flood(axes, place, /*faces_only=*/false, is_lesion), lesion_code);
}

Edits grow_lesion(const Scene& scene, const Place& seed) {
  const VoxelAxes& axes = scene.scan->voxel_axes;
  const std::uint8_t seed_structure = axes.contains(seed) ? scene.structure_at(axes.offset(seed)) : 0;
  if (seed_structure == 0) throw InputError("That point is outside the brain.");
  const ImageView image = scene.image(scene.channel).value_or(scene.scan->subject.channels[0].view());
  const std::optional<WhiteMatter> white = white_matter_around(scene, image, seed);
  const double contrast = white ? intensity_at(image, axes.offset(seed)) - white->level : 0;
  if (!white || !std::isfinite(contrast) || std::abs(contrast) <= least_seed_contrast * white->sd) {
    throw InputError(
        "That point does not stand out from the white matter around it. Click the middle of the lesion in "
        "the "
        "image that shows it best, or use the brush.");
  }
  const auto belongs = [&](const Place& place, std::size_t voxel) {
    // The cortex and the ventricles may look like a lesion, so it keeps out of other structures.
    const std::uint8_t code = scene.structure_at(voxel);
    return (code == seed_structure || code == white->structure) &&
           (intensity_at(image, voxel) - white->level) / contrast > 0.5 &&
           length_mm(axes, moved(place, seed, -1)) <= growth_mm;
  };
  return fill(scene, flood(axes, seed, /*faces_only=*/true, belongs), lesion_code);
}

}  // namespace mixel::view
