#include "engine/summation.hpp"

#include <algorithm>

#include "compute/reduction.hpp"

namespace mixel::engine {
namespace {

constexpr std::size_t powers = model::Sums::powers;

DeviceImage powers_along_x(const model::Layout& layout) {
  const std::size_t width = layout.columns * model::strip_voxels;
  std::vector<float> values(powers * width);
  for (std::size_t x = 0; x < width; ++x) {
    double value = 1;
    for (std::size_t power = 0; power < powers; ++power, value *= layout.x_coordinate(int(x)))
      values[power * width + x] = static_cast<float>(value);
  }
  return compute::image_of({{width, 1, powers}}, std::move(values));
}

DeviceImage powers_of_cells(const model::Axis& axis) {
  std::vector<std::array<float, powers>> cells;
  for (const double centre : axis.cell_coordinates()) {
    double value = 1;
    for (float& power : cells.emplace_back())
      power = static_cast<float>(std::exchange(value, value * centre));
  }
  return compute::table_of(std::move(cells));
}

}  // namespace

Summation::Summation(const model::Layout& layout, const ModelShape& shape)
    : zeros_(shape.model, shape.channels),
      blocks_(compute::table_of(layout.blocks)),
      block_sums_(Grid{{model::strip_voxels, std::size_t(zeros_.quantities()), layout.blocks.size()}}),
      cell_blocks_(compute::table_of(layout.cell_blocks)),
      columns_(compute::table_of(zeros_.columns())),
      x_powers_(powers_along_x(layout)),
      y_powers_(powers_of_cells(layout.axes[1])),
      z_powers_(powers_of_cells(layout.axes[2])) {}

model::Sums Summation::total(Queue& queue, Kernels& kernels) const {
  const std::size_t columns = columns_.planes();
  const std::size_t cells = y_powers_.planes() * z_powers_.planes();
  const double lanes_per_cell = double(blocks_.planes()) * model::strip_voxels / double(cells);
  const DeviceImage cell_sums(Grid{{columns, 1, cells}});
  queue.run(
      kernels.set["sum_cells"], kernels.set.group_size,
      {cells, lanes_per_cell * zeros_.quantities() * sizeof(float), lanes_per_cell * double(columns) * 2},
      blocks_, cell_blocks_, columns_, int(columns), x_powers_, int(x_powers_.grid.size[0]), block_sums_,
      writes(cell_sums));
  const DeviceImage row_sums = compute::contract_cells(queue, cell_sums, z_powers_, "bias_gemm");
  const DeviceImage totals = compute::contract_cells(queue, row_sums, y_powers_, "bias_gemm");
  model::Sums sums = zeros_;
  std::ranges::copy(queue.download<float>(totals), sums.values().begin());
  return sums;
}

}  // namespace mixel::engine
