#include "places.hpp"

#include <algorithm>
#include <cmath>

namespace mixel::view {
namespace {

template <class Code>
std::vector<std::size_t> voxels_of(int code, const std::vector<Code>& labels) {
  std::vector<std::size_t> voxels;
  for (auto at = labels.begin(); (at = std::find(at, labels.end(), code)) != labels.end(); ++at)
    voxels.push_back(at - labels.begin());
  return voxels;
}

std::optional<Place> middle_of(const VoxelAxes& axes, const std::vector<std::size_t>& voxels) {
  // A few thousand tell as much as a hemisphere's.
  std::vector<Place> places;
  std::array<double, 3> sum{};
  for (std::size_t i = 0; i < voxels.size(); i += voxels.size() / 5000 + 1) {
    places.push_back(axes.place_of(voxels[i]));
    for (int axis = 0; axis < 3; ++axis) sum[axis] += places.back()[axis];
  }
  if (places.empty()) return std::nullopt;
  return std::ranges::min(places, {}, [&](const Place& place) {
    const auto off = [&](int axis) { return place[axis] - sum[axis] / places.size(); };
    return std::hypot(off(0), off(1), off(2));
  });
}

struct PlaceFinder {
  const Result& result;
  const VoxelAxes& axes;

  std::optional<Place> operator()(const target::Region& region) const {
    if (!result.anatomy) return std::nullopt;
    std::vector<std::size_t> voxels = voxels_of(region.code, result.anatomy->labels);
    if (voxels.empty()) voxels = voxels_of(region.code, result.anatomy->parcel_labels);
    return middle_of(axes, voxels);
  }

  std::optional<Place> operator()(const target::Parcels& parcels) const {
    if (!result.anatomy) return std::nullopt;
    std::vector<std::size_t> voxels;
    for (std::size_t i = 0; const int code : result.anatomy->parcel_labels) {
      if (code != 0 && std::ranges::binary_search(parcels.codes, code)) voxels.push_back(i);
      ++i;
    }
    return middle_of(axes, voxels);
  }

  std::optional<Place> operator()(const target::Tissue& tissue) const {
    return middle_of(axes, voxels_of(tissue.label, result.labels));
  }

  // A curved lesion does not hold its own centre.
  std::optional<Place> operator()(const target::LesionAt& lesion) const {
    const auto voxels = result.lesions ? voxels_of(1, result.lesions->mask) : std::vector<std::size_t>();
    if (voxels.empty()) return std::nullopt;
    return axes.place_of(std::ranges::min(voxels, {}, [&](std::size_t voxel) {
      const auto [x, y, z] = axes.world_mm(axes.place_of(voxel));
      return std::hypot(x - lesion.centre_mm[0], y - lesion.centre_mm[1], z - lesion.centre_mm[2]);
    }));
  }

  std::optional<Place> operator()(const target::Voxel& voxel) const {
    const auto [i, j, k] = voxel.index;
    const std::array<std::size_t, 3>& size = result.grid.size;
    if (i >= size[0] || j >= size[1] || k >= size[2]) return std::nullopt;
    return axes.place_of(i + size[0] * (j + size[1] * k));
  }
};

}  // namespace

std::optional<Place> place_of(const Scene& scene, const Target& wanted) {
  const Result* result = scene.result();
  return result != nullptr ? std::visit(PlaceFinder{*result, scene.scan->voxel_axes}, wanted) : std::nullopt;
}

}  // namespace mixel::view
