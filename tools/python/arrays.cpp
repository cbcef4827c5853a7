#include "arrays.hpp"

#include <fmt/format.h>

#include <memory>

#include "mixel/error.hpp"

namespace mixel::python {
namespace {

template <class First, class... Others>
ScalarType scalar_type_among(const GivenArray& array) {
  if (array.dtype() == nb::dtype<First>()) return scalar_type_of<First>();
  if constexpr (sizeof...(Others) > 0) return scalar_type_among<Others...>(array);
  throw InputError("unsupported_voxels", "The array's type is not one that the engine reads.");
}

}  // namespace

io::Volume volume_of(const GivenArray& array, io::Geometry geometry, std::vector<std::string> warnings) {
  const std::array size{array.shape(0), array.shape(1), array.shape(2)};
  if (size != geometry.grid().size) {
    throw InputError("other_grid", fmt::format("An array of {} voxels is not on the grid of {}.",
                                               fmt::join(size, "x"), fmt::join(geometry.grid().size, "x")));
  }
  const ScalarType type = scalar_type_among<std::uint8_t, std::int8_t, std::uint16_t, std::int16_t,
                                            std::uint32_t, std::int32_t, float, double>(array);
  return {std::shared_ptr<const void>(std::make_shared<GivenArray>(array), array.data()), type,
          std::move(geometry), std::move(warnings)};
}

nb::object array_of(const VoxelMap& map, const Grid& grid) {
  std::vector<float> voxels;
  {
    const nb::gil_scoped_release others_may_run;
    voxels = map.to_vector();
  }
  return array_of(std::move(voxels), grid);
}

}  // namespace mixel::python
