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

}  // namespace mixel::registration
