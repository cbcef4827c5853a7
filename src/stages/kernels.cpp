#include "stages/kernels.hpp"

namespace mixel::stages {
namespace {

using compute::Float16;
using compute::Float4;
using compute::Int4;
using compute::kernel;
using Image = DeviceImage;

std::vector<std::string> after_shared_files(const std::vector<std::string>& own) {
  std::vector<std::string> files{"ops/parameters.h",         "segment/parameters.h", "segment/field.cl",
                                 "network/parameters.h",     "network/classes.h",    "register/parameters.h",
                                 "register/displacement.cl", "stages/parameters.h",  "stages/places.cl"};
  files.insert(files.end(), own.begin(), own.end());
  return files;
}

/// A kernel whose arguments begin with STRIP_ARGUMENTS.
template <class... Arguments>
compute::Signature on_strips(std::string_view name) {
  return kernel<Int4, int, Image, int, Arguments...>(name);
}

}  // namespace

const compute::Program& anatomy_program() {
  static const compute::Program program{
      .files = after_shared_files({"stages/classes.cl", "stages/priors.cl", "stages/forcing.cl",
                                   "stages/lesions.cl", "stages/totals.cl", "stages/naming.cl"}),
      .cpu_lanes = STRIP,
      .kernels = {kernel<Int4, Float16, Float16, int, Image, Image, Image>("weigh_classes"),
                  kernel<Int4, int, Image, int, Image>("summarise_cells"),
                  kernel<Int4, int, Image, Image>("condense_classes"),
                  kernel<Int4, int, int, int, Image, Image, Image, Image, Image, Image>("gather_classes"),
                  kernel<Int4, Float4, float, int, Image, Image, Image, Image, int, Image>("blend_priors"),
                  kernel<Int4, Int4, Float4, Image, int, Image, Image, Image, int, Image>("paint"),
                  kernel<Image, Image, Image, Float16, Image, Image, Image, Image, int, Image, Image, Image,
                         int, Image, Image>("weigh_lesions"),
                  kernel<Int4, Float16, Image, Image, Image, Image, int, Image, Image, Image, Image, Image,
                         Image, Image, Image, Image, Image, Image>("name_voxels"),
                  kernel<int, Image, int, Image, Image, Image>("force_priors")}};
  return program;
}

const compute::Program& verdict_program() {
  static const compute::Program program{
      .files = after_shared_files({"stages/samples.cl"}),
      .kernels = {kernel<Image, Image, Image, Image, Float16, Image, int, Image, int, Image, Image, Image,
                         Image, int, Image>("take_samples")}};
  return program;
}

const compute::Program& standard_space_program() {
  static const compute::Program program{
      .files = after_shared_files({"stages/standard_space.cl"}),
      .kernels = {
          kernel<Int4, Float16, Float16, Image, Image, Float16, int, Image>("invert_displacement"),
          kernel<Int4, Float16, Float16, Int4, Int4, Int4, Int4, Image, int, Image, int, Image, Image>(
              "warp_fractions")}};
  return program;
}

const compute::Program& cortex_program() {
  static const compute::Program program{
      .files = after_shared_files({"stages/totals.cl", "cortex/parameters.h", "cortex/box.cl",
                                   "cortex/ribbon.cl", "cortex/feet.cl", "cortex/parcels.cl",
                                   "cortex/thickness.cl", "cortex/standard_thickness.cl"}),
      .kernels = {
          on_strips<Int4, Image, Image, Image, Image, Image, Image, Image, Image, Image, Image, Image, Image>(
              "paint_ribbon"),
          on_strips<Int4, Image, Image>("seed_feet"), on_strips<Int4, Int4, Image, Image>("spread_feet"),
          on_strips<Int4, Int4, Image, Image, Image, Image, Image, Image>("vote_parcels"),
          on_strips<Int4, Image, Image, Image>("measure_columns"),
          on_strips<Int4, Int4, Image, Image, Image, Image, Image, Image>("pool_columns"),
          kernel<Int4, Float4, int, Image, Image, Image>("pool_in_atlas")}};
  return program;
}

const compute::Program& visits_program() {
  static const compute::Program program{
      .files = after_shared_files({"stages/visits.cl"}),
      .kernels = {kernel<int, int, Image, Image>("add_labelling"),
                  kernel<int, int, Image, Image, Image>("approach_consensus"),
                  kernel<int, Image, Image, Image>("find_surface")}};
  return program;
}

shared::GridMap grid_map(const image::Affine& to_voxels, const Grid& grid) {
  shared::GridMap map{};
  std::copy_n(compute::rows_of(to_voxels).begin(), std::size(map.rows), map.rows);
  assign_three(map.size, grid.size);
  return map;
}

image::Point mapped(const shared::GridMap& map, const image::Point& place) {
  return image::point_of(Eigen::Matrix<float, 3, 4, Eigen::RowMajor>::Map(map.rows) *
                         place.head<3>().matrix().homogeneous().eval());
}

float interpolated(const DeviceImage& image, const shared::GridMap& map, const image::Point& place) {
  return image::Trilinear(image.grid).read(image.values<float>().data(), mapped(map, place));
}

Grid box_of(const model::Layout& layout) {
  return image::grid_of({std::size_t(layout.columns) * model::strip_voxels, std::size_t(layout.axes[1].size),
                         std::size_t(layout.axes[2].size)},
                        image::voxel_to_world(layout.grid) *
                            Eigen::Translation3d(layout.left, layout.axes[1].first, layout.axes[2].first));
}

}  // namespace mixel::stages
