#include "readout.hpp"

#include <algorithm>
#include <cmath>

namespace mixel::view {
namespace {

/// A parcel's name says more than its structure's.
QString name_at(std::size_t voxel, const Anatomy& anatomy) {
  const bool has_parcels = !anatomy.parcel_labels.empty();
  const std::vector<Structure>& all = has_parcels ? anatomy.parcels : anatomy.structures;
  const int code = has_parcels ? anatomy.parcel_labels[voxel] : anatomy.labels[voxel];
  const auto found = std::ranges::find(all, code, &Structure::code);
  return found != all.end() ? "     " + QString::fromStdString(found->name) : "";
}

QString describe_result_at(std::size_t voxel, const Segmentation& done) {
  const Result& result = done.result;
  QString text = result.anatomy ? name_at(voxel, *result.anatomy) : "";
  if (!done.thickness_mm.empty() && done.thickness_mm[voxel] > 0)
    text += QString::asprintf("     Thickness %.2f mm", done.thickness_mm[voxel]);
  if (result.lesions && result.lesions->mask[voxel] != 0) text += "     Lesion";
  for (std::size_t k = 0; k < result.classes.size() && result.labels[voxel] != 0; ++k) {
    float share = 0;
    result.fractions[k].read(voxel, 1, &share);
    text += QString::asprintf("     %s: %.0f %%", result.classes[k].name.c_str(), 100 * share);
  }
  return text;
}

template <class Code>
std::vector<std::size_t> voxels_of(int code, const std::vector<Code>& labels) {
  std::vector<std::size_t> voxels;
  for (auto at = labels.begin(); (at = std::find(at, labels.end(), code)) != labels.end(); ++at)
    voxels.push_back(at - labels.begin());
  return voxels;
}

}  // namespace

std::optional<Place> middle_of_structure(const Scene& scene, int code) {
  const Result* result = scene.result();
  if (result == nullptr || !result->anatomy) return std::nullopt;
  std::vector<std::size_t> voxels = voxels_of(code, result->anatomy->labels);
  if (voxels.empty()) voxels = voxels_of(code, result->anatomy->parcel_labels);
  // A few thousand tell as much as a hemisphere's.
  std::vector<Place> places;
  std::array<double, 3> sum{};
  for (std::size_t i = 0; i < voxels.size(); i += voxels.size() / 5000 + 1) {
    places.push_back(scene.scan->voxel_axes.place_of(voxels[i]));
    for (int axis = 0; axis < 3; ++axis) sum[axis] += places.back()[axis];
  }
  if (places.empty()) return std::nullopt;
  return std::ranges::min(places, {}, [&](const Place& place) {
    const auto off = [&](int axis) { return place[axis] - sum[axis] / places.size(); };
    return std::hypot(off(0), off(1), off(2));
  });
}

QString image_name(const Scan& scan, std::size_t channel) {
  return QString::number(channel + 1) + ": " + QString::fromStdString(scan.subject.record.images.at(channel));
}

QString describe_cursor(const Scene& scene) {
  const VoxelAxes& axes = scene.scan->voxel_axes;
  const std::array<int, 3> index = axes.index(scene.cursor);
  const std::array<double, 3> world = axes.world_mm(scene.cursor);
  const std::size_t at = axes.offset(scene.cursor);
  QString text = QString::asprintf("Voxel %d, %d, %d     RAS %.1f, %.1f, %.1f mm", index[0], index[1],
                                   index[2], world[0], world[1], world[2]);
  if (const auto image = scene.image(scene.channel)) {
    text += QString::asprintf("     Intensity %g",
                              image->visit([&](const auto* voxels) -> double { return voxels[at]; }));
  }
  return scene.result() != nullptr ? text + describe_result_at(at, *scene.done) : text;
}

}  // namespace mixel::view
