#include "registration/kernels.hpp"

namespace mixel::registration {

const compute::Program& program() {
  using namespace compute;
  using Image = DeviceImage;
  static const Program registration{
      .files = {"ops/parameters.h", "trilinear.cl", "register/parameters.h", "register/displacement.cl",
                "register/affine.cl", "register/displace.cl", "register/deform.cl", "register/warp.cl"},
      .cpu_lanes = 8,
      .kernels = {kernel<Int4, Float16, Image, Image, Image>("sum_products"),
                  kernel<int, Image, Image>("total_products"),
                  kernel<Int4, Image, Image, Float4, Image, Image, Float16>("start_field"),
                  kernel<Int4, Image, Image, int, Float4>("advance_field"),
                  kernel<Int4, Image, Float4>("pool_differences"),
                  kernel<Int4, Image, Float4>("find_offsets"), kernel<Int4, Image, Float4>("pool_forces"),
                  kernel<Int4, Image, int, float, Image, Image>("store_field"),
                  kernel<Image, Image, Float16, Float16, Float16, Image, int, int, Image, Image, Image>(
                      "warp_maps")}};
  return registration;
}

const compute::Program& group_program() {
  using namespace compute;
  using Image = DeviceImage;
  static const Program group{
      .files = {"ops/parameters.h", "ops/stored.cl", "register/group.h", "register/group.cl"},
      .kernels = {kernel<Int4, Float16, Int4, Image, Image, Image, Image>("sample_member"),
                  kernel<Int4, Float4, Image, Image, Image, Image, Image, Image>("sum_moments"),
                  kernel<int, Float4, Image, Image, Image>("total_moments"),
                  kernel<Int4, Float4, Float8, Image, Image, Image, Image>("pose_equations"),
                  kernel<Int4, float, Image, Image, Image, Image>("relax_field"),
                  kernel<Int4, Float8, Image, Image, Image, Image>("find_residuals")}};
  return group;
}

}  // namespace mixel::registration
