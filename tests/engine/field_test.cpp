// cl_kernels/segment/field.cl against model::BiasField.

#include <random>

#include "compute/queue.hpp"
#include "device/each_device.hpp"
#include "engine/parameters.hpp"
#include "fixtures.hpp"
#include "support/thread_pool.hpp"

namespace mixel::testing {
namespace {

using model::BiasField;

constexpr const char* field_kernel = R"(
KERNEL void evaluate(uint first_block, uint end_block, __constant Correction* correction, int4 size,
                     __global float* values) {
  const uint row = first_block + get_group_id(0);
  if (row >= end_block) return;
  const float8 powers = field_row(&correction->field, &correction->units, row % size.y, row / size.y);
  for (int x = 0; x < size.x; x += LANES)
    STORE(inverse_field(powers, x_coordinate(x, &correction->units)), values + row * size.x + x);
})";

/// A box that begins and ends inside a strip.
model::Brain box_brain() {
  model::BitMask mask = model::BitMask::empty({{60, 15, 12}});
  mask.flip(std::array{model::Run{19, 30, 2, 3}, model::Run{40, 55, 12, 9}});
  return {std::make_shared<const model::Layout>(model::lay_out(mask)), {{}}};
}

BiasField random_field(double largest, std::mt19937& random) {
  BiasField field;
  for (int z = 0; z <= model::bias_degree; ++z) {
    for (int y = 0; y + z <= model::bias_degree; ++y) {
      for (int x = 0; x + y + z <= model::bias_degree; ++x)
        field.coefficients[BiasField::index({x, y, z})] =
            std::uniform_real_distribution(-largest, largest)(random);
    }
  }
  return field;
}

/// Returns how many voxels of the box lie at the field's limit.
int expect_inverse_of(const BiasField& field, const model::Layout& layout, const std::vector<float>& found) {
  int limited = 0;
  std::size_t i = 0;
  for (int z = 0; z < layout.axes[2].size; ++z) {
    for (int y = 0; y < layout.axes[1].size; ++y) {
      const BiasField::Row row = field.row(layout.axes[1].coordinate(y), layout.axes[2].coordinate(z));
      for (int x = 0; x < layout.columns * model::strip_voxels; ++x) {
        const double expected = BiasField::log_field(row, layout.x_coordinate(x));
        limited += std::abs(expected) == BiasField::largest_log ? 1 : 0;
        EXPECT_NEAR(-std::log(found.at(i++)), expected, 1e-4) << x << ' ' << y << ' ' << z;
        if (::testing::Test::HasFailure()) return limited;
      }
    }
  }
  return limited;
}

TEST(FieldKernel, AgreesWithTheReferenceUpToTheFieldsLimit) {
  const model::Brain brain = box_brain();
  const model::Layout& layout = *brain.layout;
  const Grid box{{std::size_t(layout.columns) * model::strip_voxels, std::size_t(layout.axes[1].size),
                  std::size_t(layout.axes[2].size)}};
  support::ThreadPool pool(1);
  on_each_device([&](device::Session& session) {
    compute::Device device(&session);
    for (const int lanes : {1, 8}) {
      SCOPED_TRACE(std::to_string(lanes) + " lanes");
      device::ProgramSource source =
          compute::Program{{"ops/parameters.h", "segment/parameters.h", "segment/field.cl"}, lanes}.source(1);
      source.text = field_kernel;
      compute::KernelSet kernels(session, source, 1,
                                 {compute::kernel<DeviceImage, compute::Int4, DeviceImage>("evaluate")});
      Queue queue(device, {pool});
      std::mt19937 random(1);
      for (const double largest : {0.05, 4.0}) {
        const BiasField field = random_field(largest, random);
        const DeviceImage values(box);
        queue.run(kernels["evaluate"], 1, {box.size[1] * box.size[2]}, engine::correction_of(brain, field, 0),
                  compute::size_of(box), writes(values));
        EXPECT_EQ(expect_inverse_of(field, layout, queue.download<float>(values)) > 0, largest > 1);
      }
    }
  });
}

}  // namespace
}  // namespace mixel::testing
