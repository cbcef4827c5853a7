#include "readout.hpp"

#include <algorithm>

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
  if (done.corrections && (*done.corrections)[voxel] != uncorrected) text += "     Corrected";
  for (std::size_t k = 0; k < result.classes.size() && result.labels[voxel] != 0; ++k) {
    float share = 0;
    result.fractions[k].read(voxel, 1, &share);
    text += QString::asprintf("     %s: %.0f %%", result.classes[k].name.c_str(), 100 * share);
  }
  return text;
}

}  // namespace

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
