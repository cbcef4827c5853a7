#include "pipeline/stripped_mask.hpp"

#include <algorithm>
#include <cmath>

#include "extraction/morphology.hpp"
#include "extraction/resample.hpp"
#include "image/volume.hpp"
#include "mixel/brain_mask.hpp"

namespace mixel::pipeline {
namespace {

// As shares of Edge::tissue.
/// About half of a T1's CSF, where a fading edge has its true place. A spline's ripples stay far below it.
constexpr float faint = 0.2F;
constexpr float like_tissue = 0.55F;

struct Profile {
  std::vector<float> values;
  double step_mm = 1;
};

/// Lines along each axis, from either end.
std::vector<Profile> profiles_of(const ImageView& image) {
  constexpr std::size_t across = 14;
  const auto& size = image.grid.size;
  const std::array<std::size_t, 3> stride{1, size[0], size[0] * size[1]};
  std::vector<Profile> profiles;
  for (int axis = 0; axis < 3; ++axis) {
    const auto offset = [&](int other, std::size_t k) {
      return (2 * k + 1) * size[other] / (2 * across) * stride[other];
    };
    for (std::size_t line = 0; line < across * across; ++line) {
      const std::size_t first = offset((axis + 1) % 3, line % across) + offset((axis + 2) % 3, line / across);
      Profile profile{std::vector<float>(size[axis]), image.grid.spacing_mm[axis]};
      image.visit([&](const auto* voxels) {
        for (std::size_t i = 0; i < size[axis]; ++i) {
          const auto value = static_cast<float>(voxels[first + i * stride[axis]]);
          profile.values[i] = std::isfinite(value) ? value : 0;
        }
      });
      profiles.push_back(profile);
      std::ranges::reverse(profile.values);
      profiles.push_back(std::move(profile));
    }
  }
  return profiles;
}

/// 0 for an image that has lost its zero, as a z-scored one has.
float tissue_level(const std::vector<Profile>& profiles) {
  std::vector<float> values;
  for (const Profile& profile : profiles) {
    for (std::size_t i = 0; i < profile.values.size(); i += 8) {
      if (profile.values[i] != 0) values.push_back(profile.values[i]);
    }
  }
  const float lit = image::quantile(values, 0.99) / 5;
  std::erase_if(values, [lit](float value) { return std::abs(value) < lit; });
  return image::quantile(values, 0.05) > 0 ? image::quantile(values, 0.5) : 0;
}

/// The median at a depth below the first voxel that is brighter than `floor`, as a share of `tissue`.
float level_below(const std::vector<Profile>& profiles, float tissue, float floor, double depth_mm) {
  floor *= tissue;
  std::vector<float> levels;
  for (const auto& [values, step_mm] : profiles) {
    const auto entry = std::ranges::find_if(values, [floor](float value) { return std::abs(value) > floor; });
    const double depth = std::ceil(depth_mm / step_mm - 0.1);
    // Where the field of view cuts through the brain there is no edge.
    if (values[0] < faint * tissue && depth < static_cast<double>(values.end() - entry))
      levels.push_back(entry[static_cast<std::ptrdiff_t>(depth)] / tissue);
  }
  return levels.empty() ? image::unknown : image::quantile(std::move(levels), 0.5);
}

}  // namespace

Edge edge_of(const ImageView& image) {
  std::vector<Profile> profiles = profiles_of(image);
  Edge edge{tissue_level(profiles)};
  if (edge.tissue == 0) return edge;
  // A line that only grazes the surface shows no layers.
  std::erase_if(profiles, [&](const Profile& profile) {
    const auto lit =
        std::ranges::count_if(profile.values, [&](float value) { return value > like_tissue * edge.tissue; });
    return static_cast<double>(lit) * profile.step_mm < 50;
  });
  // A margin of dark CSF is level, where a faded edge rises.
  const float outermost = level_below(profiles, edge.tissue, 0, 0);
  const float next = level_below(profiles, edge.tissue, 0, 1);
  edge.faded = outermost < 0.02F || (outermost < faint && outermost < 0.35F * next);
  for (const double depth_mm : {2, 4, 6, 8})
    edge.dark_layer |= level_below(profiles, edge.tissue, edge.faded ? faint : 0, depth_mm) < like_tissue;
  const auto below_zero =
      std::ranges::count_if(profiles, [](const Profile& profile) { return profile.values[0] < 0; });
  edge.rippled = edge.faded && 8 * below_zero > std::ssize(profiles);
  return edge;
}

std::vector<std::uint8_t> without_halo(const ImageView& image, const Edge& edge,
                                       const support::Workers& workers) {
  using namespace extraction;
  const Crew crew(workers);
  const Field cells = to_cells(image, {.air = 0, .bright = edge.tissue});
  const Region lit = extended(where(cells.box, [&](int i) { return cells[i] > faint; }), cells.box.grown(5));
  // Ventricles and sulci may be as faint as the halo.
  const Region interior = eroded(filled(dilated(lit, 6)), 6 + cell_mm);
  std::vector<std::uint8_t> mask = to_voxels(as_field(interior), image.grid);
  image.visit([&](const auto* voxels) {
    std::transform(voxels, voxels + mask.size(), mask.begin(), mask.begin(), [&](float value, bool inside) {
      return std::isfinite(value) && (inside ? value != 0 : value > faint * edge.tissue);
    });
  });
  return mask;
}

bool is_stripped_under_ripples(const ImageView& image, const support::Workers& workers) {
  const Edge edge = edge_of(image);
  if (!edge.rippled) return false;
  const std::vector<std::uint8_t> mask = without_halo(image, edge, workers);
  std::vector<float> calm(mask.size());
  image.visit([&](const auto* voxels) {
    std::transform(voxels, voxels + mask.size(), mask.begin(), calm.begin(),
                   [](float value, bool inside) { return inside ? value : 0; });
  });
  return !is_whole_head({calm.data(), image.grid});
}

bool holds_rim(const ImageView& image, const Edge& edge, const std::vector<std::uint8_t>& mask,
               const std::vector<std::uint8_t>& brain) {
  std::array<std::size_t, 2> lit{};
  image.visit([&](const auto* voxels) {
    for (std::size_t i = 0; i < mask.size(); ++i) {
      if (mask[i] != 0 && static_cast<float>(voxels[i]) > like_tissue * edge.tissue) ++lit[brain[i]];
    }
  });
  return 100 * lit[0] > lit[1];
}

}  // namespace mixel::pipeline
